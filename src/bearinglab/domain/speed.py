"""A shaft speed that changes during a recording."""

from dataclasses import dataclass

import numpy as np

STATED, MEASURED, TACHO = "stated", "measured", "tacho"


@dataclass(frozen=True, eq=False)
class SpeedProfile:
    """The speed at some moments, and on a straight line between them.

    Parameters
    ----------
    seconds : shape (n_points,), rising, counted from the recording's first sample
    rpm : shape (n_points,)

    Examples
    --------
    >>> SpeedProfile(np.array([0.0, 2.0]), np.array([1200.0, 1800.0])).mean_rpm
    1500.0
    """

    seconds: np.ndarray
    rpm: np.ndarray

    @property
    def mean_rpm(self) -> float:
        """The mean over time."""
        return float(np.trapezoid(self.rpm, self.seconds) / (self.seconds[-1] - self.seconds[0]))
