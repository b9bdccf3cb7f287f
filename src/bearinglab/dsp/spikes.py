"""Single wild samples, as a loose cable or a converter's glitch leaves them."""

import numpy as np

BLOCKS = 256
SPIKE_HEIGHT = 2.5  # times the peak that a quarter of the blocks reach
NEIGHBOURS = np.arange(-12, 13)
WIDEST_SPIKE = 3  # samples; an impact rings for longer
MOST_SPIKES = 50  # more are a feature of the signal


def find_spikes(samples: np.ndarray) -> np.ndarray:
    """The positions of the few samples that tower over the signal and do not ring.

    Parameters
    ----------
    samples : shape (n_samples,)

    Examples
    --------
    >>> samples = np.sin(np.arange(5000.0))
    >>> samples[700] = 40
    >>> find_spikes(samples).tolist()
    [700]
    """
    size = max(8, len(samples) // BLOCKS)
    edges = np.arange(0, len(samples), size)
    middle = np.median(samples[:: len(samples) // 2000 + 1])
    highest, lowest = np.maximum.reduceat(samples, edges), np.minimum.reduceat(samples, edges)
    peaks = np.maximum(highest - middle, middle - lowest)
    limit = SPIKE_HEIGHT * np.quantile(peaks, 0.75)
    if limit == 0 or peaks.max() <= limit:
        return np.empty(0, dtype=int)
    wild = np.flatnonzero((samples > middle + limit) | (samples < middle - limit))
    if len(wild) > MOST_SPIKES * WIDEST_SPIKE:
        return np.empty(0, dtype=int)
    around = np.abs(samples.take(wild[:, None] + NEIGHBOURS, mode="wrap") - middle)
    ordinary = np.maximum(limit / SPIKE_HEIGHT, np.abs(samples[wild] - middle) / 4)
    return wild[(around > ordinary[:, None]).sum(axis=1) <= WIDEST_SPIKE]


def without_spikes(samples: np.ndarray) -> np.ndarray:
    """`samples` (n_samples,) with each spike bridged by a straight line.

    Examples
    --------
    >>> samples = np.sin(np.arange(5000.0))
    >>> samples[700] = 40
    >>> bool(without_spikes(samples).max() <= 1)
    True
    """
    if not len(spikes := find_spikes(samples)):
        return samples
    beside = np.clip(np.append(spikes - 1, spikes + 1), 0, len(samples) - 1)
    sound = np.setdiff1d(beside, spikes)
    mended = samples.copy()
    mended[spikes] = np.interp(spikes, sound, samples[sound])
    return mended
