"""Noticing signals that are unlike anything a model was trained on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bearinglab.classifiers.fitting import class_probabilities
from bearinglab.domain.windows import Windows
from bearinglab.support.rows import Table

MAX_ROWS, MAX_RECORDINGS = 20_000, 1000


@dataclass(frozen=True)
class Seen:
    low: list[float]
    high: list[float]
    """Where each feature lay in training."""
    levels_db: list[list[float]]
    """The band levels of the training recordings."""
    codes: list[int]
    """The class that the model gives each of those."""

    @classmethod
    def of(cls, windows: Windows, features: Table, classifier: Any) -> "Seen":
        rows = features[:: len(features) // MAX_ROWS + 1]
        firsts = np.unique(windows.recording, return_index=True)[1]
        firsts = firsts[:: len(firsts) // MAX_RECORDINGS + 1]
        levels = [list(windows.recordings[i].levels_db) for i in windows.recording[firsts]]
        n_classes = int(max(classifier.classes_)) + 1
        codes = class_probabilities(classifier, features[firsts], n_classes).argmax(axis=1)
        return cls(rows.min(axis=0).tolist(), rows.max(axis=0).tolist(), levels, codes.tolist())

    def distances_db(self, levels_db: Sequence[float]) -> np.ndarray:
        """How far a spectrum's shape is from each in training: the RMS over bands."""
        shared = min(map(len, [levels_db, *self.levels_db]))
        if not shared:
            return np.zeros(len(self.levels_db))
        known = np.array([each[:shared] for each in self.levels_db])
        return np.asarray((known - levels_db[:shared]).std(axis=1))

    def excess(self, features: np.ndarray) -> np.ndarray:
        """How far each window (n_windows,) lies outside: the RMS over features, in ranges."""
        values = np.vstack([self.low, self.high, features])
        # Energies span decades: on a linear scale a far too quiet signal would look ordinary.
        wide = (values[0] > 0) & (values[1] > 20 * values[0])
        values[:, wide] = np.log(np.maximum(values[:, wide], 1e-300))
        low, high, new = values[0], values[1], values[2:]
        outside = np.maximum(np.maximum(low - new, new - high), 0)
        span = np.maximum(high - low, 1e-9 * np.abs(high) + 1e-300)
        return np.asarray(np.sqrt(np.mean((np.minimum(outside, 100 * span) / span) ** 2, axis=1)))
