"""Noticing windows that are unlike anything a model was trained on."""

from dataclasses import dataclass

import numpy as np

from bearinglab.domain.rows import Table

MAX_ROWS = 20_000


@dataclass(frozen=True)
class FeatureRange:
    """Where each feature lay in training."""

    low: list[float]
    high: list[float]

    @classmethod
    def of(cls, features: Table) -> "FeatureRange":
        rows = features[:: len(features) // MAX_ROWS + 1]
        return cls(rows.min(axis=0).tolist(), rows.max(axis=0).tolist())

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
