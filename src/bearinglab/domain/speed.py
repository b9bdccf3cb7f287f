"""A shaft speed that changes during a recording."""

from dataclasses import dataclass

import numpy as np

STATED, MEASURED, TACHO = "stated", "measured", "tacho"


@dataclass(frozen=True, eq=False)
class SpeedProfile:
    """The speed at some moments, and on a straight line between them.

    Parameters
    ----------
    seconds
        Shape (n_points,), rising, counted from the recording's first sample.
    rpm
        Shape (n_points,).
    is_applied
        Whether the samples are already at equal steps of shaft angle. `seconds` still counts the
        time in which they were recorded.

    Examples
    --------
    >>> SpeedProfile(np.array([0.0, 2.0]), np.array([1200.0, 1800.0])).mean_rpm
    1500.0
    """

    seconds: np.ndarray
    rpm: np.ndarray
    is_applied: bool = False

    @property
    def mean_rpm(self) -> float:
        """The mean over time."""
        return float(np.trapezoid(self.rpm, self.seconds) / (self.seconds[-1] - self.seconds[0]))

    def at(self, seconds: np.ndarray) -> np.ndarray:
        """The rpm at those moments. Before the first point and after the last, it is held."""
        return np.asarray(np.interp(seconds, self.seconds, self.rpm))

    def between(self, start_s: float, stop_s: float) -> SpeedProfile:
        """The profile of a stretch, with the time counted from its start."""
        inside = self.seconds[(self.seconds > start_s) & (self.seconds < stop_s)]
        seconds = np.concatenate([[start_s], inside, [stop_s]])
        return SpeedProfile(seconds - start_s, self.at(seconds), self.is_applied)
