"""Overall levels of a signal of any length, worked out block by block."""

import math
from collections.abc import Iterator

import numpy as np
from scipy import fft

from bearinglab.domain.levels import Levels
from bearinglab.domain.units import known_unit

BLOCK_SAMPLES = 2**18
ENVELOPE_BAND_HZ = (500.0, 10_000.0)  # above the shaft's harmonics, within a usual sensor's range
TAPER_CYCLES = 5  # of the envelope band's lowest frequency, at each end of a block
VELOCITY_BAND_HZ = (10.0, 1000.0)  # the band for which the zones are stated
EDGE_MARGIN = 0.005  # of an edge's frequency, so that a tone on the edge counts in full
SHORTEST_VELOCITY_S = 0.5  # five cycles of the lowest frequency
SEGMENT_S = 4.0
HOPS_PER_SEGMENT = 3  # at which squared Hann windows add up to a constant
MAIN_LOBE_BINS = 2  # of the Hann window, to either side
STANDARD_GRAVITY = 9.80665
# For each unit: its length in mm, and how often it must be integrated to give a velocity.
MOTION_UNITS = {
    "g": (1000 * STANDARD_GRAVITY, 1),
    "mg": (STANDARD_GRAVITY, 1),
    "m/s2": (1000.0, 1),
    "mm/s2": (1.0, 1),
    "m/s": (1000.0, 0),
    "mm/s": (1.0, 0),
    "in/s": (25.4, 0),
    "m": (1000.0, -1),
    "mm": (1.0, -1),
    "um": (0.001, -1),
    "mil": (0.0254, -1),
}


def measure_levels(signals: np.ndarray, *, rate_hz: float, units: str | None = None) -> Levels:
    """The levels of a signal, however short. Of several channels, each level is the highest.

    Parameters
    ----------
    signals : finite numbers, of shape (n_samples,) or (n_channels, n_samples)
    rate_hz : the sampling rate
    units : of the samples. An acceleration, velocity or displacement also gives `velocity_mm_s`

    Examples
    --------
    >>> sine = np.sin(2 * np.pi * 50 * np.arange(5000) / 5000)
    >>> levels = measure_levels(sine, rate_hz=5000, units="g")
    >>> round(levels.rms, 3), round(levels.kurtosis, 3), round(levels.velocity_mm_s, 2)
    (0.707, 1.5, 22.07)
    """
    signals = np.atleast_2d(signals)
    units = units and (known_unit(units) or units)
    moving = [_Channel(signal, rate_hz) for signal in signals if signal.min() < signal.max()]
    moments = [channel.rms_and_kurtosis() for channel in moving]
    velocity, note = None, None
    if units in MOTION_UNITS and not (note := _why_no_velocity(signals.shape[1], rate_hz)):
        millimetres, integrations = MOTION_UNITS[units]
        velocity = millimetres * max((each.band_rms(integrations) for each in moving), default=0)
    crests = (channel.peak / rms for channel, (rms, _) in zip(moving, moments, strict=True))
    return Levels(
        rms=max((rms for rms, _ in moments), default=0.0),
        peak=max((channel.peak for channel in moving), default=0.0),
        crest=max(crests, default=None),
        kurtosis=max((kurtosis for _, kurtosis in moments), default=None),
        envelope=max((channel.envelope_level() for channel in moving), default=0.0),
        units=units,
        velocity_mm_s=velocity,
        note=note,
    )


def _why_no_velocity(n_samples: int, rate_hz: float) -> str | None:
    low_hz, high_hz = VELOCITY_BAND_HZ
    if round(rate_hz) < 2 * high_hz:
        return f"Velocity up to {high_hz:.0f} Hz needs a rate of {2 * high_hz:.0f} Hz or more."
    if n_samples < int(SHORTEST_VELOCITY_S * rate_hz):
        return f"Velocity down to {low_hz:.0f} Hz needs {SHORTEST_VELOCITY_S} s or more."
    return None


