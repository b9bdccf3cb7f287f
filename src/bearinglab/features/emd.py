"""Energies of the intrinsic mode functions (IMFs) of empirical mode decomposition."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from bearinglab.domain.errors import require_choice, require_int, require_number
from bearinglab.domain.recording import Conditions
from bearinglab.dsp.scaling import standardise
from bearinglab.features.base import Extractor


class ImfEnergies(Extractor):
    """The mean square of each of the first `n_imfs` IMFs; 0 for IMFs that a window lacks."""

    n_imfs: int
    siftings: int

    @abstractmethod
    def imfs(self, window: np.ndarray) -> np.ndarray:
        """Up to `n_imfs` rows, without the residue, for a window of zero mean and unit RMS."""

    def check(self, n_samples: int, conditions: Conditions | None) -> None:
        super().check(n_samples, conditions)
        require_int("features.n_imfs", self.n_imfs)
        require_int("features.siftings", self.siftings)

    def extract(self, windows: np.ndarray, conditions: Conditions | None) -> np.ndarray:
        # EMD-signal's stop thresholds are absolute, so it must always see the same scale.
        unit, rms = standardise(windows)
        energies = np.zeros((len(windows), self.n_imfs))
        for row in np.flatnonzero(rms):
            imfs = self.imfs(unit[row])
            energies[row, : len(imfs)] = np.square(imfs).mean(axis=1)
        return np.asarray(energies * rms**2)


class EmdEnergies(ImfEnergies):
    """Plain EMD (Huang et al., 1998), by our compiled sifter or by EMD-signal's."""

    def __init__(self, n_imfs: int = 4, siftings: int = 10, sifter: str = "bearinglab") -> None:
        self.n_imfs = n_imfs
        self.siftings = siftings
        self.sifter = sifter

    @property
    def holds_gil(self) -> bool:
        return self.sifter == "emd_signal"

    def check(self, n_samples: int, conditions: Conditions | None) -> None:
        super().check(n_samples, conditions)
        require_choice("features.sifter", self.sifter, ("bearinglab", "emd_signal"))

    def imfs(self, window: np.ndarray) -> np.ndarray:
        if self.sifter == "bearinglab":
            return _Sifter(self.n_imfs, self.siftings).emd(window)[:-1]
        from PyEMD import EMD

        reference = EMD(FIXE=self.siftings)
        reference.emd(window, max_imf=self.n_imfs)
        return np.asarray(reference.get_imfs_and_residue()[0])


class EnsembleEnergies(ImfEnergies):
    """IMFs averaged over `trials` noisy copies; `noise` is a fraction of the window's RMS.

    Every window gets the same noise from `seed`, so its row does not depend on its neighbours.
    """

    min_samples: ClassVar[int] = 64  # the noise itself must have extrema to sift

    def __init__(
        self,
        n_imfs: int = 4,
        siftings: int = 10,
        trials: int = 50,
        noise: float = 0.2,
        seed: int = 0,
    ) -> None:
        self.n_imfs = n_imfs
        self.siftings = siftings
        self.trials = trials
        self.noise = noise
        self.seed = seed

    def check(self, n_samples: int, conditions: Conditions | None) -> None:
        super().check(n_samples, conditions)
        require_int("features.trials", self.trials)
        require_number("features.noise", self.noise)
        require_int("features.seed", self.seed, minimum=0)
        require_number("features.seed", self.seed, high=2**32, allow_low=True)


class EemdEnergies(EnsembleEnergies):
    """Ensemble EMD (Wu and Huang, 2009)."""

    def imfs(self, window: np.ndarray) -> np.ndarray:
        from PyEMD import EEMD

        width = self.noise / np.ptp(window)  # EMD-signal multiplies it by the range
        sifter = _Sifter(self.n_imfs, self.siftings)
        ensemble = EEMD(self.trials, noise_width=width, ext_EMD=sifter, parallel=False)
        ensemble.noise_seed(self.seed)
        return np.asarray(ensemble.eemd(window, max_imf=self.n_imfs)[:-1])


class CeemdanEnergies(EnsembleEnergies):
    """Complete ensemble EMD with adaptive noise (Torres et al., 2011; Colominas et al., 2014)."""

    def imfs(self, window: np.ndarray) -> np.ndarray:
        from PyEMD import CEEMDAN

        sifter = _Sifter(self.n_imfs, self.siftings)
        ensemble = CEEMDAN(self.trials, epsilon=self.noise, ext_EMD=sifter, parallel=False)
        ensemble.noise_seed(self.seed)
        return np.asarray(ensemble.ceemdan(window, max_imf=self.n_imfs)[:-1])


@dataclass
class _Sifter:
    """Our sifter, in the form that EMD-signal's ensembles take as `ext_EMD`."""

    n_imfs: int
    siftings: int

    def emd(self, signal: np.ndarray, time: object = None, max_imf: int = -1) -> np.ndarray:
        from bearinglab.dsp.sifting import decompose  # cached features need no Numba

        wanted = max_imf if max_imf > 0 else self.n_imfs
        rows = decompose(signal, max_imfs=wanted, siftings=self.siftings)
        if len(rows) > wanted:
            return rows
        # Ensembles average by row, so a residue must not take the place of a missing IMF.
        return np.vstack([rows[:-1], np.zeros((wanted + 1 - len(rows), len(signal))), rows[-1]])
