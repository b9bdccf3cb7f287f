"""The course of the speed that makes a signal's lines sharpest.

Frames of the spectrogram are aligned for a first guess. Splines then bend that guess, with ever
longer frames, until the lines are as sharp as they get. Speeds are relative, with a mean of 1.
"""

from functools import lru_cache

import numpy as np
from scipy import fft, optimize

from bearinglab.dsp.speed_traces import Traces

SLICES = 2048
TIME = (np.arange(SLICES) + 0.5) / SLICES
STEADY = np.ones(SLICES)
FRAME_COUNTS = (8, 16, 32, 64, 128)
FRAME_BINS = (24, 400)  # the fewest and the most with which frames are aligned
LOG_STEP, MOST_STEPS = 0.004, 50  # of the shift from one frame to the next
TURNING_COSTS = (0.3, 0.06)  # in standard deviations, per step that the shift changes
SHIFTS = np.arange(-MOST_STEPS, MOST_STEPS + 1)
RAMPS = np.linspace(-1.9, 1.9, 761)
ROWS_KEPT, ITERATIONS = 4, 8
RAMP_KNOTS, MOST_KNOTS = 2, 32
SIMPLER_BONUS = 1.03  # the simpler course wins unless the other is this much sharper
SCANNED_RAMPS, SCANNED_BINS = np.linspace(-0.9, 0.9, 61), 4096  # short records afford a scan
# How much sharper than at a steady speed the lines must be: for a guess, and for the result.
GUESS_GAIN, LEAST_GAIN = 1.1, 1.3
LEAST_SPREAD = 0.004  # a standard deviation; a bearing's slip alone moves its lines nearly as much


