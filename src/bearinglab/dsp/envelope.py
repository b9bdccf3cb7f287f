"""Envelope spectra over several bands, each measured against its own noise floor."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from bearinglab.dsp.scaling import standardise

# Shares of the Nyquist frequency, so that every sampling rate is used in full. The first band
# is everything above the shaft's own vibration.
BANDS = (
    (1 / 12, 1),
    (1 / 12, 1 / 2),
    (1 / 2, 1),
    (1 / 32, 1 / 8),
    (1 / 12, 1 / 4),
    (1 / 4, 1 / 2),
    (1 / 2, 3 / 4),
    (3 / 4, 1),
)
TAPER_SHARE = 0.03


@dataclass(frozen=True)
class EnvelopeSpectra:
    power: np.ndarray
    """Shape (n_windows, n_bands, n_bins), relative to the square of the mean envelope."""
    kurtosis: np.ndarray
    """Shape (n_windows, n_bands): the spectral kurtosis, 0 for Gaussian noise."""


def spectra_of(windows: np.ndarray) -> np.ndarray:
    """Fourier transforms of standardised windows, tapered so that their ends are no impact."""
    unit = standardise(windows)[0].astype(np.float32)
    edge = max(1, int(unit.shape[-1] * TAPER_SHARE))
    ramp = np.sin(np.pi / 2 * (np.arange(edge) + 0.5) / edge) ** 2
    unit[..., :edge] *= ramp
    unit[..., -edge:] *= ramp[::-1]
    return np.asarray(fft.rfft(unit))


def prewhitened(spectra: np.ndarray) -> np.ndarray:
    """Cepstrum pre-whitening: keeping only the phase removes tones and resonances alike."""
    return np.asarray(spectra / (np.abs(spectra) + 1e-12))


def band_bins(n_spectrum_bins: int, min_width: int) -> list[slice]:
    """`BANDS` as slices. A band narrower than a fault's harmonics could not carry them."""
    slices = []
    for low, high in BANDS:
        stop = min(
            n_spectrum_bins,
            max(int(high * n_spectrum_bins), int(low * n_spectrum_bins) + min_width),
        )
        slices.append(slice(max(1, min(int(low * n_spectrum_bins), stop - min_width)), stop))
    return slices


def envelope_spectra(spectra: np.ndarray, n_bins: int) -> EnvelopeSpectra:
    """The first `n_bins` of each band's envelope spectrum, on the grid of `spectra`."""
    bands = band_bins(spectra.shape[-1], n_bins // 2)
    power = np.empty((len(spectra), len(bands), n_bins), np.float32)
    kurtosis = np.empty((len(spectra), len(bands)))
    for position, band in enumerate(bands):
        # Shifting the band down to zero frequency leaves its envelope as it is, and needs only
        # enough samples to keep aliases out of the bins that we want.
        size = fft.next_fast_len(max(band.stop - band.start, n_bins) + n_bins + 2, real=True)
        envelope = np.abs(fft.ifft(spectra[:, band], size))
        envelope /= envelope.mean(axis=1, keepdims=True) + 1e-30
        square = envelope * envelope
        second, fourth = square.mean(axis=1), np.einsum("ij,ij->i", square, square) / size
        kurtosis[:, position] = fourth / np.maximum(second, 1) ** 2 - 2
        lines = fft.rfft(envelope - 1, norm="forward")[:, :n_bins]
        power[:, position] = lines.real**2 + lines.imag**2
    return EnvelopeSpectra(power, kurtosis)


def local_floor(power: np.ndarray, width: int) -> np.ndarray:
    """The median over about `width` bins around each bin of the last axis."""
    n_bins = power.shape[-1]
    blocks = max(1, n_bins // width)
    width = n_bins // blocks
    shaped = power[..., : blocks * width].reshape(*power.shape[:-1], blocks, width)
    medians = np.sort(shaped, axis=-1)[..., width // 2]
    place = np.clip((np.arange(n_bins) + 0.5) / width - 0.5, 0, blocks - 1).astype(np.float32)
    left = place.astype(int)
    share = place - np.floor(place)
    right = np.minimum(left + 1, blocks - 1)
    return np.asarray(medians[..., left] * (1 - share) + medians[..., right] * share + 1e-20)
