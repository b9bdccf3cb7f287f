"""The shape of the power spectrum."""

import numpy as np
from scipy import fft

from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Conditions
from bearinglab.dsp.scaling import standardise
from bearinglab.features.base import Extractor
from bearinglab.support.settings import Count


class SpectrumBands(Extractor):
    """The logarithm of each of `bands` equal frequency bands' share of the power.

    Parameters
    ----------
    bands : how many features; at most half the samples of a window

    Examples
    --------
    >>> windows = np.random.default_rng(0).standard_normal((3, 1024))
    >>> SpectrumBands(bands=8).transform(windows).shape
    (3, 8)
    """

    def __init__(self, bands: Count = 64) -> None:
        self.bands = bands

    def check(self, n_samples: int, conditions: Conditions | None) -> None:
        super().check(n_samples, conditions)
        if self.bands > n_samples // 2:
            raise BearingLabError(
                f"features.bands is {self.bands}, but {n_samples} samples allow {n_samples // 2}."
            )

    def extract(self, windows: np.ndarray, conditions: Conditions | None) -> np.ndarray:
        n = windows.shape[1]
        power = np.abs(fft.rfft(standardise(windows)[0] * np.hanning(n), norm="forward")) ** 2
        edges = np.linspace(0, power.shape[1], self.bands, endpoint=False).astype(int)
        return np.asarray(np.log(np.add.reduceat(power, edges, axis=1) + 1e-12))
