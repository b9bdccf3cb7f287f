"""Cutting a recording into the windows that were planned for it."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bearinglab.domain.recording import Recording
from bearinglab.dsp.resample import resample

SAMPLES_PER_BLOCK = 2**17


def cut_windows(
    recording: Recording, starts: np.ndarray, *, length: int, rate_hz: float
) -> Iterator[np.ndarray]:
    """Yield one channel's windows in blocks of shape (n_windows, length), to bound memory.

    Parameters
    ----------
    recording : is resampled to `rate_hz`
    starts, length : in samples at that rate

    Examples
    --------
    >>> ramp = Recording(name="ramp", samples=np.arange(6), rate_hz=1)
    >>> next(cut_windows(ramp, np.array([0, 3]), length=2, rate_hz=1)).tolist()
    [[0.0, 1.0], [3.0, 4.0]]
    """
    samples = resample(recording.samples, from_hz=recording.rate_hz, to_hz=rate_hz)
    every_window = sliding_window_view(samples, length)
    per_block = max(1, SAMPLES_PER_BLOCK // length)
    for first in range(0, len(starts), per_block):
        yield every_window[starts[first : first + per_block]]
