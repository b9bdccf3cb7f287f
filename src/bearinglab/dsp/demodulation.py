"""The spectra of a signal and of its envelope in many bands, at the record's full resolution.

Nothing here depends on the speed, the bearing, the units or the sampling rate.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import fft

from bearinglab.dsp.envelope import spectra_of

# Shares of the Nyquist frequency. Impacts ring wherever the structure lets them, so the bands
# overlap and span two octaves, one octave or less.
BANDS = (
    (1 / 16, 1),
    (1 / 8, 1 / 2),
    (1 / 32, 1 / 8),
    (1 / 2, 1),
    (1 / 4, 1 / 2),
    (1 / 8, 1 / 4),
    (1 / 16, 1 / 8),
    (1 / 64, 1 / 32),
    (1 / 2, 3 / 4),
    (3 / 4, 1),
)
WIDE_BANDS = 2  # the first few, in which impulsiveness is measured
HIGHEST_LINE = 1 / 2  # of the Nyquist frequency
CARRIED_SHARE = 0.7  # a band cannot be modulated faster than it is wide
FEWEST_BINS = 64
STEPS_PER_OCTAVE, NARROWEST_STEP = 12, 24
DITHER = 3e-4  # of the RMS
# The envelope of Gaussian noise passes this multiple of its median 0.5% of the time.
TALL_SHARE, NOISE_TALLNESS = 0.005, 2.76


@dataclass(frozen=True)
class PowerSpectrum:
    """Under a Hann window. A sine of amplitude `a` adds `0.375 * a**2` over its bins."""

    power: np.ndarray  # (n_bins,)
    channel: int
    band: tuple[float, float]  # shares of the Nyquist frequency


@dataclass(frozen=True)
class Demodulated:
    """Bin `i` of every spectrum is `i` cycles in `n_samples`."""

    envelopes: list[PowerSpectrum]  # relative to the mean envelope
    direct: list[PowerSpectrum]  # relative to the signal's RMS
    impulsiveness: float  # how much taller the envelope's peaks are than noise's
    n_samples: int


def demodulate(signals: np.ndarray) -> Demodulated:
    """Level the spectrum of each channel, then take the envelope spectrum of each band.

    Parameters
    ----------
    signals : shape (n_channels, n_samples)

    Examples
    --------
    >>> swell = 1 + 0.5 * np.cos(2 * np.pi * 40 * np.arange(8192) / 8192)
    >>> noise = np.random.default_rng(0).standard_normal((1, 8192))
    >>> int(demodulate(swell * noise).envelopes[0].power.argmax())
    40
    """
    n_samples = fft.prev_fast_len(signals.shape[1], real=True)
    spectra = spectra_of(signals[:, :n_samples])
    n_bins = spectra.shape[1]
    top = int(n_bins * HIGHEST_LINE)
    direct = _hann_power(spectra[:, : top + 1] / np.float32(n_samples))
    level = _levelled(spectra + _dither(n_bins))

    envelopes, tallness = [], 0.0
    for position, band in enumerate(BANDS):
        first, stop = int(band[0] * n_bins), int(band[1] * n_bins)
        kept = min(top, int(CARRIED_SHARE * (stop - first)))
        if kept < FEWEST_BINS:
            continue
        # Shifting the band down to zero frequency leaves its envelope as it is, and needs only
        # enough samples to keep aliases out of the bins that are kept.
        size = fft.next_fast_len(stop - first + kept + 2, real=True)
        envelope = np.abs(fft.ifft(level[:, first:stop], size))
        if position < WIDE_BANDS:
            tallness = max(tallness, _tallness(envelope))
        lines = fft.rfft(envelope)[:, : kept + 1]
        lines /= lines[:, :1].real.copy()
        lines[:, 0] = 0
        envelopes += [PowerSpectrum(p, c, band) for c, p in enumerate(_hann_power(lines))]
    whole = [PowerSpectrum(power, channel, (0, 1)) for channel, power in enumerate(direct)]
    return Demodulated(envelopes, whole, tallness / NOISE_TALLNESS, n_samples)


def _levelled(spectra: np.ndarray) -> np.ndarray:
    """Equal power in each small step of frequency, so that no tone or resonance rules a band.

    Levelling each bin, as cepstrum pre-whitening does, would also erase very regular impacts,
    whose spectrum is a row of tones.
    """
    edges = _steps(spectra.shape[1])
    widths = np.diff(edges)
    power = np.add.reduceat(spectra.real**2 + spectra.imag**2, edges[:-1], axis=1) / widths
    return spectra * np.repeat((power**-0.5).astype(np.float32), widths, axis=1)


@lru_cache(16)
def _steps(n_bins: int) -> np.ndarray:
    edges = [0]
    while edges[-1] < n_bins:
        edges.append(edges[-1] + max(NARROWEST_STEP, int(edges[-1] * np.log(2) / STEPS_PER_OCTAVE)))
    return np.array([*edges[:-2], n_bins] if len(edges) > 2 else [0, n_bins])


@lru_cache(2)
def _dither(n_bins: int) -> np.ndarray:
    """Where a band holds no noise at all, levelling would blow leakage up into lines."""
    noise = np.random.default_rng(0).standard_normal(2 * n_bins, np.float32)
    return noise.view(np.complex64) * np.float32(DITHER * n_bins**0.5)


def _hann_power(lines: np.ndarray) -> np.ndarray:
    """The window is applied as a convolution, which costs the last bin."""
    windowed = lines[:, :-1].copy()
    windowed[:, 1:] -= (lines[:, :-2] + lines[:, 2:]) / 2
    return np.asarray(windowed.real**2 + windowed.imag**2)


def _tallness(envelope: np.ndarray) -> float:
    ordered = np.sort(envelope[:, :: envelope.shape[1] // 8000 + 1], axis=1)
    count = ordered.shape[1]
    return float((ordered[:, int(count * (1 - TALL_SHARE))] / ordered[:, count // 2]).max())
