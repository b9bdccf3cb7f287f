"""The ask/tell learner. Whoever answers, it only ever holds the labels that it was told."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bearinglab.active.pool import Pool
from bearinglab.active.strategies import Query, Strategy
from bearinglab.classifiers.fitting import seeded
from bearinglab.domain.errors import require_int
from bearinglab.domain.rows import Table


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
    ) -> None:
        """`features` is (n_windows, n_features). Classes not in `classes` are appended as told."""
        self.pool = Pool(features, seeded(classifier, seed), list(classes), bearings)
        self._strategy = strategy
        self._rng = np.random.default_rng(seed)

    @property
    def classes(self) -> list[str]:
        return self.pool.classes

    def ask(self, count: int = 1) -> list[Query]:
        """The `count` windows most worth labelling; fewer, or none, when the pool runs out."""
        require_int("count", count)
        count = min(count, int(np.count_nonzero(self.pool.open)))
        return self._strategy.select(self.pool, count, self._rng) if count else []

    def tell(self, window: int, label: str) -> None:
        if label not in self.classes:
            self.classes.append(label)
        self.pool.set_label(window, self.classes.index(label))

    def predict_proba(self, features: Table) -> np.ndarray:
        """Shape (n_rows, n_classes), in the order of `classes`."""
        return self.pool.predict_proba(features)
