"""What a strategy may see: all features, and only the labels given so far."""

from functools import cached_property
from typing import Any

import numpy as np

from bearinglab.classifiers import fitting

UNLABELLED = -1


class Pool:
    def __init__(self, features: np.ndarray, classifier: Any, classes: list[str]) -> None:
        self.features = features
        """Shape (n_windows, n_features)."""
        self.classes = classes
        self.labels = np.full(len(features), UNLABELLED)
        """Positions in `classes`, or `UNLABELLED`."""
        self.open = np.ones(len(features), dtype=bool)
        """Which windows may still be asked about."""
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

    @cached_property
    def standardised(self) -> np.ndarray:
        """The features at zero mean and unit variance, for measuring distances."""
        spread = self.features.std(axis=0)
        centred = self.features - self.features.mean(axis=0)
        return np.asarray(centred / np.where(spread > 0, spread, 1), dtype=np.float32)

    @property
    def model(self) -> Any:
        """The classifier fitted on the labels so far, or None without any."""
        if self._model is None and len(rows := self.labelled):
            self._model = fitting.fit(self._classifier, self.features[rows], self.labels[rows])
        return self._model

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        """Shape (n_rows, n_classes), in the order of `classes`. Uniform without labels."""
        n_classes = len(self.classes)
        if self.model is None:
            return np.ones((len(features), n_classes)) / max(n_classes, 1)
        return fitting.class_probabilities(self.model, features, n_classes)

    def set_label(self, window: int, code: int) -> None:
        self.labels[window] = code
        self.open[window] = False
        self._model = None
