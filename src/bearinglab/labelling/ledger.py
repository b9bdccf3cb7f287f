"""What the log's events add up to: the classes, and each recording's answer and notes."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence

from bearinglab.domain.errors import BearingLabError
from bearinglab.labelling.log import Event, LabelLog

MAX_CLASS_CHARACTERS = 60
MAX_NOTE_CHARACTERS = 2000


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
        presets = [str(event.text) for event in general if event.kind == "preset"]
        starting = presets[-1].split("\n") if presets else []
        added = [str(event.text) for event in general if event.kind == "class"]
        used = [str(event.text) for event in self.answers() if event.text]
        spelling = {name.casefold(): name for name in [*used, *given]}
        offered = [spelling.get(name.casefold(), name) for name in [*starting, *given, *added]]
        return list(dict.fromkeys([*offered, *sorted(used)]))

    def answer(self, digest: str) -> Event | None:
        """The label or skip that holds now."""
        events = self._by_recording.get(digest, [])
        return next((event for event in reversed(events) if event.kind != "note"), None)

    def answers(self) -> list[Event]:
        """One per answered recording, oldest first."""
        about = (event for event in self.standing.values() if event.digest)
        return [event for event in about if self.answer(str(event.digest)) is event]

    def digests(self) -> set[str]:
        return {event.digest for event in self.standing.values() if event.digest}

    def notes(self, digest: str) -> list[str]:
        return [str(e.text) for e in self._by_recording.get(digest, []) if e.kind == "note"]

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
