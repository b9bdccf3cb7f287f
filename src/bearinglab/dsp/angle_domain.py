"""Resampling to equal steps of shaft angle.

A `speed` here is an array of speeds in any unit: the means of equal slices of the recording.
"""

import numpy as np
from scipy import fft, ndimage

SLOWEST = 1e-3  # of the mean speed; keeps the angle rising while the shaft rests
PADDING = 64  # samples, so that the two ends do not ring into each other


def angle_of(speed: np.ndarray) -> np.ndarray:
    """The share of all turns that is done at the edges of the slices, from 0 to 1."""
    turns = np.append(0, np.cumsum(np.maximum(speed, SLOWEST * np.abs(speed).mean())))
    return np.asarray(turns / turns[-1])


def moments_of(speed: np.ndarray, n_steps: int) -> np.ndarray:
    """When each of `n_steps` equal steps of angle begins, as a share of the duration."""
    edges = np.linspace(0, 1, len(speed) + 1)
    return np.asarray(np.interp(np.arange(n_steps) / n_steps, angle_of(speed), edges))


def at_equal_angles(signals: np.ndarray, speed: np.ndarray) -> np.ndarray:
    """`signals` (n_channels, n_samples) as a machine would give them at its mean speed.

    Examples
    --------
    >>> time = np.arange(4000) / 4000
    >>> sweep = np.sin(2 * np.pi * (70 * time + 30 * time**2))
    >>> steady = at_equal_angles(sweep[None], 70 + 60 * time)
    >>> int(np.abs(np.fft.rfft(steady)).argmax())
    100
    """
    n_samples = signals.shape[1]
    size = fft.next_fast_len(n_samples + 2 * PADDING, real=True)
    positions = 2 * (PADDING + n_samples * moments_of(speed, n_samples))
    resampled = np.empty_like(signals)
    for signal, result in zip(signals, resampled, strict=True):
        padded = np.pad(signal, (PADDING, size - n_samples - PADDING), mode="reflect")
        # At twice the rate, a cubic spline keeps even the top of the band to within 3%.
        doubled = 2 * fft.irfft(fft.rfft(padded), 2 * size)
        ndimage.map_coordinates(doubled, [positions], result, mode="nearest")
    return resampled
