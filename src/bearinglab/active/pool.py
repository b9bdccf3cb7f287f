"""What a strategy may see: all features, and only the labels given so far."""

from functools import cached_property
from typing import Any

import numpy as np

from bearinglab.active.units import Units
from bearinglab.classifiers import fitting
from bearinglab.classifiers.fitting import UNLABELLED
from bearinglab.support.rows import Rows, Table

MAX_CANDIDATES, MAX_UNLABELLED = 50_000, 2000


class Pool:
    """What a strategy sees: every window's features, and the labels given so far.

    Parameters
    ----------
    features : shape (n_windows, n_features)
    classifier : fitted anew whenever the labels have changed
    classes : the labels' names
    seed, bearings, units : as for `Learner`, which makes the pool

    Examples
    --------
    >>> from bearinglab.active.learner import Learner
    >>> learner = Learner(np.eye(4))
    >>> learner.tell(2, "outer")
    >>> learner.pool.labels.tolist(), learner.pool.is_cold
    ([-1, -1, 0, -1], True)
    """

    def __init__(
        self,
        features: Table,
        classifier: Any,
        classes: list[str],
        *,
        seed: int = 0,
        bearings: Table | None = None,
        units: np.ndarray | None = None,
    ) -> None:
        self.features = features
        """Index it with windows to get (n_windows, n_features)."""
        self.classes = classes
        self.labels = np.full(len(features), UNLABELLED, dtype=np.int16)
        """Positions in `classes`, or `UNLABELLED`."""
        self.units = None if units is None else Units(units)
        self.open = np.zeros(len(features), dtype=bool)
        """Which windows may still be asked about."""
        self.open[self.units.representatives if self.units else slice(None)] = True
        self.seed = seed
        self.classifier = classifier
        self._bearings = bearings
        self._model: Any = None

    @property
    def labelled(self) -> np.ndarray:
        return np.flatnonzero(self.labels != UNLABELLED)

    @property
    def is_cold(self) -> bool:
        """True until two classes have a label; before that no model has an opinion."""
        known = self.labels[self.labelled]
        return len(known) == 0 or bool(known.min() == known.max())

    @property
    def model(self) -> Any:
        """The classifier fitted on the labels so far, or None if it needs some."""
        if hasattr(self.classifier, "knows_classes") and self.classifier.classes != self.classes:
            fitting.briefed(self.classifier, classes=list(self.classes))
            self._model = None
        if self._model is None:
            rows = self.labelled
            if len(rows) or getattr(self.classifier, "knows_classes", False):
                self._model = self.fitted(self.classifier, rows)
        return self._model

    def fitted(self, classifier: Any, rows: np.ndarray) -> Any:
        bearings = None if self._bearings is None else self._bearings[rows]
        unlabelled = None
        if fitting.learns_from_unlabelled(classifier):
            unlabelled = self.features[np.setdiff1d(self._unlabelled_sample, rows)]
        codes = self.labels[rows].astype(int)
        return fitting.fit(classifier, self.features[rows], codes, bearings, unlabelled)

    @cached_property
    def _unlabelled_sample(self) -> np.ndarray:
        return self.sample(MAX_UNLABELLED)

    def candidates(self, rng: np.random.Generator, at_least: int = 0) -> np.ndarray:
        """The open windows; of a huge pool, a new random sample of them each time."""
        windows, size = np.flatnonzero(self.open), max(MAX_CANDIDATES, at_least)
        return np.sort(rng.choice(windows, size, replace=False)) if len(windows) > size else windows

    def one_of_each(self, rng: np.random.Generator, at_least: int = 0) -> np.ndarray:
        """The candidates, with one window at random for each unit."""
        windows = self.candidates(rng, at_least)
        return self.units.merged(windows, rng.random(len(windows)))[0] if self.units else windows

    def sample(self, size: int) -> np.ndarray:
        """Up to `size` windows that stand for the pool, labelled or not. Always the same ones."""
        windows = self.units.representatives if self.units else np.arange(len(self.labels))
        if len(windows) <= size:
            return windows
        return np.sort(np.random.default_rng(self.seed).choice(windows, size, replace=False))

    def standardised(self, windows: np.ndarray) -> np.ndarray:
        """These windows' features at zero mean and unit variance, for measuring distances."""
        features = self.features[windows]
        spread = features.std(axis=0)
        return np.asarray((features - features.mean(axis=0)) / np.where(spread > 0, spread, 1))

    def probabilities(self, windows: np.ndarray) -> np.ndarray:
        """`predict_proba` for windows of the pool."""
        return self.predict_proba(Rows(self.features, windows))

    def predict_proba(self, features: Table) -> np.ndarray:
        """Shape (n_rows, n_classes), in the order of `classes`. Uniform without labels."""
        n_classes = len(self.classes)
        if self.model is None:
            return np.ones((len(features), n_classes)) / max(n_classes, 1)
        return fitting.class_probabilities(self.model, features, n_classes)

    def unit(self, window: int) -> int:
        """Equal for the windows that one answer labels together."""
        return int(self.units.of[window] if self.units else window)

    def mark(self, window: int, code: int = UNLABELLED, *, is_open: bool = False) -> None:
        """Set the label of a window, or of its whole unit."""
        rows = self.units.around(window) if self.units else window
        if np.any(self.labels[rows] != code):
            self._model = None
        self.labels[rows], self.open[rows] = code, is_open
