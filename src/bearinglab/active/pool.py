"""What a strategy may see: all features, and only the labels given so far."""

from typing import Any

import numpy as np

from bearinglab.classifiers import fitting
from bearinglab.domain.rows import Rows, Table

UNLABELLED = -1


class Pool:
    def __init__(
        self, features: Table, classifier: Any, classes: list[str], bearings: Table | None = None
    ) -> None:
        self.features = features
        """Index it with windows to get (n_windows, n_features)."""
        self.classes = classes
        self.labels = np.full(len(features), UNLABELLED, dtype=np.int16)
        """Positions in `classes`, or `UNLABELLED`."""
        self.open = np.ones(len(features), dtype=bool)
        """Which windows may still be asked about."""
        self._bearings = bearings
        self._classifier = classifier
        self._model: Any = None

    @property
    def labelled(self) -> np.ndarray:
        return np.flatnonzero(self.labels != UNLABELLED)

    @property
    def candidates(self) -> np.ndarray:
        return np.flatnonzero(self.open)

    @property
    def is_cold(self) -> bool:
        """True until two classes have a label; before that no model has an opinion."""
        known = self.labels[self.labelled]
        return len(known) == 0 or bool(known.min() == known.max())

    def standardised(self, windows: np.ndarray) -> np.ndarray:
        """These windows' features at zero mean and unit variance, for measuring distances."""
        features = self.features[windows]
        spread = features.std(axis=0)
        return np.asarray((features - features.mean(axis=0)) / np.where(spread > 0, spread, 1))

    @property
    def model(self) -> Any:
        """The classifier fitted on the labels so far, or None without any."""
        if self._model is None and len(rows := self.labelled):
            codes = self.labels[rows].astype(int)
            bearings = None if self._bearings is None else self._bearings[rows]
            self._model = fitting.fit(self._classifier, self.features[rows], codes, bearings)
        return self._model

    def probabilities(self, windows: np.ndarray) -> np.ndarray:
        """`predict_proba` for windows of the pool."""
        return self.predict_proba(Rows(self.features, windows))

    def predict_proba(self, features: Table) -> np.ndarray:
        """Shape (n_rows, n_classes), in the order of `classes`. Uniform without labels."""
        n_classes = len(self.classes)
        if self.model is None:
            return np.ones((len(features), n_classes)) / max(n_classes, 1)
        return fitting.class_probabilities(self.model, features, n_classes)

    def set_label(self, window: int, code: int) -> None:
        self.labels[window] = code
        self.open[window] = False
        self._model = None
