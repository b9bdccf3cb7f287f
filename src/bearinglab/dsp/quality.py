"""Signs that a recording does not show a running machine faithfully."""

import numpy as np

from bearinglab.dsp.scaling import standardise

DEAD = "is constant: the channel is dead"
BLOCK = 2**20


def quality_flags(samples: np.ndarray, *, rate_hz: float) -> tuple[str, ...]:
    """Phrases that follow the recording's name. Long signals are read in blocks, to save memory."""
    low, high = float(samples.min()), float(samples.max())
    if low == high:
        return (DEAD,)
    if len(np.unique(samples[:: len(samples) // 2000 + 1])) <= 8 and len(samples) > 100:
        return ("takes only a few values: the machine may be at rest, or the gain too low",)
    found = (_clipping(samples, low, high), _dropout(samples, rate_hz), _rest(samples, rate_hz))
    return tuple(flag for flag in found if flag)


def _clipping(samples: np.ndarray, low: float, high: float) -> str | None:
    """Samples pile up at a limit, where an unclipped signal thins out."""
    step = 0.01 * (high - low)
    counts = np.zeros((2, 2), dtype=int)
    for first in range(0, len(samples), BLOCK):
        block = samples[first : first + BLOCK]
        for side, distance in enumerate((high - block, block - low)):
            near = distance[distance < 3 * step]
            counts[side] += np.count_nonzero(near < step / 4), len(near)
    piled = [at for at, near in counts if at >= 10 and at > near - at]
    return f"is clipped in {sum(piled)} samples" if piled else None


def _dropout(samples: np.ndarray, rate_hz: float) -> str | None:
    frame = max(32, int(0.005 * rate_hz))
    frames = samples[: len(samples) // frame * frame].reshape(-1, frame)
    suspects = np.flatnonzero(frames[:, 0] == frames[:, -1])
    for first in range(0, len(suspects), 1000):
        rows = suspects[first : first + 1000]
        if len(frozen := rows[np.ptp(frames[rows], axis=1) == 0]):
            return f"has a gap: the signal stands still at {frozen[0] * frame / rate_hz:.2f} s"
    return None


def _rest(samples: np.ndarray, rate_hz: float) -> str | None:
    frame = min(len(samples), max(256, int(0.25 * rate_hz)))
    frames = samples[: len(samples) // frame * frame].reshape(-1, frame)
    levels = standardise(frames[:: len(frames) // 200 + 1].astype(float))[1]
    if (quiet := np.mean(levels < 0.05 * np.quantile(levels, 0.9))) > 0.05:
        return f"is nearly silent for {quiet:.0%} of its length: the machine may stop"
    if len(samples) < 8192:
        return None
    # A sensor's own noise has neither tones nor resonances; the top may be filtered away.
    pieces = standardise(samples[:8192].astype(float))[0].reshape(32, 256)
    power = (np.abs(np.fft.rfft(pieces)) ** 2).mean(axis=0)[1:100]
    if power.max() < 2 * np.median(power) and np.mean(pieces**4) < 3.3:
        return "looks like plain noise: the machine may be at rest"
    return None
