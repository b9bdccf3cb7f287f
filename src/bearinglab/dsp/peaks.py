"""The lines that stand out of any of several spectra, with their exact frequencies.

Slip and a wandering speed widen a line in proportion to its frequency, so bins are pooled into
cells whose width grows in the same way. Frequencies are in bins.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numba
import numpy as np
from scipy.special import gammaincinv

from bearinglab.dsp.demodulation import PowerSpectrum

CELLS_PER_E_FOLD = 400  # a cell is 0.25% wide, or one bin
BINS_PER_DRAW = 1.9  # under a Hann window, neighbouring bins share their noise
SINE_POWER = 0.375  # see PowerSpectrum
LEAST_SIGNIFICANCE = 3.3  # standard deviations; lets some noise through, to be weighed later
LOWEST_BIN = 3.5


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
    def of(cls, spectra: Sequence[PowerSpectrum]) -> "Cells":
        edges, draws, median_share = _grid(max(len(each.power) for each in spectra))
        level = np.zeros((len(spectra), len(draws)))
        floor = np.ones_like(level)
        for row, each in enumerate(spectra):
            _pool(each.power, edges, median_share, level[row], floor[row])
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
    columns = _measure(joined, starts, cells.edges, cells.floor, significance)
    *measures, spectrum = columns[:, columns[0] >= LOWEST_BIN]
    return Peaks(*measures, spectrum=spectrum.astype(int))  # type: ignore[misc]


@lru_cache(16)
def _grid(n_bins: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    steps = np.arange(max(0, CELLS_PER_E_FOLD * np.log(n_bins / CELLS_PER_E_FOLD)))
    growing = np.rint(CELLS_PER_E_FOLD * np.exp(steps / CELLS_PER_E_FOLD)).astype(int)
    edges = np.union1d(np.arange(min(n_bins, CELLS_PER_E_FOLD)), growing)
    draws = 1 + (edges[2:] - edges[:-2] - 1) / BINS_PER_DRAW
    return edges, draws, gammaincinv(draws, 0.5) / draws


@numba.njit(cache=True, nogil=True)
def _pool(
    power: np.ndarray,
    edges: np.ndarray,
    median_share: np.ndarray,
    level: np.ndarray,
    floor: np.ndarray,
) -> None:
    """Fill `level`, and `floor` with a running median of it that is scaled to noise's mean."""
    count = np.searchsorted(edges, len(power), side="right") - 2
    for cell in range(count):
        total = 0.0
        for position in range(edges[cell], edges[cell + 2]):
            total += power[position]
        level[cell] = total / (edges[cell + 2] - edges[cell])
    scaled = level[:count] / median_share[:count]
    # The floor bends most at low frequencies, so the medians are closer together there.
    cell, before, last_value = 4, 0, 0.0
    while before < count:
        reach = min(60, max(20, int(0.3 * cell)))
        first = max(2, min(cell - reach, count - 2 * reach))
        value = np.median(scaled[first : first + 2 * reach]) + 1e-30
        running = last_value if before else value
        factor = (value / running) ** (1 / (cell - before))
        for between in range(before, min(cell, count)):
            floor[between] = running
            running *= factor
        before, last_value, cell = cell, value, cell + min(60, max(12, cell // 4))


@numba.njit(cache=True, nogil=True)
def _measure(
    power: np.ndarray,
    starts: np.ndarray,
    edges: np.ndarray,
    floor: np.ndarray,
    significance: np.ndarray,
) -> np.ndarray:
    """The fields of `Peaks`, one per row. Spectrum `s` is `power[starts[s] : starts[s + 1]]`."""
    n_spectra, n_cells = significance.shape
    best = significance[0].copy()
    for spectrum in range(1, n_spectra):
        best = np.maximum(best, significance[spectrum])
    found, count = np.empty((6, n_cells)), 0
    for cell in range(3, n_cells - 2):
        if best[cell] < LEAST_SIGNIFICANCE or best[cell] < best[cell - 2 : cell + 3].max():
            continue
        if best[cell] == best[cell - 1]:
            continue
        first, stop = edges[cell - 1], edges[cell + 3]
        shape = np.zeros(stop - first)
        surplus, height, amplitude, largest = 1.0, 1.0, 0.0, 0
        for spectrum in range(n_spectra):
            if significance[spectrum, cell] < LEAST_SIGNIFICANCE:
                continue
            noise = floor[spectrum, cell]
            end = min(starts[spectrum] + stop, starts[spectrum + 1])
            excess = power[starts[spectrum] + first : end] - noise
            if significance[spectrum, cell] > 0.6 * best[cell]:
                shape[: len(excess)] += excess / noise
            surplus = max(surplus, excess.sum() / noise)
            height = max(height, 1 + excess.max() / noise)
            # The largest of many estimates is too large, by about the noise of one.
            size = (np.sqrt(max(excess.sum(), 0.0)) - np.sqrt(noise)) / np.sqrt(SINE_POWER)
            if size > amplitude:
                amplitude, largest = size, spectrum
        # A centroid follows a line's mean frequency, which keeps harmonics in exact ratio.
        weights, bins = np.maximum(shape, 0) ** 2 + 1e-12, np.arange(first, stop)
        centre = (weights * bins).sum() / weights.sum()
        width = np.sqrt((weights * (bins - centre) ** 2).sum() / weights.sum())
        error = 1.2 * max(width, 0.5) / np.sqrt(surplus)
        found[0, count], found[1, count], found[2, count] = centre, error, best[cell]
        found[3, count], found[4, count], found[5, count] = height, amplitude, largest
        count += 1
    return found[:, np.argsort(found[0, :count])]
