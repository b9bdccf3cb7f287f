"""The ask/tell learner. Whoever answers, it only ever holds the labels that it was told."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bearinglab.active.doubts import Doubt, doubted_answers
from bearinglab.active.pool import Pool
from bearinglab.active.stopping import Settling
from bearinglab.active.strategies import Query, Strategy, margins
from bearinglab.classifiers.fitting import seeded
from bearinglab.domain.errors import require_int
from bearinglab.domain.rows import Table

WATCHED_WINDOWS = 2000
CLOSE_MARGIN = 0.2


class Learner:
    def __init__(
        self,
        features: Table,
        classifier: Any,
        strategy: Strategy,
        *,
        seed: int = 0,
        classes: Sequence[str] = (),
        bearings: Table | None = None,
        units: np.ndarray | None = None,
    ) -> None:
        """`features` is (n_windows, n_features). Classes not in `classes` are appended as told.

        Windows that are equal in `units` (n_windows,) are asked about and labelled together.
        """
        copy = seeded(classifier, seed)
        self.pool = Pool(features, copy, list(classes), seed=seed, bearings=bearings, units=units)
        self.history: list[Settling] = []
        self._strategy = strategy
        self._rng = np.random.default_rng(seed)
        self._answered: set[int] = set()
        self._watched = self.pool.sample(WATCHED_WINDOWS)
        self._predicted = np.full(len(self._watched), -1)

    @property
    def classes(self) -> list[str]:
        return self.pool.classes

    def ask(self, count: int = 1) -> list[Query]:
        """The `count` windows most worth labelling; fewer, or none, when the pool runs out."""
        require_int("count", count)
        return self._strategy.select(self.pool, count, self._rng) if self.pool.open.any() else []

    def tell(self, window: int, label: str) -> None:
        """Telling again corrects the label."""
        if label not in self.classes:
            self.classes.append(label)
        self.pool.mark(window, self.classes.index(label))
        self._answered.add(self._unit(window))

    def skip(self, window: int) -> None:
        """Leave the window without a label, and do not ask about it again."""
        self.pool.mark(window)
        self._answered.discard(self._unit(window))

    def forget(self, window: int) -> None:
        """Undo `tell` or `skip`."""
        self.pool.mark(window, is_open=True)
        self._answered.discard(self._unit(window))

    def predict_proba(self, features: Table) -> np.ndarray:
        """Shape (n_rows, n_classes), in the order of `classes`."""
        return self.pool.predict_proba(features)

    def settle(self) -> Settling:
        """Add to `history` how far the predictions have moved since the last call."""
        now = Settling(len(self._answered), changed=1.0, uncertain=1.0)
        # A model that knows one class is perfectly stable and sure, and means nothing by it.
        if not self.pool.is_cold:
            probabilities = self.pool.probabilities(self._watched)
            before, self._predicted = self._predicted, probabilities.argmax(axis=1)
            close = self.pool.open[self._watched] & (margins(probabilities) < CLOSE_MARGIN)
            moved = before != self._predicted
            changed = (_class_mean(moved, before) + _class_mean(moved, self._predicted)) / 2
            now = now._replace(changed=changed, uncertain=_class_mean(close, self._predicted))
        if self.history and self.history[-1].answers == now.answers and not now.changed:
            return self.history[-1]  # a skip is no sign of stability
        self.history[:] = [*(each for each in self.history if each.answers < now.answers), now]
        return now

    def doubts(self) -> list[Doubt]:
        return doubted_answers(self.pool)

    def _unit(self, window: int) -> int:
        return int(self.pool.units.of[window] if self.pool.units else window)


def _class_mean(values: np.ndarray, classes: np.ndarray) -> float:
    """Each class counts equally; otherwise a fleet's few faults would vanish among the healthy."""
    _, codes, counts = np.unique(classes, return_inverse=True, return_counts=True)
    return float(np.mean(np.bincount(codes, values) / counts))
