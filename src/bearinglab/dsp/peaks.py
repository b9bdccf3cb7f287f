"""The lines that stand out of any of several spectra, with their exact frequencies.

Slip and a wandering speed widen a line in proportion to its frequency, so bins are pooled into
cells whose width grows in the same way. Frequencies are in bins.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numba
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import gammaincinv

from bearinglab.dsp.demodulation import PowerSpectrum

CELLS_PER_E_FOLD = 400  # a cell is 0.25% wide, or one bin
BINS_PER_DRAW = 1.9  # under a Hann window, neighbouring bins share their noise
SINE_POWER = 0.375  # see PowerSpectrum
LEAST_SIGNIFICANCE = 3.3  # standard deviations; lets some noise through, to be weighed later
LOWEST_BIN = 3.5
NARROWEST_REACH, WIDEST_REACH = 20, 60  # cells on either side, for the floor
PLACING_SHARE = 0.6  # spectra this clear, next to the clearest, help to place a line
RAGGEDNESS = 0.4
NARROWEST_LINE, ERROR_FACTOR = 0.5, 1.2  # a line's standard error is its width over its height


@dataclass(frozen=True)
class Peaks:
    """One entry per line, by rising frequency."""

    bin: np.ndarray
    error: np.ndarray  # the standard error of `bin`
    significance: np.ndarray  # over the noise, in standard deviations
    height: np.ndarray  # power over the floor, in the spectrum that shows it best
    amplitude: np.ndarray  # in the spectrum where it is largest
    spectrum: np.ndarray  # the position of that spectrum


@dataclass(frozen=True)
class Cells:
    """Spectra pooled into cells. A cell spans `edges[i]` to `edges[i + 2]`, so cells overlap."""

    edges: np.ndarray
    level: np.ndarray  # (n_spectra, n_cells): mean power; 0 past a spectrum's end
    floor: np.ndarray  # the same for noise alone
    draws: np.ndarray  # (n_cells,): how many independent values of noise a cell holds

    @classmethod
    def of(cls, spectra: Sequence[PowerSpectrum]) -> Cells:
        edges, draws, median_share = _grid(max(len(each.power) for each in spectra))
        level = np.zeros((len(spectra), len(draws)))
        floor = np.ones_like(level)
        for length in {len(each.power) for each in spectra}:
            rows = [row for row, each in enumerate(spectra) if len(each.power) == length]
            inside = edges[edges < length]
            sums = np.add.reduceat([spectra[row].power for row in rows], inside, axis=1)[:, :-1]
            pooled = (sums[:, 1:] + sums[:, :-1]) / (inside[2:] - inside[:-2])
            count = pooled.shape[1]
            level[rows, :count] = pooled
            floor[rows, :count] = _running_median(pooled / median_share[:count])
        return cls(edges, level, floor, draws)


def find_peaks(spectra: Sequence[PowerSpectrum], cells: Cells) -> Peaks:
    """Merge what the spectra show: a line counts once, however many of them hold it.

    Examples
    --------
    >>> power = np.ones(300)
    >>> power[99:102] = 50, 200, 50
    >>> spectra = [PowerSpectrum(power, channel=0, band=(0, 1))]
    >>> find_peaks(spectra, Cells.of(spectra)).bin.round(1).tolist()
    [100.0]
    """
    # The cube root of a mean of exponential draws is close to normal (Wilson and Hilferty).
    cube_root = np.cbrt((cells.level / cells.floor).astype(np.float32))
    significance = 3 * np.sqrt(cells.draws) * (cube_root - 1 + 1 / (9 * cells.draws))
    joined = np.concatenate([each.power for each in spectra])
    starts = np.cumsum([0, *(len(each.power) for each in spectra)])
    clearest = significance.max(axis=0)
    before_2, before, here, after, after_2 = sliding_window_view(clearest, 5)[1:].T
    is_top = (here > np.maximum(before, LEAST_SIGNIFICANCE)) & (here >= before_2)
    tops = 3 + np.flatnonzero(is_top & (here >= np.maximum(after, after_2)))
    columns = _measure(joined, starts, cells.edges, cells.floor, significance, tops, clearest)
    columns = columns[:, np.argsort(columns[0])]
    *measures, spectrum = columns[:, columns[0] >= LOWEST_BIN]
    return Peaks(*measures, spectrum=spectrum.astype(int))  # type: ignore[misc]


@lru_cache(16)
def _grid(n_bins: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    steps = np.arange(max(0, CELLS_PER_E_FOLD * np.log(n_bins / CELLS_PER_E_FOLD)))
    growing = np.rint(CELLS_PER_E_FOLD * np.exp(steps / CELLS_PER_E_FOLD)).astype(int)
    edges = np.union1d(np.arange(min(n_bins, CELLS_PER_E_FOLD)), growing)
    draws = 1 + (edges[2:] - edges[:-2] - 1) / BINS_PER_DRAW
    return edges, draws, gammaincinv(draws, 0.5) / draws


def _running_median(levels: np.ndarray) -> np.ndarray:
    """Along the last axis: exact at a few cells, and interpolated between them."""
    count = levels.shape[1]
    centres, windows = _floor_windows(count)
    ordered = np.sort(np.append(levels, np.full((len(levels), 1), np.inf), axis=1)[:, windows])
    middles = (windows < count).sum(axis=1) // 2
    medians = np.log(ordered[:, np.arange(len(centres)), middles] + 1e-30)
    return np.exp([np.interp(np.arange(count), centres, row) for row in medians])


@lru_cache(64)
def _floor_windows(count: int) -> tuple[list[int], np.ndarray]:
    """Centres, and the cells around each, padded with `count`.

    The floor bends most at low frequencies, so the windows are narrower and closer there.
    """
    centres = [4]
    while centres[-1] < count:
        centres.append(centres[-1] + min(WIDEST_REACH, max(12, centres[-1] // 4)))
    reach = np.clip(0.3 * np.array(centres), NARROWEST_REACH, WIDEST_REACH).astype(int)[:, None]
    first = np.maximum(2, np.minimum(np.array(centres)[:, None] - reach, count - 2 * reach))
    offsets = np.arange(2 * WIDEST_REACH)
    return centres, np.where(offsets < 2 * reach, np.minimum(first + offsets, count), count)


@numba.njit(cache=True, nogil=True)
def _measure(
    power: np.ndarray,
    starts: np.ndarray,
    edges: np.ndarray,
    floor: np.ndarray,
    significance: np.ndarray,
    cells: np.ndarray,
    clearest: np.ndarray,
) -> np.ndarray:
    """The fields of `Peaks` in rows, for the peaks at `cells`.

    Spectrum `s` is `power[starts[s] : starts[s + 1]]`.
    """
    found = np.zeros((6, len(cells)))
    for peak, cell in enumerate(cells):
        first, stop = edges[cell - 1], edges[cell + 3]
        shape = np.zeros(stop - first)
        surplus, height, amplitude, largest = 1.0, 1.0, 0.0, 0
        for spectrum in range(len(floor)):
            if significance[spectrum, cell] < LEAST_SIGNIFICANCE:
                continue
            noise, excess = floor[spectrum, cell], 0.0
            for place in range(first, min(stop, starts[spectrum + 1] - starts[spectrum])):
                ratio = power[starts[spectrum] + place] / noise
                excess, height = excess + ratio - 1, max(height, ratio)
                if significance[spectrum, cell] > PLACING_SHARE * clearest[cell]:
                    shape[place - first] += ratio - 1
            surplus = max(surplus, excess)
            # The largest of many estimates is too large, by about the noise of one.
            size = (math.sqrt(max(excess, 0.0)) - 1) * math.sqrt(noise / SINE_POWER)
            if size > amplitude:
                amplitude, largest = size, spectrum
        # A centroid follows a line's mean frequency, which keeps harmonics in exact ratio.
        total = moment = second_moment = 1e-12
        for place in range(stop - first):
            weight = max(shape[place], 0.0) ** 2
            total += weight
            moment += weight * place
            second_moment += weight * place**2
        centre = moment / total
        width = math.sqrt(max(second_moment / total - centre**2, NARROWEST_LINE**2))
        # A line that jitter has widened is ragged, and its centre unsure, however tall it is.
        variance = (ERROR_FACTOR * width) ** 2 / surplus + RAGGEDNESS * max(width - 1, 0.0)
        found[0, peak], found[1, peak] = first + centre, math.sqrt(variance)
        found[2, peak], found[3, peak] = clearest[cell], height
        found[4, peak], found[5, peak] = amplitude, largest
    return found
