"""Features read straight from the waveform."""

import numpy as np

from bearinglab.domain.errors import BearingLabError, require_int
from bearinglab.domain.recording import Conditions
from bearinglab.dsp.scaling import standardise
from bearinglab.features.base import Extractor


class RawSamples(Extractor):
    """The samples themselves; with `unit_rms`, without their offset and loudness."""

    cached = False

    def __init__(self, unit_rms: bool = False) -> None:
        self.unit_rms = unit_rms

    def extract(self, windows: np.ndarray, conditions: Conditions | None) -> np.ndarray:
        return standardise(windows)[0] if self.unit_rms else windows


class TimeStatistics(Extractor):
    """Kurtosis, skewness, crest, shape and impulse factors, then RMS and peak-to-peak.

    The last two depend on the signal's units; `amplitude=False` leaves them out.
    """

    def __init__(self, amplitude: bool = True) -> None:
        self.amplitude = amplitude

    def extract(self, windows: np.ndarray, conditions: Conditions | None) -> np.ndarray:
        unit, rms = standardise(windows)
        square, magnitude = unit * unit, np.abs(unit)
        crest = magnitude.max(axis=1)
        shape = 1 / np.where(crest > 0, magnitude.mean(axis=1), 1)
        kurtosis, skewness = (square * square).mean(axis=1), (square * unit).mean(axis=1)
        columns = [kurtosis, skewness, crest, shape, crest * shape]
        if self.amplitude:
            columns += [rms[:, 0], np.ptp(windows, axis=1)]
        return np.column_stack(columns)


class FractalDimension(Extractor):
    """The dimensions of Higuchi (1988), Katz (1988) and Petrosian (1995)."""

    def __init__(self, max_step: int = 10) -> None:
        self.max_step = max_step

    def check(self, n_samples: int, conditions: Conditions | None) -> None:
        super().check(n_samples, conditions)
        require_int("features.max_step", self.max_step, minimum=2)
        if self.max_step >= n_samples:
            raise BearingLabError(f"features.max_step must be below the window's {n_samples}.")

    def extract(self, windows: np.ndarray, conditions: Conditions | None) -> np.ndarray:
        unit, rms = standardise(windows)
        dimensions = np.ones((len(windows), 3))  # a constant is a line
        moving = rms[:, 0] > 0
        unit = unit[moving]
        dimensions[moving] = np.column_stack(
            [_higuchi(unit, self.max_step), _katz(unit), _petrosian(unit)]
        )
        return dimensions


def _higuchi(windows: np.ndarray, max_step: int) -> np.ndarray:
    steps = np.arange(1, max_step + 1)
    lengths = [np.abs(windows[:, k:] - windows[:, :-k]).mean(axis=1) / k**2 for k in steps]
    centred = np.log(steps) - np.log(steps).mean()
    return np.asarray(-centred @ np.log(np.maximum(lengths, 1e-12)) / (centred @ centred))


def _katz(windows: np.ndarray) -> np.ndarray:
    step = np.abs(np.diff(windows)).mean(axis=1)
    extent = np.abs(windows - windows[:, :1]).max(axis=1)
    return np.asarray(np.log(windows.shape[1] - 1) / np.log(np.maximum(extent / step, 1.01)))


def _petrosian(windows: np.ndarray) -> np.ndarray:
    n = windows.shape[1]
    turns = np.diff(np.diff(windows) > 0).sum(axis=1)
    return np.asarray(np.log(n) / (np.log(n) + np.log(n / (n + 0.4 * turns))))
