"""Noticing signals that are unlike anything a model was trained on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bearinglab.classifiers.fitting import class_probabilities
from bearinglab.domain.windows import Windows
from bearinglab.support.rows import Table

MAX_ROWS, MAX_RECORDINGS = 20_000, 1000
WIDE_RATIO = 20  # a feature whose high is this many times its low is compared on a log scale
MAX_EXCESS = 100  # in ranges; keeps a feature that was constant in training from overflowing
TINY = 1e-300


@dataclass(frozen=True)
class TrainingRange:
    """What a model met in training. Stored under `seen` in model.json."""

    low: list[float]
    high: list[float]
    """Where each feature lay in training."""
    levels_db: list[list[float]]
    """The band levels of the training recordings."""
    codes: list[int]
    """The class that the model gives each of those."""
    speeds_rpm: list[float] | None = None
    """The shaft speeds that were stated in training. None in format 1, which kept none."""

    @classmethod
    def of(cls, windows: Windows, features: Table, classifier: Any) -> TrainingRange:
        rows = features[:: len(features) // MAX_ROWS + 1]
        firsts = np.unique(windows.recording, return_index=True)[1]
        firsts = firsts[:: len(firsts) // MAX_RECORDINGS + 1]
        levels = [list(windows.recordings[i].levels_db) for i in windows.recording[firsts]]
        n_classes = int(max(classifier.classes_)) + 1
        codes = class_probabilities(classifier, features[firsts], n_classes).argmax(axis=1)
        stated = (windows.recordings[i].shaft_rpm for i in np.unique(windows.recording))
        speeds = sorted({float(f"{rpm:.3g}") for rpm in stated if rpm})
        low, high = rows.min(axis=0).tolist(), rows.max(axis=0).tolist()
        return cls(low, high, levels, codes.tolist(), speeds)

    def distances_db(self, levels_db: Sequence[float]) -> np.ndarray:
        """How far a spectrum's shape is from each in training: the RMS over bands."""
        shared = min(map(len, [levels_db, *self.levels_db]))
        if not shared:
            return np.zeros(len(self.levels_db))
        known = np.array([each[:shared] for each in self.levels_db])
        return np.asarray((known - levels_db[:shared]).std(axis=1))

    def excess(self, features: np.ndarray, columns: slice = slice(None)) -> np.ndarray:
        """How far each window (n_windows,) lies outside: the RMS over features, in ranges."""
        low, high, features = (
            np.array(self.low[columns]),
            np.array(self.high[columns]),
            features[:, columns],
        )
        # Energies span decades: on a linear scale a far too quiet signal would look ordinary.
        wide = (low > 0) & (high > WIDE_RATIO * low)
        low, high, new = (
            np.where(wide, np.log(np.maximum(values, TINY)), values)
            for values in (low, high, features)
        )
        outside = np.maximum(np.maximum(low - new, new - high), 0)
        span = np.maximum(high - low, 1e-9 * np.abs(high) + TINY)
        in_ranges = np.minimum(outside, MAX_EXCESS * span) / span
        return np.asarray(np.sqrt(np.mean(in_ranges**2, axis=1)))
