"""What to ask next, and how far the predictions have settled, as a function of the answers."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np

from bearinglab.active.stopping import LONGEST_WAIT, Settling
from bearinglab.active.strategies import Query
from bearinglab.domain.errors import BearingLabError
from bearinglab.labelling.assessment import Method
from bearinglab.labelling.collection import Collection
from bearinglab.labelling.likeness import Likeness

SEARCHED_LABELS = 30  # in a row without a new class; in a fleet, every machine may be unlike
SHORTLIST = 1000  # windows scored for one query; the default classifier is slow on many more
Labels = list[tuple[int, str]]


class Guide:
    """However the answers came about, equal answers give an equal `history` and `unexplored`."""

    def __init__(self, collection: Collection, method: Method) -> None:
        self._collection, self._method = collection, method
        self._likeness = Likeness(collection)
        self.history: list[Settling] = []
        """After each of the latest labels."""
        self._answers: dict[int, str | None] = {}
        self._labels: Labels = []
        self._settlings: dict[int, Settling] = {}  # by the number of labels
        self._start([])
        method.warm_up(collection)

    def follow(self, answers: Mapping[int, str | None], classes: Sequence[str]) -> None:
        """`answers` is by position, in the order in which they were first given. None is a skip."""
        if list(classes) != self._classes:
            self._start(classes)
        self._answers = dict(answers)
        labels = [(position, label) for position, label in answers.items() if label]
        kept = _common_length(labels, self._labels)
        self._settlings = {n: each for n, each in self._settlings.items() if n <= kept}
        self._labels = labels
        # No rule looks further back, and a restart or a correction costs a fit for each.
        counts = range(max(0, len(labels) - LONGEST_WAIT), len(labels) + 1)
        for count in counts:
            if count not in self._settlings:
                self._settlings[count] = self._settling(labels[:count])
        self.history = [self._settlings[count] for count in counts]
        self._teach(answers)

    @property
    def unmet(self) -> list[str]:
        """The offered classes that have no example."""
        known = {label for _, label in self._labels}
        return [name for name in self._classes if name not in known]

    @property
    def labels_since_new_class(self) -> int:
        firsts = {label: n for n, (_, label) in reversed(list(enumerate(self._labels, start=1)))}
        return len(self._labels) - max(firsts.values(), default=0)

    @property
    def unexplored(self) -> np.ndarray:
        """The open recordings in which an unmet class may hide: those unlike every labelled one."""
        if not self.unmet or self.labels_since_new_class >= SEARCHED_LABELS:
            return np.zeros(0, dtype=int)
        is_unlike = self._likeness.unlike(dict(self._labels))
        is_unlike[list(self._answers)] = False
        return np.flatnonzero(is_unlike)

    def ask(self) -> Query | None:
        """Once answers stop finding new classes, every other one goes to the search for one."""
        if self.labels_since_new_class % 2 and len(unexplored := self.unexplored):
            position = self._likeness.least_like(unexplored, dict(self._labels))
            window = int(self._collection.bounds[position])
            return Query(window, np.nan, "It is the least like anything labelled so far.")
        try:
            with self._shortlisted():
                return next(iter(self._learner.ask(1)), None)
        except BearingLabError as error:
            # More labels are the usual cure, so the work must go on.
            still_open = np.flatnonzero(self._learner.pool.open)
            window = int(np.random.default_rng(len(self._answers)).choice(still_open))
            return Query(window, np.nan, f"It was drawn at random. {error}")

    @contextmanager
    def _shortlisted(self) -> Iterator[None]:
        """Signs are a recording's, so in a large pool one window can speak for it."""
        pool = self._learner.pool
        still_open = pool.open
        if pool.units and self._likeness.has_signs and np.count_nonzero(still_open) > SHORTLIST:
            is_open = np.ones(len(self._collection.entries), dtype=bool)
            is_open[list(self._answers)] = False
            rng = np.random.default_rng([self._method.seed, len(self._answers)])
            chosen = self._likeness.varied_sample(is_open, SHORTLIST, rng)
            windows = pool.units.representatives
            pool.open = np.zeros_like(still_open)
            pool.open[windows[np.searchsorted(windows, self._collection.bounds[chosen])]] = True
        try:
            yield
        finally:
            pool.open = still_open

    def _start(self, classes: Sequence[str]) -> None:
        self._classes = list(classes)
        self._learner = self._method.learner(self._collection, list(classes))
        self._taught: dict[int, str | None] = {}
        self._predicted_from: Labels | None = None  # what the learner compares its predictions with
        self._settlings.clear()

    def _settling(self, labels: Labels) -> Settling:
        """What the last of `labels` did. Skips are left aside: they are no sign of stability."""
        if self._predicted_from != labels[:-1]:
            self._settle(labels[:-1])
        had_predictions = self._predicted_from is not None
        settling = self._settle(labels)
        return settling if had_predictions else settling._replace(changed=1.0)

    def _settle(self, labels: Labels) -> Settling:
        self._teach(dict(labels))
        self._learner.history.clear()
        try:
            settling = self._learner.settle()
        except BearingLabError:  # `ask` tells of a classifier that cannot learn yet
            self._predicted_from = None
            return Settling(len(labels), changed=1.0, uncertain=1.0)
        self._predicted_from = None if self._learner.pool.is_cold else labels
        return settling

    def _teach(self, answers: Mapping[int, str | None]) -> None:
        first_windows = self._collection.bounds
        for position in self._taught.keys() - answers.keys():
            self._learner.forget(int(first_windows[position]))
        for position, label in answers.items() - self._taught.items():
            if label:
                self._learner.tell(int(first_windows[position]), label)
            else:
                self._learner.skip(int(first_windows[position]))
        self._taught = dict(answers)


def _common_length(first: Labels, second: Labels) -> int:
    differing = (n for n, pair in enumerate(zip(first, second, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(first), len(second)))
