"""One channel of a recording as the few numbers that are followed over time."""

from collections.abc import Iterator
from functools import lru_cache
from math import ceil, log
from zlib import crc32

import numpy as np
from scipy import fft

from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Recording
from bearinglab.dsp.spikes import without_spikes

SNAPSHOT_VERSION = 1

# Fixed in Hz, so that a change of sampling rate leaves the bands where they were.
BAND_EDGES_HZ = (10, 40, 160, 640, 1280, 2560, 5120, 10240, 20480, 40960)
BANDS = len(BAND_EDGES_HZ) - 1
BANDS_MEASURED = 5  # the highest ones that the recording holds

RMS, KURTOSIS, RPM, LOAD, SECONDS, TONE_HZ, TALLEST_TONE, SPECTRUM_RANGE = range(8)
"""Single columns. `LOAD` codes the stated load. `TONE_HZ` is the tallest low tone, which moves with
the speed. The last two, in dB, are low for white noise."""
FLOOR = slice(SPECTRUM_RANGE + 1, SPECTRUM_RANGE + 1 + BANDS)
"""Per band, in dB: the median envelope, without tones."""
IMPACTS = slice(FLOOR.stop, FLOOR.stop + BANDS)
"""Per band, in dB: the envelope's peaks over that median."""
LINE_DEPTH, LINE_HEIGHT, LINE_HZ = (
    slice(start, start + 2 * BANDS)
    for start in range(IMPACTS.stop, IMPACTS.stop + 6 * BANDS, 2 * BANDS)
)
"""Each band's clearest fast envelope line, then each band's clearest slow one: in dB over the mean
envelope, in dB over the noise beside it, and in Hz."""
SNAPSHOT_SIZE = LINE_HZ.stop

FEWEST_SAMPLES = 256
LONGEST_SEGMENT, MOST_SEGMENTS = 2**15, 8
BLOCK = 32  # bins that share one estimate of the noise
TONE_LIMIT = 4.0  # times the median amplitude beside it; noise passes that in 1 bin of 65,000
CLEAR_TONE, SLOWEST_TONE_BIN = 8.0, 8  # for a tone to tell the speed
COMB_STRETCH_HZ, COMB_STRETCHES = 200, 5  # spares combs with teeth up to about 330 Hz apart
LOWEST_COMB_HZ = 1280  # lower combs are mostly the shaft's
TAPERED_SHARE = 1 / 32  # of a segment, at each end
IMPACT_QUANTILE = 0.98  # high enough for a train of impacts, too low for a short knock
SHORTEST_TRAIN_S = 0.4  # in a shorter recording, one knock passes for a train of impacts
# Noise peaks at 2.4 times its median. Above that, peaks count up to 3 dB over the calmest third's.
KNOCK_SUSPECTED, UNEVEN_IMPACTS = 3.0, 1.41
# Sound machines swell once or twice a turn; a damaged race is struck three times or more. Slow
# lines are followed apart, so that they hide no fast one.
SLOW_ORDER, SLOW_HZ_WITHOUT_SPEED = 2.3, 62.0
SLOWEST_LINE_BIN = 5  # fewer cycles than this are a swell, not a rhythm
LOAD_STEP = 1.25  # numeric loads within this ratio count as one
TINY = 1e-12


