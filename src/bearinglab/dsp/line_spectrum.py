"""A whole recording's pre-whitened envelope spectrum, averaged over segments."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from bearinglab.domain.bearing import FaultOrders
from bearinglab.dsp.envelope import envelope_spectra, local_floor, prewhitened, spectra_of
from bearinglab.dsp.lines import highest_bin, not_a_fault, true_turn

SEGMENT_TURNS = 64  # enough to tell order 3.05 from 3, and slip smears lines beyond that anyway
SAMPLES_PER_BLOCK = 2**21
HANN_HALF_WIDTH = 2
DITHER = 3e-4  # of the RMS


@dataclass(frozen=True)
class LineSpectrum:
    power: np.ndarray  # (n_bands, n_bins), relative to the square of the mean envelope
    floor: np.ndarray  # (n_bands, n_bins)
    averages: float  # how many independent segments the average is worth
    hertz: float  # bins per Hz
    turn: float  # the shaft frequency in bins, as measured
    stated_turn: float

    @property
    def shaft_rpm(self) -> float:
        return 60 * self.turn / self.hertz

    @cached_property
    def masked(self) -> np.ndarray:
        """Which bins (n_bins,) belong to a shaft harmonic or a mains line."""
        ratio = (self.power / self.floor)[None]
        return np.asarray(not_a_fault(ratio, self.turn, self.hertz, HANN_HALF_WIDTH)[0, 0])

    @cached_property
    def fault_ratio(self) -> np.ndarray:
        """Power over floor, with the masked bins blanked."""
        return np.where(self.masked, 1, self.power / self.floor)


def line_spectrum(
    samples: np.ndarray,
    *,
    rate_hz: float,
    shaft_rpm: float,
    orders: FaultOrders,
    max_segments: int | None = None,
) -> LineSpectrum:
    wanted = min(len(samples), int(SEGMENT_TURNS * 60 / shaft_rpm * rate_hz))
    length = fft.prev_fast_len(wanted, real=True)
    spare = len(samples) - length
    count = min(1 + round(2 * spare / length), max_segments or len(samples))
    starts = np.linspace(0, spare, count).astype(int)
    hertz = length / rate_hz
    turn = stated_turn = shaft_rpm / 60 * hertz
    n_bins = highest_bin(orders, turn)

    envelope, direct, rng = [], [], np.random.default_rng(0)
    for block in np.array_split(starts, min(count, 1 + count * length // SAMPLES_PER_BLOCK)):
        spectra = spectra_of(sliding_window_view(samples, length)[block])
        direct.append((np.abs(spectra[:, :n_bins]) ** 2).sum(axis=0))
        white = prewhitened(_dithered(spectra, rng))
        envelope.append(envelope_spectra(white, n_bins, hann=True).power.sum(axis=0))
    power, plain = np.sum(envelope, axis=0) / count, np.sum(direct, axis=0)

    width = max(64, int(2 * turn))
    floor = local_floor(power, width)
    if turn > 45:  # shorter stretches mislead more often than they help
        ratios = [plain / local_floor(plain, width), power[0] / floor[0]]
        turn = true_turn(ratios, turn)
    # Under a Hann window, segments that overlap by half are nearly independent.
    averages = min(count, 1 + 1.8 * spare / length)
    return LineSpectrum(power, floor, averages, hertz, turn, stated_turn)


def _dithered(spectra: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Where a band holds no noise at all, whitening would blow leakage up into a comb of lines."""
    count, n_bins = spectra.shape
    noise = (rng.random((count, 2 * n_bins), np.float32) - 0.5).view(np.complex64)
    return np.asarray(spectra + noise * (DITHER * (12 * n_bins) ** 0.5))
