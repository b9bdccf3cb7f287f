"""A recording's levels in fixed frequency bands: the voice of its machine and sensor."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

EDGES_HZ = 100 * 2 ** (np.arange(33) / 4)  # quarter octaves up to 25.6 kHz
USABLE_SHARE = 0.4  # of the sampling rate; above it, the recorder's filter shapes the spectrum
SEGMENT_S, SEGMENTS = 0.1, 12


def band_levels_db(samples: np.ndarray, *, rate_hz: float) -> tuple[float, ...]:
    """As many of the bands as the rate allows, so that different rates can be compared."""
    edges_hz = EDGES_HZ[USABLE_SHARE * rate_hz >= EDGES_HZ]
    size = fft.next_fast_len(int(SEGMENT_S * rate_hz) + 1, real=True)
    length = min(len(samples), size)
    starts = np.linspace(0, len(samples) - length, min(SEGMENTS, len(samples) // length))
    segments = sliding_window_view(samples, length)[starts.astype(int)].astype(float)
    segments -= segments.mean(axis=1, keepdims=True)
    power = (np.abs(fft.rfft(segments * np.hanning(length), size)) ** 2).mean(axis=0)
    bands = np.diff(np.interp(edges_hz * size / rate_hz, np.arange(len(power)), power.cumsum()))
    return tuple(np.round(10 * np.log10(bands + 1e-9 * power.sum() + 1e-300), 1).tolist())
