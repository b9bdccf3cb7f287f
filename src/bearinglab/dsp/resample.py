"""Changing the sampling rate."""

import math
from fractions import Fraction

import numpy as np


def resample(samples: np.ndarray, *, from_hz: float, to_hz: float) -> np.ndarray:
    """Low-pass filter and resample along the last axis."""
    ratio = _ratio(from_hz, to_hz)
    if ratio == 1:
        return samples
    from scipy.signal import resample_poly

    # Padding with zeros would turn a sensor's offset into a step at each end.
    return np.asarray(
        resample_poly(samples, ratio.numerator, ratio.denominator, axis=-1, padtype="line")
    )


def resampled_length(n_samples: int, *, from_hz: float, to_hz: float) -> int:
    return math.ceil(n_samples * _ratio(from_hz, to_hz))


def _ratio(from_hz: float, to_hz: float) -> Fraction:
    return Fraction(to_hz / from_hz).limit_denominator(10_000)