def measure(recording: Recording) -> np.ndarray:
    """Measure a recording of one channel.

    Returns
    -------
    float32 of shape (SNAPSHOT_SIZE,), with NaN for whatever is unknown or outside the spectrum

    Examples
    --------
    >>> seconds = np.arange(12000) / 12000
    >>> noise = np.random.default_rng(0).standard_normal(12000)
    >>> samples = noise * (1 + 0.5 * np.cos(2 * np.pi * 107 * seconds))
    >>> snapshot = measure(Recording(name="pump", samples=samples, rate_hz=12000))
    >>> round(snapshot[LINE_HZ][5])
    107
    """
    if recording.samples.ndim != 1:
        raise BearingLabError(f"{recording.name} has several channels. Choose one with --channel.")
    if len(recording.samples) < FEWEST_SAMPLES:
        raise BearingLabError(
            f"{recording.name}: {len(recording.samples)} samples are too few to follow over time. "
            f"Record {FEWEST_SAMPLES} or more."
        )
    snapshot = np.full(SNAPSHOT_SIZE, np.nan, np.float32)
    snapshot[RPM], snapshot[LOAD] = recording.shaft_rpm or np.nan, _load_code(recording.load)
    snapshot[SECONDS] = recording.seconds
    mended = without_spikes(recording.samples)
    centred = mended - mended.mean()
    if not np.ptp(centred):
        snapshot[RMS] = 0
        return snapshot
    rms = np.sqrt(np.dot(centred, centred) / len(centred))
    samples = (centred / rms).astype(np.float32, copy=False)
    squares = samples * samples
    snapshot[RMS], snapshot[KURTOSIS] = rms, np.dot(squares, squares) / len(squares)
    slow_hz = (
        SLOW_ORDER * recording.shaft_rpm / 60 if recording.shaft_rpm else SLOW_HZ_WITHOUT_SPEED
    )
    _measure_bands(samples, recording.rate_hz, slow_hz, snapshot)
    snapshot[FLOOR] += decibels(rms)
    return snapshot


def decibels(amplitude: np.ndarray | float) -> np.ndarray:
    """20 log10, finite at zero."""
    return np.asarray(20 * np.log10(np.maximum(amplitude, TINY)))


