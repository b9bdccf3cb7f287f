"""The sampling rate, gaps and jitter of a time column, gathered block by block."""

from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np

from bearinglab.datasets.readers.rates import (
    LOWEST_PLAUSIBLE_HZ,
    Rate,
    measured_rate,
    unitless_rate,
)
from bearinglab.datasets.readers.roles import UNIX_SECONDS, TimeAxis

_DAY_S = 86_400


class Timing:
    def __init__(self, axis: TimeAxis) -> None:
        self._axis = axis
        self.start: datetime | None = None
        """The first stamp, in UTC, if the stamps are Unix times."""
        self._last = np.empty(0)
        self._rows = 0
        self._n_steps = 0
        self._duration = 0.0
        """The sum of the ordinary steps, so that gaps do not bias the rate."""
        self._rounding = 0.0
        self._jitter = 0.0
        self._is_even = True
        self._n_rises = self._n_falls = 0
        self._n_breaks = 0
        self._first_break = 0

    def add(self, parts: Sequence[np.ndarray]) -> None:
        """Takes the next stretch of each of the axis' columns."""
        weighted = zip(parts, self._axis.weights, strict=True)
        times = np.asarray(sum(np.multiply(part, w, dtype=np.float64) for part, w in weighted))
        if not self._last.size and UNIX_SECONDS[0] < times[0] < UNIX_SECONDS[1]:
            self.start = datetime.fromtimestamp(times[0], UTC)
        steps = np.diff(np.concatenate([self._last, times]))
        if steps.size:
            steps[np.abs(steps + _DAY_S) < 1] += _DAY_S  # A clock passes midnight.
            self._add_steps(steps, _rounding(parts[-1]) * self._axis.weights[-1])
        self._last = times[-1:]
        self._rows += steps.size

    def _add_steps(self, steps: np.ndarray, rounding: float) -> None:
        # An odd stride keeps the sample out of step with a repeating pattern of rounding.
        sample = steps[:: steps.size // 4096 | 1]
        rises = np.sort(sample[sample > 0])
        self._n_rises += rises.size
        self._n_falls += int(np.count_nonzero(sample < 0))
        short, long = rises[[rises.size // 20, -1 - rises.size // 20]] if rises.size else (0, 0)
        ordinary = (steps <= 1.5 * long + 1.01 * rounding) & (steps >= -long)
        breaks = np.flatnonzero(~ordinary)
        if breaks.size and not self._n_breaks:
            self._first_break = self._rows + int(breaks[0]) + 1
        self._is_even = self._is_even and bool(np.ptp(sample) < 1e-6 * long)
        self._n_breaks += breaks.size
        self._n_steps += steps.size - breaks.size
        self._duration += float(steps.sum(where=ordinary))
        # Stamps that repeat are as coarse as their jumps, however many digits they have.
        repeats = 10 * np.count_nonzero(sample == 0) > sample.size
        self._rounding = max(self._rounding, rounding, long if repeats else 0)
        self._jitter = max(self._jitter, (long - short - 1.01 * rounding) / 2)

    @property
    def runs_backwards(self) -> bool:
        return self._n_falls > max(1, 2 * self._n_rises)

    def rate(self) -> Rate | None:
        if self._duration <= 0:
            return None
        step = self._duration / self._n_steps
        error = (self._rounding + self._jitter) * (1 + self._n_breaks) ** 0.5 / self._duration
        if self._is_even:  # However few, such stamps show no sign of rounding.
            error = min(error, 0.01)
        if self._axis.in_seconds or 1 / step >= 0.999 * LOWEST_PLAUSIBLE_HZ:
            return measured_rate(1 / step, max(error, 1e-9))
        # Steps of exactly 1 with no unit only number the samples.
        return None if step == 1 else unitless_rate(step, error)

    def flags(self) -> tuple[str, ...]:
        flags = []
        if self._n_breaks:
            count = "a gap" if self._n_breaks == 1 else f"{self._n_breaks:,} gaps"
            flags.append(f"has {count} in its time column, from sample {self._first_break:,}")
        if self._duration > 0 and (share := self._jitter * self._n_steps / self._duration) > 0.05:
            flags.append(f"has jitter of {share:.0%} of a step in its time column")
        return tuple(flags)


def _rounding(stamps: np.ndarray) -> float:
    """The value of the last digit, judged at the end, where significant digits are coarsest."""
    last = stamps[-64:][np.isfinite(stamps[-64:])]
    if not last.any():
        return 0.0
    noise = float(np.spacing(np.abs(last).max())) if last.dtype.kind == "f" else 0.0
    last = last.astype(np.float64)
    for digit in 10.0 ** np.arange(3, -10, -1):
        if digit > 4 * noise and np.abs(last - np.rint(last / digit) * digit).max() <= 2 * noise:
            return float(digit) + noise
    return noise
