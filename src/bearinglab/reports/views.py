"""What an analyst looks at in a recording, as plain arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from bearinglab.domain.bearing import FAULTS
from bearinglab.domain.diagnosis import Diagnosis
from bearinglab.domain.finding import Family, Finding
from bearinglab.domain.recording import Recording
from bearinglab.dsp.demodulation import demodulate
from bearinglab.dsp.lines import HARMONICS
from bearinglab.ingest.speed import mended_signals, steadied, stretches

SPECTRUM_SAMPLES, MAX_SEGMENTS = 8192, 32
ENVELOPE_TOP_HZ = 1000  # where neither the bearing nor a family of lines says how far to look
ROOM_ABOVE_MARKS = 1.1
MOST_ENVELOPE_POINTS = 16_000
MOST_FAMILIES = 4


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
    """The modulation in `band_hz`, as a share of the mean envelope. Empty for a mere stub."""
    band_hz: tuple[float, float] | None
    channel: str | None
    """The name of the channel shown, where there are several."""
    rpm: float | None
    marks_hz: dict[str, list[float]]
    """The harmonics of each fault and of the shaft at `rpm`, as far as they are known."""
    found_hz: list[tuple[str, list[float]]]
    """The deepest families of lines: each one's source, and the harmonics that show."""


def signal_views(
    recording: Recording, finding: Finding | Diagnosis | None = None, position: int | None = None
) -> SignalViews:
    """Views of the channel and band that `finding` rests on, marked at the speed that it used.

    Without a finding: the first channel, the widest band and the stated speed. `position` chooses
    another channel.

    Examples
    --------
    >>> samples = np.random.default_rng(0).standard_normal(12000)
    >>> views = signal_views(Recording(name="fan", samples=samples, rate_hz=12000, shaft_rpm=600))
    >>> views.band_hz, views.marks_hz["shaft"][:2]
    ((375, 6000), [10.0, 20.0])
    """
    rate_hz, orders = recording.rate_hz, recording.orders
    rpm = (finding and finding.rpm) or recording.shaft_rpm
    families = _by_weight(finding)[:MOST_FAMILIES] if finding else []
    if position is None:
        position = families[0].channel if families else 0
    channel = recording.each_channel()[position]

    multiples = {"shaft": 1.0} | ({f: orders.impacts(f) for f in FAULTS} if orders else {})
    marks = {
        name: (HARMONICS * each * rpm / 60).tolist() for name, each in multiples.items() if rpm
    }
    ends_hz = [each[-1] for each in marks.values()]
    ends_hz += [HARMONICS[-1] * family.frequency_hz for family in families[:1]]
    if not (rpm and orders):
        ends_hz.append(ENVELOPE_TOP_HZ)
    envelope, band_hz = _envelope(
        _as_examined(recording, finding)[position],
        rate_hz,
        families[0].band_hz if families else None,
        ROOM_ABOVE_MARKS * max(ends_hz),
    )
    return SignalViews(
        waveform=waveform(channel.samples, rate_hz=rate_hz),
        spectrum=_spectrum(channel.samples, rate_hz),
        envelope=envelope,
        band_hz=band_hz,
        channel=None if channel is recording else channel.channels[0],
        rpm=rpm,
        marks_hz=marks,
        found_hz=[(each.source, _harmonics_hz(each)) for each in families if each.harmonics],
    )


def _as_examined(recording: Recording, finding: Finding | Diagnosis | None) -> np.ndarray:
    """The signals at a steady speed; of a long recording, the middle stretch."""
    parts = list(stretches(recording))
    stretch = parts[len(parts) // 2]
    is_steady = finding and finding.rpm and not finding.rpm_range
    return mended_signals(stretch if is_steady else steadied(stretch))


def _by_weight(finding: Finding | Diagnosis) -> list[Family]:
    """The damaged parts' families first, then any other by depth, and the shaft's last."""

    def weight(family: Family) -> tuple[bool, bool, float]:
        depth = family.depth or max(family.harmonic_depths) / 3  # a lone line counts less
        return family.source not in finding.faults, family.source == "shaft", -depth

    return sorted(finding.families, key=weight)


def _harmonics_hz(family: Family) -> list[float]:
    return ((np.flatnonzero(family.harmonic_depths) + 1) * family.frequency_hz).tolist()


def _envelope(
    samples: np.ndarray, rate_hz: float, band_hz: tuple[float, float] | None, top_hz: float
) -> tuple[Spectrum, tuple[float, float] | None]:
    spectra = demodulate(samples[None])
    by_band = {
        (round(each.band[0] * rate_hz / 2), round(each.band[1] * rate_hz / 2)): each.power
        for each in spectra.envelopes
    }
    if not by_band:
        return Spectrum(np.empty(0), np.empty(0)), None
    shown = next((band for band in by_band if band == band_hz), next(iter(by_band)))
    bins_per_hz = spectra.n_samples / rate_hz
    # The window spreads the mean envelope over the first two bins.
    bins = np.arange(2, min(len(by_band[shown]), max(8, int(top_hz * bins_per_hz))))
    edges = np.arange(0, len(bins), -(-len(bins) // MOST_ENVELOPE_POINTS))
    peaks = np.maximum.reduceat(by_band[shown][bins], edges)
    return Spectrum(bins[edges] / bins_per_hz, 2 * np.sqrt(peaks, dtype=float)), shown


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