def _measure_bands(
    samples: np.ndarray, rate_hz: float, slow_hz: float, snapshot: np.ndarray
) -> None:
    segments = _segments(samples)
    length = segments.shape[1]
    spectrum = fft.rfft(segments * _taper(length))[:, : length // 2 // BLOCK * BLOCK]
    amplitude = np.abs(spectrum) + TINY
    noise = _block_medians(amplitude)
    limit = _tone_limit(amplitude, noise, length / rate_hz)
    toneless = spectrum * np.minimum(1, limit.repeat(BLOCK, axis=1) / amplitude)
    tallest = int(np.argmax(amplitude[0, : ceil(LOWEST_COMB_HZ * length / rate_hz)]))
    if (
        amplitude[0, tallest] > CLEAR_TONE * noise[0, tallest // BLOCK]
        and tallest > SLOWEST_TONE_BIN
    ):
        snapshot[TONE_HZ] = tallest * rate_hz / length
    quiet, loud = np.sort(noise.mean(axis=0))[[noise.shape[1] // 20, -1 - noise.shape[1] // 50]]
    snapshot[TALLEST_TONE] = decibels(amplitude.max() / loud)
    snapshot[SPECTRUM_RANGE] = decibels(loud / quiet)

    edges = np.minimum(np.multiply(BAND_EDGES_HZ, length / rate_hz), spectrum.shape[1]).astype(int)
    for band in np.flatnonzero(np.diff(edges) >= BLOCK)[-BANDS_MEASURED:]:
        bins = slice(edges[band], edges[band + 1])
        width = bins.stop - bins.start
        # Levels are densities, so that they depend on neither the length nor the rate.
        to_density = 1 / np.sqrt(width * length * rate_hz)
        points = fft.next_fast_len(width, real=True)
        envelope = np.abs(fft.ifft(toneless[:, bins], points, norm="forward"))
        edge = ceil(TAPERED_SHARE * points)
        envelope = envelope[:, edge:-edge]
        ordered = np.sort(envelope, axis=None)
        median, peaks = ordered[len(ordered) // 2], ordered[int(IMPACT_QUANTILE * len(ordered))]
        most = np.inf
        if peaks > KNOCK_SUSPECTED * median and snapshot[SECONDS] >= SHORTEST_TRAIN_S:
            most = UNEVEN_IMPACTS * _least_peaks(envelope)
        snapshot[FLOOR][band] = median * to_density
        snapshot[IMPACTS][band] = min(peaks, most) / (median + TINY)
        lines = _clearest_lines(envelope, points, slow_hz * length / rate_hz)
        for column, (depth, height, cycles) in zip((band, BANDS + band), lines, strict=True):
            snapshot[LINE_DEPTH][column], snapshot[LINE_HEIGHT][column] = depth, height
            snapshot[LINE_HZ][column] = cycles * rate_hz / length
        if peaks > most:  # one knock has no rhythm, though it fills the slowest bins
            snapshot[LINE_HEIGHT][BANDS + band] = 1
    snapshot[FLOOR.start : LINE_HZ.start] = decibels(snapshot[FLOOR.start : LINE_HZ.start])


def _least_peaks(envelope: np.ndarray) -> float:
    """In the calmest third. Damage strikes throughout; a knock on the housing does not."""
    thirds = [np.sort(each) for each in np.array_split(envelope.ravel(), 3)]
    return min(float(each[int(IMPACT_QUANTILE * len(each))]) for each in thirds)


def _tone_limit(amplitude: np.ndarray, noise: np.ndarray, bins_per_hz: float) -> np.ndarray:
    """Per block, the amplitude to which tones are cut.

    They follow speed and load from band to band, and beat in the envelope. Very regular impacts
    make tones too, but so many that most stretches of the spectrum have one; those are spared.
    """
    blocks, size = noise.shape[1], max(1, round(COMB_STRETCH_HZ * bins_per_hz / BLOCK))
    tallest = np.maximum.reduceat(amplitude, np.arange(0, blocks, size) * BLOCK, axis=1)
    stretches = np.arange(tallest.shape[1])
    around = stretches[:, None] + np.arange(COMB_STRETCHES) - COMB_STRETCHES // 2
    is_inside = (around >= 0) & (around < len(stretches))
    beside = tallest[:, around % len(stretches)] * is_inside
    comb = np.sort(beside)[..., COMB_STRETCHES // 2].repeat(size, axis=1)[:, :blocks]
    comb[:, : int(LOWEST_COMB_HZ * bins_per_hz / BLOCK)] = 0
    return np.asarray(np.maximum(TONE_LIMIT * noise, comb))


def _clearest_lines(
    envelope: np.ndarray, points: int, slow_cycles: float
) -> Iterator[tuple[float, float, float]]:
    """The fast one and the slow one: depth, height over the noise, and cycles per segment."""
    mean = envelope.mean() + TINY
    # Padded to twice the length, so that a line between two bins loses under 1 dB.
    amplitude = np.abs(fft.rfft(envelope - mean, 2 * points))
    amplitude = np.sqrt((amplitude**2).mean(axis=0)) if len(amplitude) > 1 else amplitude[0]
    block = min(4 * BLOCK, points // 2)
    amplitude = amplitude[: max(1, points // 2 // block) * block]
    heights = amplitude / (_block_medians(amplitude, block).repeat(block) + TINY)
    first = 2 * SLOWEST_LINE_BIN
    split = max(first, round(2 * (slow_cycles + 1)))  # a line is a bin wide on either side
    clearness = heights * amplitude
    for start, stop in ((split, len(amplitude)), (first, min(split, len(amplitude)))):
        if start < stop:
            place = start + int(np.argmax(clearness[start:stop]))
            yield 2 * amplitude[place] / envelope.shape[1] / mean, heights[place], place / 2
        else:
            yield np.nan, np.nan, np.nan


def _block_medians(values: np.ndarray, block: int = BLOCK) -> np.ndarray:
    return np.sort(values.reshape(*values.shape[:-1], -1, block))[..., block // 2]


def _segments(samples: np.ndarray) -> np.ndarray:
    """Rows spread over the recording, each short enough for the speed to hold."""
    length = fft.prev_fast_len(min(len(samples), LONGEST_SEGMENT), real=True)
    count = min(round(len(samples) / length), MOST_SEGMENTS)
    step = (len(samples) - length) // max(count - 1, 1)
    return np.stack([samples[row * step : row * step + length] for row in range(count)])


@lru_cache(maxsize=8)
def _taper(length: int) -> np.ndarray:
    from_end = np.minimum(np.arange(length), np.arange(length)[::-1]) / (TAPERED_SHARE * length)
    return np.asarray(np.sin(np.pi / 2 * np.minimum(from_end, 1)) ** 2, np.float32)


def _load_code(load: str | None) -> float:
    """Equal for equal names and for close numbers, and exact as a float32."""
    if load is None:
        return np.nan
    try:
        return round(log(float(load), LOAD_STEP))
    except ValueError, OverflowError:  # a name, or no load at all
        return crc32(load.strip().casefold().encode(errors="replace")) % 2**24
