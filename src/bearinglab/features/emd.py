"""Energies of the intrinsic mode functions (IMFs) of empirical mode decomposition."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
from annotated_types import Interval

from bearinglab.domain.recording import Conditions
from bearinglab.dsp.scaling import standardise
from bearinglab.features.base import Extractor
from bearinglab.support.settings import Count, Positive


class ImfEnergies(Extractor):
    """The mean square of each of the first `n_imfs` IMFs; 0 for IMFs that a window lacks."""

    n_imfs: int
    siftings: int

    @abstractmethod
    def imfs(self, window: np.ndarray) -> np.ndarray:
        """Up to `n_imfs` rows, without the residue, for a window of zero mean and unit RMS."""

    def extract(self, windows: np.ndarray, conditions: Conditions | None) -> np.ndarray:
        # EMD-signal's stop thresholds are absolute, so it must always see the same scale.
        unit, rms = standardise(windows)
        energies = np.zeros((len(windows), self.n_imfs))
        for row in np.flatnonzero(rms):
            imfs = self.imfs(unit[row])
            energies[row, : len(imfs)] = np.square(imfs).mean(axis=1)
        return np.asarray(energies * rms**2)


class EmdEnergies(ImfEnergies):
    """Plain EMD (Huang et al., 1998), by our compiled sifter or by EMD-signal's.

    Parameters
    ----------
    n_imfs : how many IMFs, fastest first; one feature each
    siftings : the fixed number of siftings per IMF
    sifter : `bearinglab`, or the much slower `emd_signal`

    Examples
    --------
    >>> windows = np.random.default_rng(0).standard_normal((3, 1024))
    >>> EmdEnergies(n_imfs=3).transform(windows).shape
    (3, 3)
    """

    def __init__(
        self,
        n_imfs: Count = 4,
        siftings: Count = 10,
        sifter: Literal["bearinglab", "emd_signal"] = "bearinglab",
    ) -> None:
        self.n_imfs = n_imfs
        self.siftings = siftings
        self.sifter = sifter

    @property
    def holds_gil(self) -> bool:
        return self.sifter == "emd_signal"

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
        n_imfs: Count = 4,
        siftings: Count = 10,
        trials: Count = 50,
        noise: Positive = 0.2,
        seed: Annotated[int, Interval(ge=0, lt=2**32)] = 0,
    ) -> None:
        self.n_imfs = n_imfs
        self.siftings = siftings
        self.trials = trials
        self.noise = noise
        self.seed = seed


class EemdEnergies(EnsembleEnergies):
    """Ensemble EMD (Wu and Huang, 2009).

    Parameters
    ----------
    n_imfs : how many IMFs, fastest first; one feature each
    siftings : the fixed number of siftings per IMF
    trials : how many noisy copies are averaged
    noise : its RMS, as a fraction of the window's
    seed : of the noise, which is the same for every window

    Examples
    --------
    >>> windows = np.random.default_rng(0).standard_normal((3, 256))
    >>> EemdEnergies(trials=2).transform(windows).shape
    (3, 4)
    """

    def imfs(self, window: np.ndarray) -> np.ndarray:
        from PyEMD import EEMD

        width = self.noise / np.ptp(window)  # EMD-signal multiplies it by the range
        sifter = _Sifter(self.n_imfs, self.siftings)
        ensemble = EEMD(self.trials, noise_width=width, ext_EMD=sifter, parallel=False)
        ensemble.noise_seed(self.seed)
        return np.asarray(ensemble.eemd(window, max_imf=self.n_imfs)[:-1])


class CeemdanEnergies(EnsembleEnergies):
    """Complete ensemble EMD with adaptive noise (Torres et al., 2011; Colominas et al., 2014).

    Parameters
    ----------
    n_imfs : how many IMFs, fastest first; one feature each
    siftings : the fixed number of siftings per IMF
    trials : how many noisy copies are averaged
    noise : its RMS, as a fraction of the window's
    seed : of the noise, which is the same for every window

    Examples
    --------
    >>> windows = np.random.default_rng(0).standard_normal((3, 256))
    >>> CeemdanEnergies(trials=2).transform(windows).shape
    (3, 4)
    """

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
