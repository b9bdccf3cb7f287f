"""First guesses at a changing speed, from how the lines move between frames of a spectrogram."""

import numpy as np
from scipy import fft

from bearinglab.dsp.speed_shapes import MOST_KNOTS, SLICES, STEADY, TIME, smoothed
from bearinglab.dsp.speed_traces import Traces

LOG_STEP, MOST_STEPS = 0.004, 50  # of the shift from one frame to the next
SHIFTS = np.arange(-MOST_STEPS, MOST_STEPS + 1)
RAMPS = np.linspace(-1.9, 1.9, 761)


def best_ramp(likeness: np.ndarray) -> np.ndarray:
    """The straight ramp along which each frame is most like the next."""
    starts, frame = _pairs(likeness)
    ramps = RAMPS[:, None]
    shifts = np.log1p(ramps * frame / (1 + ramps * (starts - 0.5))).T / LOG_STEP
    scores = [np.interp(at, SHIFTS, row, 0, 0) for at, row in zip(shifts, likeness, strict=True)]
    return np.asarray(1 + RAMPS[np.sum(scores, axis=0).argmax()] * (TIME - 0.5))


def best_course(likeness: np.ndarray, turning_cost: float) -> np.ndarray:
    """The same for a course of any shape."""
    starts, frame = _pairs(likeness)
    rates = _best_path(likeness, turning_cost) * LOG_STEP / frame
    speed = np.exp(np.cumsum(np.interp(TIME, starts + frame / 2, rates)) / SLICES)
    return smoothed(speed, min(round(1 / frame), MOST_KNOTS))


def _pairs(likeness: np.ndarray) -> tuple[np.ndarray, float]:
    """The middle of the earlier frame of each pair, and a frame's length, as shares of the time."""
    frame = 2 / (len(likeness) + 3)
    return (np.arange(len(likeness)) + 1) * frame / 2, frame


def frame_likeness(traces: Traces, n_frames: int) -> np.ndarray:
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
