"""What an analyst looks at in a recording, as plain arrays."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from bearinglab.domain.bearing import FAULTS
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Recording
from bearinglab.dsp.envelope import envelope_spectra, prewhitened, spectra_of
from bearinglab.dsp.line_spectrum import LineSpectrum, line_spectrum
from bearinglab.dsp.lines import HARMONICS, require_resolvable

SPECTRUM_SAMPLES, MAX_SEGMENTS = 8192, 32
ENVELOPE_TOP_HZ = 1000  # where the fault frequencies are unknown


@dataclass(frozen=True)
class Waveform:
    """The lowest and highest sample of each stretch; they are equal at full zoom."""

    seconds: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True)
class Spectrum:
    hz: np.ndarray
    amplitude: np.ndarray


@dataclass(frozen=True)
class SignalViews:
    waveform: Waveform
    spectrum: Spectrum
    """Peak amplitudes in the recording's units."""
    envelope: Spectrum
    """The modulation of the pre-whitened signal, as a share of its mean envelope."""
    marks_hz: dict[str, list[float]]
    """The harmonics of each fault and of the shaft, as far as speed and bearing are known."""


def signal_views(
    recording: Recording, lines: LineSpectrum | None = None, band: int = 0
) -> SignalViews:
    """`lines` and `band` select the envelope spectrum that a verdict rests on."""
    samples, rate_hz = recording.samples, recording.rate_hz
    rpm, orders = recording.shaft_rpm, recording.orders
    if lines is None and rpm and orders:
        with suppress(BearingLabError):
            require_resolvable(len(samples), rate_hz, rpm, orders)
            lines = line_spectrum(
                samples, rate_hz=rate_hz, shaft_rpm=rpm, orders=orders, max_segments=8
            )
    if lines:
        power, hertz, rpm = lines.power[band], lines.hertz, lines.shaft_rpm
    else:
        segments = _segments(samples, int(rate_hz))
        hertz = segments.shape[1] / rate_hz
        n_bins = max(4, int(min(ENVELOPE_TOP_HZ, rate_hz / 4) * hertz))
        spectra = prewhitened(spectra_of(segments[:: len(segments) // 8 + 1]))
        power = envelope_spectra(spectra, n_bins, hann=True).power[:, 0].mean(axis=0)
    multiples = {"shaft": 1.0} | ({f: orders.impacts(f) for f in FAULTS} if orders else {})
    return SignalViews(
        waveform(samples, rate_hz=rate_hz),
        _spectrum(samples, rate_hz),
        Spectrum(np.arange(2, len(power)) / hertz, 2 * np.sqrt(power[2:])),
        {name: (HARMONICS * order * rpm / 60).tolist() for name, order in multiples.items() if rpm},
    )


def waveform(
    samples: np.ndarray,
    *,
    rate_hz: float,
    start: int = 0,
    stop: int | None = None,
    points: int = 2000,
) -> Waveform:
    shown = samples[start:stop]
    edges = np.arange(0, len(shown), -(-len(shown) // points) or 1)
    low, high = np.minimum.reduceat(shown, edges), np.maximum.reduceat(shown, edges)
    return Waveform((start + edges) / rate_hz, low, high)


def _spectrum(samples: np.ndarray, rate_hz: float) -> Spectrum:
    segments = _segments(samples, SPECTRUM_SAMPLES)
    length = segments.shape[1]
    tapered = (segments - segments.mean(axis=1, keepdims=True)) * np.hanning(length)
    power = (np.abs(fft.rfft(tapered, norm="forward")) ** 2).mean(axis=0)
    return Spectrum(fft.rfftfreq(length, 1 / rate_hz), 4 * np.sqrt(power))


def _segments(samples: np.ndarray, length: int) -> np.ndarray:
    length = fft.prev_fast_len(max(1, min(length, len(samples))), real=True)
    count = min(MAX_SEGMENTS, len(samples) // length)
    starts = np.linspace(0, len(samples) - length, count).astype(int)
    return np.asarray(sliding_window_view(samples, length)[starts], dtype=float)
