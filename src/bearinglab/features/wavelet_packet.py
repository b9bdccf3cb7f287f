"""Energy per frequency band from a wavelet packet decomposition."""

import numpy as np
import pywt

from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Conditions
from bearinglab.dsp.scaling import standardise
from bearinglab.features.base import Extractor
from bearinglab.support.settings import Count


class WaveletPacketEnergies(Extractor):
    """Each of the 2**level bands' share of the energy, lowest frequency first.

    Parameters
    ----------
    wavelet : the name of a discrete wavelet of PyWavelets
    level : how often the bands are halved

    Examples
    --------
    >>> windows = np.random.default_rng(0).standard_normal((3, 1024))
    >>> WaveletPacketEnergies("haar", level=2).transform(windows).shape
    (3, 4)
    """

    def __init__(self, wavelet: str = "db4", level: Count = 3) -> None:
        self.wavelet = wavelet
        self.level = level

    def check(self, n_samples: int, conditions: Conditions | None) -> None:
        super().check(n_samples, conditions)
        if self.wavelet not in pywt.wavelist(kind="discrete"):
            raise BearingLabError(
                f"features.wavelet is {self.wavelet!r}. Name a discrete wavelet of PyWavelets, "
                "such as haar, db4 or sym8."
            )
        deepest = pywt.dwt_max_level(n_samples, self.wavelet)
        if self.level > deepest:
            raise BearingLabError(
                f"features.level is {self.level}, but {n_samples} samples allow {deepest}. "
                "Lower it or lengthen the window."
            )

    def extract(self, windows: np.ndarray, conditions: Conditions | None) -> np.ndarray:
        bands = standardise(windows)[0][:, None]
        for _ in range(self.level):
            low, high = pywt.dwt(bands, self.wavelet, "periodization")
            bands = np.stack([low, high], axis=2).reshape(len(windows), -1, low.shape[-1])
        # Each high-pass step mirrors the spectrum, which leaves the bands in Gray-code order.
        order = np.arange(2**self.level)
        energies = np.square(bands).sum(axis=2)[:, order ^ (order >> 1)]
        return np.asarray(energies / np.maximum(energies.sum(axis=1, keepdims=True), 1e-300))
