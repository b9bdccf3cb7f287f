"""Features read straight from the waveform."""

import numpy as np

from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Conditions
from bearinglab.dsp.scaling import standardise
from bearinglab.features.base import Extractor
from bearinglab.support.settings import Switch, TwoOrMore


class RawSamples(Extractor):
    """The samples themselves; with `unit_rms`, without their offset and loudness.

    Parameters
    ----------
    unit_rms : whether to standardise each window

    Examples
    --------
    >>> windows = np.random.default_rng(0).standard_normal((3, 1024))
    >>> RawSamples(unit_rms=True).transform(windows).shape
    (3, 1024)
    """

    cached = False

    def __init__(self, unit_rms: Switch = False) -> None:
        self.unit_rms = unit_rms

    def extract(self, windows: np.ndarray, conditions: Conditions | None) -> np.ndarray:
        return standardise(windows)[0] if self.unit_rms else windows


class TimeStatistics(Extractor):
    """Kurtosis, skewness, crest, shape and impulse factors, then RMS and peak-to-peak.

    Parameters
    ----------
    amplitude : whether to give RMS and peak-to-peak, which depend on the signal's units

    Examples
    --------
    >>> windows = np.random.default_rng(0).standard_normal((3, 1024))
    >>> TimeStatistics(amplitude=False).transform(windows).shape
    (3, 5)
    """

    def __init__(self, amplitude: Switch = True) -> None:
        self.amplitude = amplitude

    def extract(self, windows: np.ndarray, conditions: Conditions | None) -> np.ndarray:
        return np.column_stack(list(self.named(windows).values()))

    def named(self, windows: np.ndarray) -> dict[str, np.ndarray]:
        """Each feature (n_windows,) under its name."""
        unit, rms = standardise(windows)
        square, magnitude = unit * unit, np.abs(unit)
        crest = magnitude.max(axis=1)
        shape = 1 / np.where(crest > 0, magnitude.mean(axis=1), 1)
        kurtosis, skewness = (square * square).mean(axis=1), (square * unit).mean(axis=1)
        columns = {
            "kurtosis": kurtosis,
            "skewness": skewness,
            "crest": crest,
            "shape": shape,
            "impulse": crest * shape,
        }
        if self.amplitude:
            columns |= {"rms": rms[:, 0], "peak_to_peak": np.ptp(windows, axis=1)}
        return columns


class FractalDimension(Extractor):
    """The dimensions of Higuchi (1988), Katz (1988) and Petrosian (1995).

    Parameters
    ----------
    max_step : Higuchi's longest step, in samples

    Examples
    --------
    >>> windows = np.random.default_rng(0).standard_normal((3, 1024))
    >>> FractalDimension().transform(windows).shape
    (3, 3)
    """

    def __init__(self, max_step: TwoOrMore = 10) -> None:
        self.max_step = max_step

    def check(self, n_samples: int, conditions: Conditions | None) -> None:
        super().check(n_samples, conditions)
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
