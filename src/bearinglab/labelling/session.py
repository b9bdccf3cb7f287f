"""A person as the labeller: each answer goes to the log first, and then to the learner."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bearinglab.active.stopping import Settling
from bearinglab.active.strategies import Query
from bearinglab.domain.bearing import FAULTS, HEALTHY
from bearinglab.domain.errors import BearingLabError, require_choice
from bearinglab.labelling.assessment import Assessment, Method
from bearinglab.labelling.collection import Collection
from bearinglab.labelling.guide import Guide
from bearinglab.labelling.ledger import (
    ANSWERS,
    MAX_NOTE_CHARACTERS,
    Ledger,
    checked_text,
    class_name,
)
from bearinglab.labelling.log import Event


class Conflict(BearingLabError):
    """The sender had not seen the latest answer about a recording."""


class Iteration(NamedTuple):
    labels: int
    metrics: Mapping[str, float]


class Session:
    """Repeating a request changes nothing. Hold `lock` to read several attributes at once."""

    def __init__(
        self, collection: Collection, method: Method, ledger: Ledger, classes: Sequence[str] = ()
    ) -> None:
        self.collection, self.ledger = collection, ledger
        self.lock = threading.RLock()
        self.on_iteration: Callable[[Iteration], None] = lambda _: None
        self.answers: dict[int, str | None] = {}
        """By the recording's position: its label, or None if it was skipped."""
        self.query: Query | None = None
        self._named_healthy = method.healthy
        self._asked: dict[int, Query] = {}
        infos = collection.windows.recordings
        self._given = {position: info.label for position, info in enumerate(infos) if info.label}
        self._given_classes = sorted(set(self._given.values()))
        if classes or not self.classes:
            ledger.preset(classes or [HEALTHY, *FAULTS])
        self._method = replace(method, healthy=tuple(self.healthy))
        self.guide = Guide(collection, self._method)
        self._assessment: Assessment | None = None
        self._iterate()

    @property
    def classes(self) -> list[str]:
        return self.ledger.classes(self._given_classes)

    @property
    def healthy(self) -> list[str]:
        return self.ledger.healthy(self.classes, self._named_healthy)

    @property
    def history(self) -> list[Settling]:
        return self.guide.history

    @property
    def labels(self) -> dict[int, str]:
        return {position: label for position, label in self.answers.items() if label}

    @property
    def asked_about(self) -> int | None:
        return int(self.collection.windows.recording[self.query.window]) if self.query else None

    def answer(
        self, position: int, label: str | None, replaces: int | None, saw_guess: bool = False
    ) -> None:
        """None skips. `replaces` is the id of the answer that the sender knew of, if any."""
        with self.lock:
            if label is not None:
                require_choice("The class", label, self.classes)
            if position in self.answers and self.answers[position] == label:
                return
            digest, name = self._identity(position)
            held = self.ledger.answer(digest)
            if held and held.id != replaces and position in self.answers:
                done = f"labelled {held.text}" if held.text else "skipped"
                raise Conflict(f"{name} was {done} in another tab. Answer again to change that.")
            self.ledger.record(
                Event("label" if label else "skip", label, digest, name, saw_guess=saw_guess)
            )
            self._iterate()

    def add_note(self, position: int, text: str) -> None:
        text = checked_text("A note", text, MAX_NOTE_CHARACTERS)
        digest, name = self._identity(position)
        with self.lock:
            if text not in self.ledger.notes(digest):
                self.ledger.record(Event("note", text, digest, name))

    def correct_note(self, position: int, note: str, text: str) -> None:
        """Blank `text` removes the note."""
        new = checked_text("A note", text, MAX_NOTE_CHARACTERS) if text.strip() else None
        digest, name = self._identity(position)
        with self.lock:
            notes = self.ledger.notes(digest)
            if note in notes and new != note:
                self.ledger.record(Event("correction", new, digest, name, subject=note))
            elif new and new not in notes:
                raise Conflict("That note was changed in another tab. Correct it again.")

    def add_class(self, text: str) -> None:
        name = class_name(text)
        with self.lock:
            if name.casefold() not in map(str.casefold, self.classes):
                self._change_classes(Event("class", name))

    def rename_class(self, name: str, text: str) -> None:
        new = class_name(text)
        with self.lock:
            require_choice("The class", name, self.classes)
            others = {each.casefold(): each for each in self.classes if each != name}
            if taken := others.get(new.casefold()):
                raise BearingLabError(f"There is a class {taken}. To merge, give just that name.")
            if new != name:
                self._change_classes(Event("rename", new, subject=name))

    def merge_class(self, name: str, into: str) -> None:
        with self.lock:
            require_choice("The class", name, self.classes)
            require_choice("The class to join", into, [c for c in self.classes if c != name])
            self._change_classes(Event("merge", into, subject=name))

    def remove_class(self, name: str) -> None:
        """Its recordings are unlabelled again."""
        with self.lock:
            require_choice("The class", name, self.classes)
            if len(self.classes) == 1:
                raise BearingLabError(f"{name} is the only class. Add another first.")
            self._change_classes(Event("remove", subject=name))

    def undoable(self) -> Event | None:
        """The latest action, leaving aside those about recordings that are gone."""
        for event in reversed(self.ledger.standing.values()):
            is_about_classes = event.kind != "preset" and not event.digest
            if is_about_classes or event.digest in self.collection.position:
                return event
        return None

    def undo(self, event_id: int) -> None:
        with self.lock:
            if event_id not in self.ledger.standing:
                return
            if not (event := self.undoable()) or event.id != event_id:
                raise Conflict("More was done in another tab. Undo again to take that back.")
            self.ledger.record(Event("undo", None, event.digest, event.name, undoes=event_id))
            if event.kind in ANSWERS:
                position = self.collection.position[str(event.digest)]
                self.query = self._asked.get(position, self.query)
            if event.kind in ANSWERS or not event.digest:
                self._iterate(keep_query=True)

    def assessment(self) -> Assessment:
        with self.lock:
            last, labels, classes = self._assessment, self.labels, self.classes
            if not last or (last.labels, last.offered) != (labels, classes):
                last = self._assessment = Assessment(self.collection, self._method, labels, classes)
            return last

    def absent(self) -> list[Event]:
        """Answers about recordings that are not in the source now. They stay in the log."""
        return [e for e in self.ledger.answers() if e.digest not in self.collection.position]

    def _identity(self, position: int) -> tuple[str, str]:
        return self.collection.digests[position], self.collection.entries[position].name

    def _change_classes(self, event: Event) -> None:
        self.ledger.record(event)
        self._iterate(keep_query=True)

    def _current_answers(self) -> dict[int, str | None]:
        """What the log, or else the source, says about each recording."""
        ledger, places = self.ledger, self.collection.position
        logged = {event.digest: event.text for event in ledger.answers()}
        given = {position: ledger.renamed(label) for position, label in self._given.items()}
        answers: dict[int, str | None] = {place: label for place, label in given.items() if label}
        for digest in (each for each in ledger.answered() if each in places):
            if digest in logged:
                answers[places[digest]] = logged[digest]
            else:  # its class was removed
                answers.pop(places[digest], None)
        return answers

    def _iterate(self, keep_query: bool = False) -> None:
        if (healthy := tuple(self.healthy)) != self._method.healthy:
            self._method = replace(self._method, healthy=healthy)
            self.guide, self._assessment = Guide(self.collection, self._method), None
        self.answers = self._current_answers()
        self.guide.follow(self.answers, self.classes)
        if not (keep_query and self.query and self.asked_about not in self.answers):
            self.query = self.guide.ask()
        if self.query and (position := self.asked_about) is not None:
            self._asked[position] = self.query
        self.on_iteration(self.iteration())

    def iteration(self) -> Iteration:
        labels = self.labels
        metrics: dict[str, float] = {
            "labels": len(labels),
            "skipped": len(self.answers) - len(labels),
            "classes": len(set(labels.values())),
        }
        if self.history:
            metrics |= {"changed": self.history[-1].changed}
            metrics |= {"uncertain": self.history[-1].uncertain}
        if self.query and np.isfinite(self.query.score):
            metrics["query_score"] = self.query.score
        return Iteration(len(labels), metrics)
