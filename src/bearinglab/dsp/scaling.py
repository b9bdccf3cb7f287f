"""Removing a signal's offset and units."""

import numpy as np


def standardise(windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Windows (..., n_samples) at zero mean and unit RMS, and the RMS (..., 1) that they had.

    A constant window becomes all zeros, with an RMS of zero.
    """
    if windows.dtype.kind != "f":  # differences of a converter's counts would wrap around
        windows = windows.astype(np.float64)
    # Subtracting the first sample first makes a constant exactly zero, whatever the rounding.
    centred = windows - windows[..., :1]
    centred -= centred.mean(axis=-1, keepdims=True)
    rms = np.sqrt(np.einsum("...i,...i->...", centred, centred) / windows.shape[-1])[..., None]
    centred /= np.where(rms > 0, rms, 1)
    return centred, rms
