"""The lines of a signal and of its envelope, each with the chance of meeting one like it."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from bearinglab.dsp.demodulation import Demodulated, demodulate
from bearinglab.dsp.peaks import (
    CELLS_PER_E_FOLD,
    LEAST_SIGNIFICANCE,
    SINE_POWER,
    Cells,
    Peaks,
    find_peaks,
)

# However clean a line, it is no better placed than this: in bins, and as a share of its frequency.
LEAST_ERROR, LEAST_RELATIVE_ERROR = 0.04, 2.5e-4
# Noise leaves about one peak in a hundred cells, and ever fewer at a higher significance.
NOISE_PEAKS_PER_CELL, NOISE_DECAY = 0.01, 2.5
WORST_ENVELOPE_RANK, WORST_DIRECT_RANK = 15, 8
PLAIN_IMPACTS = 2.2  # times as tall as the peaks of noise
HUMP_HEIGHT, HUMP_SIGNIFICANCE = 1.5, 8  # times the floor, plus standard deviations
HUMP_WIDTH, FEWEST_HUMP_BINS = 0.015, 24


@dataclass(frozen=True)
class Lines:
    """One entry per line, by rising frequency. Frequencies are in bins."""

    bin: np.ndarray
    error: np.ndarray
    significance: np.ndarray
    height: np.ndarray
    amplitude: np.ndarray
    """In the envelope, the depth of modulation. In the signal, a share of its RMS."""
    spectrum: np.ndarray
    is_direct: np.ndarray
    """True for a line of the signal itself, false for one of its envelope."""
    rank: np.ndarray
    """1 for the most significant line of its kind within an octave on either side."""
    clutter: np.ndarray
    """How many lines this notable fall on one bin by chance."""
    spectra: Demodulated
    cells: Cells
    bins_per_hz: float

    @property
    def top_bin(self) -> int:
        return len(self.spectra.direct[0].power)

    @property
    def has_impacts(self) -> bool:
        return self.spectra.impulsiveness > PLAIN_IMPACTS

    def notable(self) -> Lines:
        """Without the faint lines, which come in droves and would outvote those that matter."""
        kept = self.rank <= np.where(self.is_direct, WORST_DIRECT_RANK, WORST_ENVELOPE_RANK)
        columns = {name: each for name, each in vars(self).items() if isinstance(each, np.ndarray)}
        fewer: dict[str, Any] = {name: each[kept] for name, each in columns.items()}
        return Lines(**vars(self) | fewer)

    def hump_depth(self, centre: float) -> float:
        """The depth of a broad rise of the envelope spectrum, or 0 if there is none.

        A damaged ball tumbles in and out of contact, which smears its lines into such humps.
        """
        cells = self.cells
        first, stop = np.searchsorted(cells.edges, centre * (1 + HUMP_WIDTH * np.array([-1, 1])))
        if 2 * HUMP_WIDTH * centre < FEWEST_HUMP_BINS or stop >= len(cells.draws):
            return 0.0
        # The median ignores sharp lines, which are explained on their own.
        level = np.median(cells.level[:, first:stop], axis=1)
        floor, n_bins = cells.floor[:, first], cells.edges[stop] - cells.edges[first]
        stands_out = level / floor > HUMP_HEIGHT + HUMP_SIGNIFICANCE / np.sqrt(n_bins)
        excess = np.max((level - floor) * stands_out, initial=0)
        return float(np.sqrt(excess * n_bins / SINE_POWER))


def list_lines(signals: np.ndarray, *, rate_hz: float) -> Lines:
    """The lines of `signals` (n_channels, n_samples), whichever channel shows them."""
    spectra = demodulate(signals)
    cells, top_bin = Cells.of(spectra.envelopes), len(spectra.direct[0].power)
    kinds = [
        _weighed(find_peaks(spectra.envelopes, cells), top_bin, is_direct=False),
        _weighed(find_peaks(spectra.direct, Cells.of(spectra.direct)), top_bin, is_direct=True),
    ]
    columns = {name: np.concatenate([kind[name] for kind in kinds]) for name in kinds[0]}
    order = np.argsort(columns["bin"])
    return Lines(
        **{name: column[order] for name, column in columns.items()},
        spectra=spectra,
        cells=cells,
        bins_per_hz=spectra.n_samples / rate_hz,
    )


def _weighed(peaks: Peaks, top_bin: int, *, is_direct: bool) -> dict[str, np.ndarray]:
    """A strong line is rare, so a family that hits it gains much; one among many gains little."""
    bins, significance = peaks.bin, peaks.significance
    # An octave on either side, widened at the bottom, where an octave holds few bins.
    low, high = np.maximum(bins / 2 - 10, 0), np.minimum(2 * bins + 30, top_bin)
    nearby = (bins >= low[:, None]) & (bins <= high[:, None])
    rank = (nearby & (significance >= significance[:, None])).sum(axis=1)
    # The logarithm normalises a chance that falls as 1 / rank.
    real = rank * (1 + 0.5 * np.log(nearby.sum(axis=1))) / (high - low)
    cells_per_bin = np.minimum(1, CELLS_PER_E_FOLD / bins)
    noise = NOISE_PEAKS_PER_CELL * np.exp(NOISE_DECAY * (LEAST_SIGNIFICANCE - significance))
    return {field.name: getattr(peaks, field.name) for field in fields(peaks)} | {
        "error": np.sqrt(peaks.error**2 + LEAST_ERROR**2 + (LEAST_RELATIVE_ERROR * bins) ** 2),
        "is_direct": np.full(len(bins), is_direct),
        "rank": rank,
        "clutter": real + noise * cells_per_bin,
    }
