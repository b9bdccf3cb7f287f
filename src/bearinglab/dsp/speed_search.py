"""The course of the speed that makes a signal's lines sharpest.

Frames of the spectrogram are aligned for a first guess. Splines then bend that guess, with ever
longer frames, until the lines are as sharp as they get. Speeds are relative, with a mean of 1.
"""

import numpy as np
from scipy import optimize

from bearinglab.dsp.speed_alignment import best_course, best_ramp, frame_likeness
from bearinglab.dsp.speed_shapes import (
    FEW_KNOTS,
    MOST_KNOTS,
    STEADY,
    STRAIGHT,
    TIME,
    smoothed,
    splines,
)
from bearinglab.dsp.speed_traces import Traces

FRAME_COUNTS = (8, 16, 32, 64, 128)
FRAME_BINS = (24, 400)  # the fewest and the most with which frames are aligned
TURNING_COSTS = (0.3, 0.06)  # in standard deviations, per step that the shift changes
ROWS_KEPT, ITERATIONS = 4, 8
WANDER_FRAMES, WANDER_KNOTS = 8, 10
# The simpler course wins unless the other is this much sharper. Many knots also follow the
# phase of resonances that the lines pass through.
SMALL_MARGIN, FREE_MARGIN = 1.03, 1.25
SCANNED_RAMPS, SCANNED_BINS = np.linspace(-0.9, 0.9, 61), 4096  # short records afford a scan
# How much sharper than at a steady speed the lines must be: for a guess, and for the result.
GUESS_GAIN, LEAST_GAIN = 1.1, 1.3
CHANCE_GAIN = 1.5  # about the sharpness that the best of the guesses gains on noise
LEAST_SPREAD = 0.004  # a standard deviation; a bearing's slip alone moves its lines nearly as much


def find_speed(traces: Traces, *, may_wander: bool = True) -> np.ndarray | None:
    """The course of the speed over `TIME`, or None if the lines show no change.

    With `may_wander`, it also looks for changes too small to show from frame to frame.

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

    likenesses = [frame_likeness(traces, count) for count in counts]
    ramp = max(map(best_ramp, likenesses), key=sharpness)
    paths = [best_course(each, cost) for each in likenesses for cost in TURNING_COSTS]
    course = max(paths, key=sharpness)
    if max(sharpness(ramp), sharpness(course)) > GUESS_GAIN * sharpness(STEADY) + CHANCE_GAIN:
        speed = _refined(traces, _scanned(traces, ramp, n_frames), n_frames, STRAIGHT)
        speed = _sharper(traces, speed, _refined(traces, speed, n_frames // 2, FEW_KNOTS))
        bent = _refined(traces, course, n_frames, min(n_frames, MOST_KNOTS))
        speed = _sharper(traces, speed, bent, FREE_MARGIN)
    elif may_wander:
        speed = _refined(traces, STEADY, WANDER_FRAMES, WANDER_KNOTS)
    else:
        return None
    is_clear = traces.gain(speed, over=STEADY) > LEAST_GAIN
    return speed if is_clear and speed.std() > LEAST_SPREAD else None


def sharpen_speed(traces: Traces, measured: np.ndarray) -> np.ndarray:
    """A speed that was `measured` over `TIME`, mended where it is noisy, coarse or late."""
    n_frames = _frame_counts(traces)[0]
    knots = min(n_frames, MOST_KNOTS)
    smooth = [smoothed(measured, each) for each in (STRAIGHT, FEW_KNOTS, knots)]
    start = max([measured, *smooth], key=lambda speed: traces.sharpness(speed, 2))
    mended = _refined(traces, start, n_frames, knots)
    return _sharper(traces, _sharper(traces, measured, start), mended)


def _frame_counts(traces: Traces) -> list[int]:
    counts = [n for n in FRAME_COUNTS if traces.n_bins / n >= FRAME_BINS[0]] or [FRAME_COUNTS[0]]
    return [n for n in counts if traces.n_bins / n <= FRAME_BINS[1]] or counts[-1:]


def _scanned(traces: Traces, ramp: np.ndarray, n_frames: int) -> np.ndarray:
    """`ramp`, or a sharper one. Trying them all finds lines too faint to align."""
    if traces.n_bins > SCANNED_BINS:
        return ramp
    few = traces.best(ROWS_KEPT, ramp, n_frames)
    ramps = [ramp, *(1 + SCANNED_RAMPS[:, None] * (TIME - 0.5))]
    return max(ramps, key=lambda speed: few.sharpness(speed, n_frames // 2))


def _sharper(
    traces: Traces, simple: np.ndarray, other: np.ndarray, margin: float = SMALL_MARGIN
) -> np.ndarray:
    return other if traces.gain(other, over=simple) > margin else simple


def _refined(traces: Traces, speed: np.ndarray, n_frames: int, knots: int) -> np.ndarray:
    """`speed`, bent until the lines are sharp over the whole recording."""
    traces = traces.best(ROWS_KEPT, speed, n_frames)
    while n_frames:
        speed = _bent(traces, speed, n_frames, knots)
        n_frames //= 2
    return speed


def _bent(traces: Traces, speed: np.ndarray, n_frames: int, knots: int) -> np.ndarray:
    # One unit moves a middling line by about a bin.
    shapes = splines(knots) * 4 * n_frames / traces.n_bins

    def blur(weights: np.ndarray) -> tuple[float, np.ndarray]:
        sharpness, slope = traces.sharpness_and_slope(speed + shapes @ weights, n_frames)
        return -sharpness, -slope @ shapes

    limits = {"maxiter": ITERATIONS, "maxfun": 2 * ITERATIONS, "ftol": 1e-3}
    start = np.zeros(shapes.shape[1])
    best = optimize.minimize(blur, start, jac=True, method="L-BFGS-B", options=limits)
    bent = np.maximum(speed + shapes @ best.x, 0)
    return np.asarray(bent / bent.mean())
