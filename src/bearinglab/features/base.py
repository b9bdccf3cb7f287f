"""What every feature extractor has in common."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin

from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Conditions
from bearinglab.support.arrays import as_table
from bearinglab.support.settings import check_settings


class Extractor(TransformerMixin, BaseEstimator, ABC):
    """Turns windows (n_windows, n_samples) into features (n_windows, n_features).

    Write `extract`, and keep each parameter of `__init__` in an attribute of the same name.
    An extractor is a scikit-learn transformer. It learns nothing, so its output can be cached and
    cannot leak across a split.

    Examples
    --------
    >>> class Peak(Extractor):
    ...     def extract(self, windows, conditions):
    ...         return np.abs(windows).max(axis=1, keepdims=True)
    >>> Peak().transform(2 * np.eye(1, 16))
    array([[2.]])
    """

    cached: ClassVar[bool] = True
    min_samples: ClassVar[int] = 16

    @property
    def holds_gil(self) -> bool:
        """True for slow Python loops, which then run in processes instead of threads."""
        return False

    @property
    def any_rate(self) -> bool:
        """True if a model may apply it at a recording's own rate, and on another machine."""
        return False

    @property
    def uses_speed(self) -> bool:
        """True if it reads `conditions.shaft_rpm`, which is then measured and made steady."""
        return False

    @property
    def portable_columns(self) -> slice:
        """The features that should lie in their training range on another machine too."""
        return slice(None)

    def rate_for(self, own_hz: float, trained_hz: float) -> float:
        """The rate at which a model that was trained at `trained_hz` hears a recording."""
        return own_hz if self.any_rate else trained_hz

    def across_channels(self, channels: list[np.ndarray]) -> list[np.ndarray]:
        """The features of each channel that hears one bearing, given those of the others."""
        return channels

    def within_windows(self) -> Extractor:
        """The same extractor, taking nothing from the rest of a window's recording."""
        return self

    def stated_conditions(self) -> Conditions | None:
        """The conditions to use where no recording supplies them, as in a `Pipeline`."""
        return None

    def check(self, n_samples: int, conditions: Conditions | None) -> None:
        """Raise `BearingLabError` if such windows cannot be handled. Runs before any long work."""
        check_settings(self, "features.")
        if n_samples < self.min_samples:
            raise BearingLabError(
                f"{type(self).__name__} needs windows of at least {self.min_samples} samples, "
                f"not {n_samples}. Lengthen the window."
            )

    @abstractmethod
    def extract(self, windows: np.ndarray, conditions: Any) -> np.ndarray:
        """Map float64 (n_windows, n_samples) to (n_windows, n_features).

        `windows` is a copy, which may be changed.
        """

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Does nothing; it is here for scikit-learn."""
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def transform(self, X: ArrayLike, conditions: Conditions | None = None) -> np.ndarray:
        """Map an array, a list or a DataFrame (n_windows, n_samples) to (n_windows, n_features)."""
        table = as_table("The windows", X, row="window", column="sample")
        conditions = conditions or self.stated_conditions()
        self.check(table.shape[1], conditions)
        given = self.extract(np.array(table, dtype=np.float64, order="C"), conditions)
        try:
            rows = np.asarray(given)
            if rows.dtype.kind == "c":
                raise TypeError("they are complex")
            rows = rows.astype(np.float64)
        except (TypeError, ValueError) as error:
            raise BearingLabError(
                f"{type(self).__name__} gave features that are no table of real numbers "
                f"({error}). It must return one row of numbers per window."
            ) from error
        if rows.ndim != 2 or len(rows) != len(table) or not rows.shape[1]:
            raise BearingLabError(
                f"{type(self).__name__} gave shape {rows.shape} for {len(table)} windows. "
                "It must return one row per window."
            )
        return rows