def find_speed(traces: Traces) -> np.ndarray | None:
    """The course of the speed over `TIME`, or None if the lines show no change.

    Examples
    --------
    >>> time = np.arange(20000) / 20000
    >>> angle = 2 * np.pi * (80 * time + 20 * time**2)
    >>> noise = np.random.default_rng(0).standard_normal((1, 20000))
    >>> speed = find_speed(Traces.of(noise + np.sin(angle) + np.sin(3 * angle), 2000))
    >>> speed[[0, -1]].round(1).tolist()
    [0.8, 1.2]
    """
    counts = _frame_counts(traces)
    n_frames = counts[0]

    def sharpness(speed: np.ndarray) -> float:
        return traces.sharpness(speed, n_frames)

    likenesses = [_likeness(traces, count) for count in counts]
    ramp = max(map(_best_ramp, likenesses), key=sharpness)
    paths = [_best_course(each, cost) for each in likenesses for cost in TURNING_COSTS]
    course = max(paths, key=sharpness)
    if max(sharpness(ramp), sharpness(course)) < GUESS_GAIN * sharpness(STEADY):
        return None
    if traces.n_bins <= SCANNED_BINS:
        few = traces.best(ROWS_KEPT, ramp, n_frames)
        ramps = [ramp, *(1 + SCANNED_RAMPS[:, None] * (TIME - 0.5))]
        ramp = max(ramps, key=lambda speed: few.sharpness(speed, n_frames // 2))
    speed = _sharper(
        traces,
        _refined(traces, ramp, n_frames, RAMP_KNOTS),
        _refined(traces, course, n_frames, min(n_frames, MOST_KNOTS)),
    )
    is_clear = traces.gain(speed, over=STEADY) > LEAST_GAIN
    return speed if is_clear and speed.std() > LEAST_SPREAD else None


def sharpen_speed(traces: Traces, measured: np.ndarray) -> np.ndarray:
    """A speed that was `measured` over `TIME`, mended where it is noisy, coarse or late."""
    n_frames = _frame_counts(traces)[0]
    knots = min(n_frames, MOST_KNOTS)
    smooth = [_smoothed(measured, each) for each in (RAMP_KNOTS, knots)]
    start = max([measured, *smooth], key=lambda speed: traces.sharpness(speed, 2))
    mended = _refined(traces, start, n_frames, knots)
    return _sharper(traces, _sharper(traces, measured, start), mended)


def _frame_counts(traces: Traces) -> list[int]:
    counts = [n for n in FRAME_COUNTS if traces.n_bins / n >= FRAME_BINS[0]] or [FRAME_COUNTS[0]]
    return [n for n in counts if traces.n_bins / n <= FRAME_BINS[1]] or counts[-1:]


def _sharper(traces: Traces, simple: np.ndarray, other: np.ndarray) -> np.ndarray:
    return other if traces.gain(other, over=simple) > SIMPLER_BONUS else simple


def _refined(traces: Traces, speed: np.ndarray, n_frames: int, knots: int) -> np.ndarray:
    """`speed`, bent until the lines are sharp over the whole recording."""
    traces = traces.best(ROWS_KEPT, speed, n_frames)
    while n_frames:
        speed = _bent(traces, speed, n_frames, knots)
        n_frames //= 2
    return speed


def _bent(traces: Traces, speed: np.ndarray, n_frames: int, knots: int) -> np.ndarray:
    # One unit moves a middling line by about a bin.
    shapes = _splines(knots) * 4 * n_frames / traces.n_bins

    def blur(weights: np.ndarray) -> tuple[float, np.ndarray]:
        sharpness, slope = traces.sharpness_and_slope(speed + shapes @ weights, n_frames)
        return -sharpness, -slope @ shapes

    limits = {"maxiter": ITERATIONS, "maxfun": 2 * ITERATIONS, "ftol": 1e-3}
    start = np.zeros(shapes.shape[1])
    best = optimize.minimize(blur, start, jac=True, method="L-BFGS-B", options=limits)
    bent = np.maximum(speed + shapes @ best.x, 0)
    return np.asarray(bent / bent.mean())


def _smoothed(speed: np.ndarray, knots: int) -> np.ndarray:
    """The spline that is nearest to `speed`."""
    shapes = _splines(knots)
    smooth = np.maximum(shapes @ np.linalg.solve(shapes.T @ shapes, speed @ shapes), 0)
    return np.asarray(smooth / smooth.mean())


@lru_cache(8)
def _splines(knots: int) -> np.ndarray:
    """Cubic B-splines (SLICES, knots + 3)."""
    distance = np.abs(TIME[:, None] * knots - np.arange(-1, knots + 2))
    return np.asarray(np.maximum(2 - distance, 0) ** 3 - 4 * np.maximum(1 - distance, 0) ** 3) / 6


def _best_ramp(likeness: np.ndarray) -> np.ndarray:
    """The straight ramp along which each frame is most like the next."""
    starts, frame = _pairs(likeness)
    ramps = RAMPS[:, None]
    shifts = np.log1p(ramps * frame / (1 + ramps * (starts - 0.5))).T / LOG_STEP
    scores = [np.interp(at, SHIFTS, row, 0, 0) for at, row in zip(shifts, likeness, strict=True)]
    return np.asarray(1 + RAMPS[np.sum(scores, axis=0).argmax()] * (TIME - 0.5))


def _best_course(likeness: np.ndarray, turning_cost: float) -> np.ndarray:
    """The same for a course of any shape."""
    starts, frame = _pairs(likeness)
    rates = _best_path(likeness, turning_cost) * LOG_STEP / frame
    speed = np.exp(np.cumsum(np.interp(TIME, starts + frame / 2, rates)) / SLICES)
    return _smoothed(speed, min(round(1 / frame), MOST_KNOTS))


def _pairs(likeness: np.ndarray) -> tuple[np.ndarray, float]:
    """The middle of the earlier frame of each pair, and a frame's length, as shares of the time."""
    frame = 2 / (len(likeness) + 3)
    return (np.arange(len(likeness)) + 1) * frame / 2, frame


def _likeness(traces: Traces, n_frames: int) -> np.ndarray:
    """(n_pairs, n_shifts): how well a frame matches the next, on a logarithmic frequency axis."""
    height = np.abs(traces.spectrogram(STEADY, n_frames))
    height = np.maximum(height - 1, 0)
    bins = np.exp(np.arange(np.log(4), np.log(height.shape[2] - 1), LOG_STEP), dtype=np.float32)
    below = np.minimum(bins.astype(int), height.shape[2] - 2)
    share = (bins - below).astype(np.float32)
    stretched = height.take(below, axis=2) * (1 - share) + height.take(below + 1, axis=2) * share
    stretched = (stretched - stretched.mean(axis=2, keepdims=True)) * np.sqrt(bins)
    size = fft.next_fast_len(len(bins) + MOST_STEPS, real=True)
    spectra = fft.rfft(stretched, size)
    # Frames that overlap share their noise, so each is set against the next but one.
    products = fft.irfft((spectra[:, 2:] * spectra[:, :-2].conj()).sum(axis=0), size)
    likeness = products[:, SHIFTS]
    likeness -= likeness.mean(axis=1, keepdims=True)
    return np.asarray(likeness / (likeness.std() + 1e-20))


def _best_path(likeness: np.ndarray, turning_cost: float) -> np.ndarray:
    """The shifts that gather the most likeness with the least turning (Viterbi)."""
    steps = np.arange(likeness.shape[1])
    costs = turning_cost * np.abs(steps[:, None] - steps)
    total, origins = likeness[0], []
    for row in likeness[1:]:
        arriving = total - costs
        origins.append(arriving.argmax(axis=1))
        total = row + arriving[steps, origins[-1]]
    path = [total.argmax()]
    for origin in reversed(origins):
        path.append(origin[path[-1]])
    return np.array(path[::-1]) - MOST_STEPS
