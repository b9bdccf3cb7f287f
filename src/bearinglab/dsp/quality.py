"""Signs that a recording does not show a running machine faithfully."""

import numpy as np

from bearinglab.dsp.scaling import standardise
from bearinglab.dsp.spikes import find_spikes

AT_REST = "looks like plain noise: the machine may be at rest"
FEW_VALUES = "takes only a few values: the machine may be at rest, or the gain too low"
DEAD = "is constant: the channel is dead"
BLOCK = 2**20


def quality_flags(samples: np.ndarray, *, rate_hz: float) -> tuple[str, ...]:
    """Phrases that follow the recording's name. Long signals are read in blocks, to save memory."""
    low, high = float(samples.min()), float(samples.max())
    if low == high:
        return (DEAD,)
    if len(samples) <= 100:
        return ()
    levels = np.unique(np.append(samples[:1000], samples[:: len(samples) // 1000 + 1]))
    if len(levels) <= 8:
        return (FEW_VALUES,)
    clipping = _clipping(samples, low, high, step=float(np.diff(levels).min()))
    found = (
        clipping,
        _spikes(samples, rate_hz),
        _dropout(samples, rate_hz),
        _rest(samples, rate_hz),
    )
    return tuple(flag for flag in found if flag)


def _clipping(samples: np.ndarray, low: float, high: float, *, step: float) -> str | None:
    """Samples pile up at a limit, where an unclipped signal thins out.

    `step` is no less than the converter's resolution.
    """
    span = high - low
    # Distances from a limit: on it, a level inside it, very near it, and near it.
    reaches = (0, 1.5 * step, max(0.0025 * span, step / 2), max(0.03 * span, 2.5 * step))
    counts = np.zeros((2, len(reaches)), dtype=int)
    for first in range(0, len(samples), BLOCK):
        block = samples[first : first + BLOCK]
        for side, distance in enumerate((high - block, block - low)):
            distance = distance[distance <= reaches[-1]]
            counts[side] += [np.count_nonzero(distance <= reach) for reach in reaches]
    on, next_to, very_near, near = counts.T
    abrupt = 2 * on > very_near  # a pure tone also lingers at its peaks, but gradually
    cut_off = abrupt & (on >= 4) & (on > 4 * (next_to - on)) & (step < span / 200)
    rounded_off = (very_near >= 10) & (2 * very_near > near)  # by a filter or an amplifier
    # A few peaks suffice if they stop at the same fine value on both sides of zero.
    full_scale = any(abrupt & (on >= 2)) and step < span / 2000 and abs(high + low) < span / 5000
    clipped = np.where(cut_off | full_scale, on, very_near * rounded_off).sum()
    return f"is clipped in {clipped} samples" if clipped else None


def _spikes(samples: np.ndarray, rate_hz: float) -> str | None:
    if not len(spikes := find_spikes(samples)):
        return None
    first = f"at {spikes[0] / rate_hz:.3f} s"
    return (
        f"has a spike {first}" if len(spikes) == 1 else f"has {len(spikes)} spikes, first {first}"
    )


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
    if power.max() < 2 * np.median(power) and np.mean(np.square(pieces * pieces)) < 3.3:
        return AT_REST
    return None