class _Channel:
    """A signal that is not constant. Parts are scaled to its peak, so that no power overflows."""

    def __init__(self, signal: np.ndarray, rate_hz: float) -> None:
        self.signal, self.rate_hz = signal, rate_hz
        self.mean = float(signal.mean(dtype=np.float64))
        self.peak = max(float(signal.max()) - self.mean, self.mean - float(signal.min()))

    def rms_and_kurtosis(self) -> tuple[float, float]:
        second = fourth = 0.0
        for block in self._blocks():
            block *= block
            second += float(block.sum())
            fourth += float(np.einsum("i,i->", block, block))
        n_samples = len(self.signal)
        return self.peak * math.sqrt(second / n_samples), n_samples * fourth / second**2

    def envelope_level(self) -> float:
        count, total, squares = 0, 0.0, 0.0
        for block in self._blocks():
            envelope = _envelope(block.astype(np.float32), self.rate_hz).astype(np.float64)
            count += len(envelope)
            total += float(envelope.sum())
            squares += float(np.einsum("i,i->", envelope, envelope))
        return self.peak * math.sqrt(max(0.0, squares / count - (total / count) ** 2))

    def band_rms(self, integrations: int) -> float:
        """Over `VELOCITY_BAND_HZ`, from overlapping segments that reach both ends."""
        length = min(len(self.signal), fft.next_fast_len(int(SEGMENT_S * self.rate_hz), real=True))
        last = len(self.signal) - length
        starts = np.linspace(0, last, 1 + math.ceil(HOPS_PER_SEGMENT * last / length)).astype(int)
        low_hz, high_hz = VELOCITY_BAND_HZ
        total = 0.0
        for start in starts:
            hertz, power = _reassigned(self._scaled(self.signal[start:][:length]), self.rate_hz)
            inside = (hertz > low_hz * (1 - EDGE_MARGIN)) & (hertz < high_hz * (1 + EDGE_MARGIN))
            total += np.sum(power[inside] / (2 * np.pi * hertz[inside]) ** (2 * integrations))
        return self.peak * math.sqrt(total / len(starts))

    def _blocks(self) -> Iterator[np.ndarray]:
        n_blocks = math.ceil(len(self.signal) / BLOCK_SAMPLES)
        return map(self._scaled, np.array_split(self.signal, n_blocks))

    def _scaled(self, part: np.ndarray) -> np.ndarray:
        scaled = np.subtract(part, self.mean, dtype=np.float64)
        scaled /= self.peak
        return np.asarray(scaled)


def _envelope(block: np.ndarray, rate_hz: float) -> np.ndarray:
    """The Hilbert envelope in `ENVELOPE_BAND_HZ`, without its ends. Changes `block`."""
    low_hz, high_hz = min(ENVELOPE_BAND_HZ[0], rate_hz / 4), ENVELOPE_BAND_HZ[1]
    # Untapered, the step from one end to the other would pass for an impact.
    edge = min(int(TAPER_CYCLES * rate_hz / low_hz), len(block) // 4)
    ramp = np.sin(np.linspace(0, np.pi / 2, edge, dtype=np.float32)) ** 2
    block[:edge] *= ramp
    block[len(block) - edge :] *= ramp[::-1]
    size = fft.next_fast_len(len(block), real=True)
    first, last = math.ceil(low_hz * size / rate_hz), int(high_hz * size / rate_hz)
    band = fft.rfft(block, size, norm="forward")[first : last + 1]
    # Shifted down to zero frequency, the band keeps its envelope and needs fewer samples.
    n_points = fft.next_fast_len(max(1, len(band)), real=True)
    envelope = 2 * np.abs(fft.ifft(band, n_points, norm="forward"))
    step = size / n_points
    return np.asarray(envelope[int(edge / step) : math.ceil((len(block) - edge) / step)])


def _reassigned(segment: np.ndarray, rate_hz: float) -> tuple[np.ndarray, np.ndarray]:
    """For each bin of a Hann spectrum: the frequency that its power comes from, and that power.

    All the bins of a tone point to the tone's own frequency. So it is integrated exactly, and is
    wholly inside the band or outside it, wherever it lies between bins.
    """
    bins_per_hz = len(segment) / rate_hz
    n_bins = int(VELOCITY_BAND_HZ[1] * (1 + EDGE_MARGIN) * bins_per_hz) + 2 * MAIN_LOBE_BINS
    plain = fft.rfft(segment, norm="forward")[:n_bins]
    # The Hann window and its derivative each mix a bin with its two neighbours.
    below, above = plain[:-2], plain[2:]
    windowed = plain[1:-1] / 2 - (below + above) / 4
    power = np.abs(windowed) ** 2
    pull = ((below - above) * windowed.conj()).real / 4
    shift = np.divide(pull, power, out=np.zeros_like(power), where=power > 0)
    bins = np.arange(1, len(plain) - 1) + shift.clip(-MAIN_LOBE_BINS, MAIN_LOBE_BINS)
    hann_mean_square = 3 / 8
    return bins / bins_per_hz, 2 * power / hann_mean_square
