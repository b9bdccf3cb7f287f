"""A person as the labeller: each answer goes to the log first, and then to the learner."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from bearinglab.active.stopping import Settling
from bearinglab.active.strategies import Query
from bearinglab.domain.bearing import FAULTS, HEALTHY
from bearinglab.domain.errors import BearingLabError, require_choice
from bearinglab.labelling.assessment import Assessment, Method
from bearinglab.labelling.collection import Collection
from bearinglab.labelling.ledger import MAX_NOTE_CHARACTERS, Ledger, checked_text, class_name
from bearinglab.labelling.log import Event

REPLAYED_ANSWERS = 30  # at a restart, to show again how the predictions were settling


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
        self._method = method
        self._assessment = Assessment(collection, method, {})
        self._asked: dict[int, Query] = {}
        given = {i: info.label for i, info in enumerate(collection.windows.recordings)}
        self._given_classes = sorted(set(filter(None, given.values())))
        if classes or not self.classes:
            ledger.preset(classes or [HEALTHY, *FAULTS])
        method.warm_up(collection)
        self._learner = method.learner(collection, self.classes)
        self._resume([position for position, label in given.items() if label])

    @property
    def classes(self) -> list[str]:
        return self.ledger.classes(self._given_classes)

    @property
    def history(self) -> list[Settling]:
        return self._learner.history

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
            if (held := self.ledger.answer(digest)) and held.id != replaces:
                done = f"labelled {held.text}" if held.text else "skipped"
                raise Conflict(f"{name} was {done} in another tab. Answer again to change that.")
            self.ledger.record(
                Event("label" if label else "skip", label, digest, name, saw_guess=saw_guess)
            )
            self._learn(position)
            self._iterate()

    def add_note(self, position: int, text: str) -> None:
        text = checked_text("A note", text, MAX_NOTE_CHARACTERS)
        digest, name = self._identity(position)
        with self.lock:
            if text not in self.ledger.notes(digest):
                self.ledger.record(Event("note", text, digest, name))

    def add_class(self, text: str) -> None:
        name = class_name(text)
        with self.lock:
            if name.casefold() not in map(str.casefold, self.classes):
                self.ledger.record(Event("class", name))

    def undoable(self) -> Event | None:
        """The latest action, leaving aside those about recordings that are gone."""
        for event in reversed(self.ledger.standing.values()):
            if event.kind == "class" or event.digest in self.collection.position:
                return event
        return None

    def undo(self, event_id: int) -> None:
        with self.lock:
            if event_id not in self.ledger.standing:
                return
            if not (event := self.undoable()) or event.id != event_id:
                raise Conflict("More was done in another tab. Undo again to take that back.")
            self.ledger.record(Event("undo", None, event.digest, event.name, undoes=event_id))
            if event.kind in ("label", "skip"):
                position = self.collection.position[str(event.digest)]
                self._learn(position)
                self.query = self._asked.get(position, self.query)
                self._iterate(keep_query=True)

    def assessment(self) -> Assessment:
        with self.lock:
            if (labels := self.labels) != self._assessment.labels:
                self._assessment = Assessment(self.collection, self._method, labels)
            return self._assessment

    def absent(self) -> list[Event]:
        """Answers about recordings that are not in the source now. They stay in the log."""
        return [e for e in self.ledger.answers() if e.digest not in self.collection.position]

    def _identity(self, position: int) -> tuple[str, str]:
        return self.collection.digests[position], self.collection.entries[position].name

    def _resume(self, given: list[int]) -> None:
        places = self.collection.position
        logged = [places[e.digest] for e in self.ledger.answers() if e.digest in places]
        for position in given + logged[:-REPLAYED_ANSWERS]:
            self._learn(position)
        for position in logged[-REPLAYED_ANSWERS:]:
            self._settle()
            self._learn(position)
        self._iterate()

    def _learn(self, position: int) -> None:
        """Tell the learner what the log, or else the source, says about a recording."""
        window = int(self.collection.bounds[position])
        event = self.ledger.answer(self.collection.digests[position])
        label = event.text if event else self.collection.windows.recordings[position].label
        self.answers[position] = label
        if label:
            self._learner.tell(window, label)
        elif event:
            self._learner.skip(window)
        else:
            self._learner.forget(window)
            del self.answers[position]

    def _iterate(self, keep_query: bool = False) -> None:
        self._settle()
        if not (keep_query and self.query and self.asked_about not in self.answers):
            self.query = self._ask()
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

    def _settle(self) -> None:
        with suppress(BearingLabError):  # `_ask` tells of a classifier that cannot learn yet
            self._learner.settle()

    def _ask(self) -> Query | None:
        try:
            return next(iter(self._learner.ask(1)), None)
        except BearingLabError as error:
            # More labels are the usual cure, so the work must go on.
            window = np.random.default_rng(len(self.answers)).choice(
                np.flatnonzero(self._learner.pool.open)
            )
            return Query(int(window), np.nan, f"It was drawn at random. {error}")
