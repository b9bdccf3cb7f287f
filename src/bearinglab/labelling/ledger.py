"""What the log's events add up to: the classes, and each recording's answer and notes."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import get_args

from bearinglab.domain.class_meaning import parts_named
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.health import healthy_classes
from bearinglab.labelling.log import ClassChange, Event, LabelLog
from bearinglab.support.storage import digest_of

MAX_CLASS_CHARACTERS = 60
MAX_NOTE_CHARACTERS = 2000
ANSWERS = ("label", "skip")
CLASS_CHANGES = get_args(ClassChange)


class Ledger:
    """Recordings go by the digest of their samples, so a new name or place changes nothing."""

    def __init__(self, log: LabelLog) -> None:
        self._log = log
        self.standing: dict[int | None, Event] = {}
        """The events that have not been undone, by id, oldest first."""
        self._by_recording: dict[str | None, list[Event]] = defaultdict(list)
        self.event_count = 0
        for event in log.events():
            self._apply(event)

    def classes(self, given: Collection[str] = ()) -> list[str]:
        """In the order of their keys. `given` are the source's own labels."""
        general = self._by_recording[None]
        presets = [event for event in general if event.kind == "preset"][-1:]
        starting = [(name, each.id) for each in presets for name in str(each.text).split("\n")]
        added = [(str(event.text), event.id) for event in general if event.kind == "class"]
        named = [*starting, *((name, None) for name in given), *added]
        offered = [now for name, since in named if (now := self.renamed(name, since))]
        used = [event.text for event in self.answers() if event.text]
        in_use = filter(None, [*used, *map(self.renamed, given)])
        spelling = {name.casefold(): name for name in in_use}
        offered = [spelling.get(name.casefold(), name) for name in offered]
        return list(dict.fromkeys([*offered, *sorted(used)]))

    def class_changes(self) -> list[Event]:
        """The renamings, merges and removals that hold, oldest first."""
        return [event for event in self._by_recording[None] if event.kind in CLASS_CHANGES]

    def renamed(self, name: str | None, since: int | None = None) -> str | None:
        """What a class is called after the events later than `since`. None if it was removed."""
        for change in self.class_changes():
            if change.subject == name and (change.id or 0) > (since or 0):
                name = change.text
        return name

    def healthy(self, classes: Sequence[str], named: Sequence[str]) -> list[str]:
        """Those of `classes` that are no fault. The role goes with a class to its new name."""
        heirs: set[str | None] = set()
        for change in self.class_changes():
            old = str(change.subject)
            joins_a_fault = change.kind == "merge" and parts_named(str(change.text))
            if (old in heirs or healthy_classes([old], named)) and not joins_a_fault:
                heirs.add(change.text)
            heirs.discard(old)
        heirs.update(healthy_classes(classes, named))
        return [name for name in classes if name in heirs]

    def answer(self, digest: str) -> Event | None:
        """The latest label or skip. A label has its class's present name, or none if removed."""
        for event in reversed(self._by_recording.get(digest, [])):
            if event.kind in ANSWERS:
                name = self.renamed(event.text, event.id)
                return event if name == event.text else replace(event, text=name)
        return None

    def answers(self) -> list[Event]:
        """One per answered recording, oldest first."""
        held = (self.answer(digest) for digest in self._by_recording if digest)
        answered = (event for event in held if event and (event.text or event.kind == "skip"))
        return sorted(answered, key=lambda event: event.id or 0)

    def answered(self) -> list[str]:
        """Digests in the order of their first label or skip, so a correction keeps its place."""
        events = (event for event in self.standing.values() if event.kind in ANSWERS)
        return list(dict.fromkeys(str(event.digest) for event in events))

    def identity(self) -> str:
        """Tells this log from one elsewhere, and from an earlier one in the same place."""
        first = next(iter(self.standing.values()), None)
        return digest_of(self._log.path.resolve(), first and first.time)

    def digests(self) -> set[str]:
        return {event.digest for event in self.standing.values() if event.digest}

    def notes(self, digest: str) -> list[str]:
        """As corrected, oldest first."""
        notes: list[str | None] = []
        for event in self._by_recording.get(digest, []):
            if event.kind == "note":
                notes.append(event.text)
            elif event.kind == "correction":
                notes = [event.text if note == event.subject else note for note in notes]
        return list(dict.fromkeys(filter(None, notes)))

    def preset(self, classes: Sequence[str]) -> None:
        """The starting classes, until others are preset."""
        text = "\n".join(classes)
        earlier = [event.text for event in self._by_recording[None] if event.kind == "preset"]
        if earlier[-1:] != [text]:
            self.record(Event("preset", text))

    def record(self, event: Event) -> None:
        self._apply(self._log.append(event))

    def _apply(self, event: Event) -> None:
        self.event_count += 1
        if event.kind == "undo":
            undone = self.standing.pop(event.undoes)
            self._by_recording[undone.digest].remove(undone)
        else:
            self.standing[event.id] = event
            self._by_recording[event.digest].append(event)


def class_name(text: str) -> str:
    return checked_text("A class name", " ".join(text.split()), MAX_CLASS_CHARACTERS)


def checked_text(what: str, text: str, limit: int) -> str:
    text = unicodedata.normalize("NFC", text.strip())
    if not 0 < len(text) <= limit:
        raise BearingLabError(f"{what} has {len(text)} characters. Give 1 to {limit}.")
    if any(unicodedata.category(c) in ("Cc", "Cs") and c not in "\t\n" for c in text):
        raise BearingLabError(f"{what} holds a control character. Give plain text.")
    return text
