"""What every feature extractor has in common."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Conditions


class Extractor(TransformerMixin, BaseEstimator, ABC):
    """Turns each window into a row of numbers.

    Extractors learn nothing, so their output can be cached and cannot leak across a split.
    """

    cached: ClassVar[bool] = True
    min_samples: ClassVar[int] = 16

    @property
    def holds_gil(self) -> bool:
        """True for slow Python loops, which then run in processes instead of threads."""
        return False

    @property
    def any_rate(self) -> bool:
        """True if features mean the same at every sampling rate, so a model need not resample."""
        return False

    def check(self, n_samples: int, conditions: Conditions | None) -> None:
        """Raise `BearingLabError` if such windows cannot be handled. Runs before any long work."""
        if n_samples < self.min_samples:
            raise BearingLabError(
                f"{type(self).__name__} needs windows of at least {self.min_samples} samples, "
                f"not {n_samples}. Lengthen the window."
            )

    @abstractmethod
    def extract(self, windows: np.ndarray, conditions: Any) -> np.ndarray:
        """Map float64 (n_windows, n_samples) to (n_windows, n_features)."""

    def fit(self, X: np.ndarray, y: np.ndarray | None = None) -> Self:
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def transform(self, X: np.ndarray, conditions: Conditions | None = None) -> np.ndarray:
        windows = np.ascontiguousarray(X, dtype=np.float64)
        if windows.ndim != 2:
            raise BearingLabError(
                f"The windows have shape {windows.shape}. Give one row of samples per window."
            )
        if not np.isfinite(windows).all():
            row, sample = np.argwhere(~np.isfinite(windows))[0]
            raise BearingLabError(
                f"Window {row} has {windows[row, sample]} at sample {sample}. Leave it out."
            )
        self.check(windows.shape[1], conditions)
        return np.asarray(self.extract(windows, conditions), dtype=np.float64)
