"""Energies of the intrinsic mode functions (IMFs) of empirical mode decomposition."""

import numpy as np

from bearinglab.domain.errors import require_int
from bearinglab.domain.recording import Conditions
from bearinglab.dsp.scaling import standardise
from bearinglab.features.base import Extractor


class EmdEnergies(Extractor):
    """The mean square of each of the first `n_imfs` IMFs; 0 for IMFs that a window lacks."""

    def __init__(self, n_imfs: int = 4, siftings: int = 10) -> None:
        self.n_imfs = n_imfs
        self.siftings = siftings

    @property
    def holds_gil(self) -> bool:
        return True

    def check(self, n_samples: int, conditions: Conditions | None) -> None:
        super().check(n_samples, conditions)
        require_int("features.n_imfs", self.n_imfs)
        require_int("features.siftings", self.siftings)

    def extract(self, windows: np.ndarray, conditions: Conditions | None) -> np.ndarray:
        from PyEMD import EMD

        # EMD-signal's stop thresholds are absolute, so it must always see the same scale.
        unit, rms = standardise(windows)
        sifter = EMD(FIXE=self.siftings)
        energies = np.zeros((len(windows), self.n_imfs))
        for row, window in enumerate(unit):
            sifter.emd(window, max_imf=self.n_imfs)
            imfs, _ = sifter.get_imfs_and_residue()
            energies[row, : len(imfs)] = np.square(imfs).mean(axis=1)
        return np.asarray(energies * rms**2)
