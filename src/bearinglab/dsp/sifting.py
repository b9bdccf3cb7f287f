"""Empirical mode decomposition (Huang et al., 1998) with a fixed number of siftings.

Maxima and minima alternate, so one list of knots holds both envelopes: knot k's neighbours on
its own envelope are k - 2 and k + 2. The envelopes' mean is a single cubic from each knot to the
next, so every sample costs one evaluation, not two.

The kernels share a file because Numba's cache does not notice edits to a callee in another.
"""

import numpy as np
from numba import njit

from bearinglab.domain.errors import BearingLabError
from bearinglab.support.settings import Count, check

MIN_EXTREMA = 3
END_KNOTS = 4  # added at each end, two for each envelope
FLAT = 1e-13  # a step below this fraction of the signal's peak is rounding, not a slope

_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"contract"}}
# Steps are called only from compiled code, and leaving out their wrappers shortens compilation.
_step = njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)


def decompose(signal: np.ndarray, *, max_imfs: int, siftings: int = 10) -> np.ndarray:
    """Rows (n_imfs + 1, n_samples) that sum to `signal`: IMFs, fastest first, then the residue.

    There are fewer than `max_imfs` IMFs if the residue runs out of extrema.
    """
    check("max_imfs", max_imfs, Count)
    check("siftings", siftings, Count)
    residue = np.array(signal, dtype=np.float64)
    if residue.ndim != 1 or not np.isfinite(residue).all():
        raise BearingLabError("Sifting needs one row of finite samples. Check the signal.")
    n = len(residue)
    flat = FLAT * np.abs(residue).max(initial=0)
    marks = np.empty((2, n), dtype=np.uint8)
    table = np.empty((10, n + 2 * END_KNOTS))
    rows = np.empty((min(max_imfs, n) + 1, n))
    found = 0
    for imf in rows[:-1]:
        imf[:] = residue
        if not _sift(imf, int(siftings), flat, marks, table):
            break
        residue -= imf
        found += 1
    rows[found] = residue
    return rows[: found + 1]


@njit(cache=True, **_OPTIONS)
def _sift(x: np.ndarray, siftings: int, flat: float, marks: np.ndarray, table: np.ndarray) -> int:
    """Sift `x` in place; returns how many siftings its extrema allowed. The rest is scratch."""
    rising, is_knot = marks[0], marks[1]
    time, value, width, slope = table[0], table[1], table[2], table[3]
    ratio, bend, cubics = table[4], table[5], table[6:]
    for done in range(siftings):
        if _mark_rises(x, flat, rising):
            _split_plateaus(x, flat, rising)
        n_extrema = _find_extrema(x, rising, is_knot, time[END_KNOTS:], value[END_KNOTS:])
        if n_extrema < MIN_EXTREMA:
            return done
        n_knots = n_extrema + 2 * END_KNOTS
        for side in range(-1, 2, 2):
            _mirror_end(x, side, n_extrema, time, value, is_knot)
        _chords(n_knots, time, value, width, slope)
        _solve_bends(n_knots, width, slope, ratio, bend)
        _mean_cubics(n_knots, time, value, width, slope, bend, cubics)
        _subtract_cubics(x, is_knot, time, cubics)
    return siftings


@_step
def _mark_rises(x: np.ndarray, flat: float, rising: np.ndarray) -> bool:
    """Mark the steps from sample i to i + 1 that rise; returns whether any step is flat."""
    any_flat = False
    for i in range(len(x) - 1):
        step = x[i + 1] - x[i]
        rising[i] = step > 0
        any_flat |= abs(step) <= flat
    return any_flat


@_step
def _split_plateaus(x: np.ndarray, flat: float, rising: np.ndarray) -> None:
    """Each half of a plateau continues the slope beside it, so a flat top peaks at its middle."""
    n_steps = len(x) - 1
    start = 0
    for stop in range(n_steps + 1):
        if stop == n_steps or abs(x[stop + 1] - x[stop]) > flat:
            for i in range(start, stop):
                follows_left = stop == n_steps or (start > 0 and 2 * i + 1 < start + stop)
                rising[i] = rising[max(start - 1, 0) if follows_left else stop]
            start = stop + 1


@_step
def _find_extrema(
    x: np.ndarray, rising: np.ndarray, is_knot: np.ndarray, time: np.ndarray, value: np.ndarray
) -> int:
    """Mark and list the samples where the direction changes; returns their number."""
    for i in range(len(x) - 2):
        is_knot[i + 1] = rising[i] ^ rising[i + 1]
    # Always write, and advance only at an extremum: a branch here could not be predicted.
    count = np.uint64(0)
    for i in range(1, len(x) - 1):
        time[count] = i
        count += is_knot[i]
    for k in range(count):
        value[k] = x[np.uint32(time[k])]
    return np.int64(count)  # type: ignore[return-value]


@_step
def _mirror_end(
    x: np.ndarray,
    side: int,
    n_extrema: int,
    time: np.ndarray,
    value: np.ndarray,
    is_knot: np.ndarray,
) -> None:
    """Add knots past the left (`side` -1) or right (+1) end, after Rilling et al. (2003).

    The mirror stands at the outermost extremum. If the envelopes would then miss the end sample,
    that sample becomes a knot and the mirror stands there.
    """
    end = 0 if side < 0 else len(x) - 1
    outer = END_KNOTS if side < 0 else END_KNOTS + n_extrema - 1
    last = outer + side * END_KNOTS
    inner = outer - side
    encloses = (x[end] > value[inner]) == (value[outer] > value[inner])
    reaches = side * (2 * time[outer] - time[outer - side * (END_KNOTS - 1)] - end) >= 0
    mirror = outer
    if not (n_extrema > END_KNOTS and encloses and reaches):
        mirror += side
        time[mirror], value[mirror] = end, x[end]
    is_knot[end] = 0
    for k in range(mirror + side, last + side, side):
        time[k] = 2 * time[mirror] - time[2 * mirror - k]
        value[k] = value[2 * mirror - k]
        if 0 < time[k] < len(x) - 1:
            is_knot[int(time[k])] = 1


@_step
def _chords(
    n_knots: int, time: np.ndarray, value: np.ndarray, width: np.ndarray, slope: np.ndarray
) -> None:
    """The straight line from each knot to the next on the same envelope."""
    for k in range(n_knots - 2):
        width[k] = time[k + 2] - time[k]
        slope[k] = (value[k + 2] - value[k]) / width[k]


@_step
def _solve_bends(
    n_knots: int, width: np.ndarray, slope: np.ndarray, ratio: np.ndarray, bend: np.ndarray
) -> None:
    """A sixth of the natural splines' second derivative at each knot, by Thomas's algorithm.

    The two envelopes take turns, so one's division runs while the other waits for its own.
    """
    own_ratio = other_ratio = own = other = 0.0
    for k in range(n_knots - 4):
        before, after = width[k], width[k + 2]
        scale = 1 / (2 * (before + after) - before * own_ratio)
        own_ratio, other_ratio = other_ratio, after * scale
        own, other = other, (slope[k + 2] - slope[k] - before * own) * scale
        ratio[k + 2], bend[k + 2] = other_ratio, other
    own = other = bend[0] = bend[1] = bend[n_knots - 2] = bend[n_knots - 1] = 0.0
    for back in range(n_knots - 4):
        at = np.uint64(n_knots - 3 - back)
        own, other = other, bend[at] - ratio[at] * own
        bend[at] = other


@_step
def _mean_cubics(
    n_knots: int,
    time: np.ndarray,
    value: np.ndarray,
    width: np.ndarray,
    slope: np.ndarray,
    bend: np.ndarray,
    cubics: np.ndarray,
) -> None:
    """Column k: the envelopes' mean from knot k to k + 1, in powers of the time since knot k."""
    for k in range(n_knots - 3):
        a1, a2, a3 = _piece(width[k], slope[k], bend[k], bend[k + 2])
        b1, b2, b3 = _piece(width[k + 1], slope[k + 1], bend[k + 1], bend[k + 3])
        lead = time[k + 1] - time[k]  # piece a began this much earlier than piece b
        cubics[0, k + 1] = (value[k + 1] + value[k] + lead * (a1 + lead * (a2 + lead * a3))) / 2
        cubics[1, k + 1] = (b1 + a1 + lead * (2 * a2 + 3 * lead * a3)) / 2
        cubics[2, k + 1] = (b2 + a2 + 3 * lead * a3) / 2
        cubics[3, k + 1] = (b3 + a3) / 2


@_step
def _piece(width: float, slope: float, bend: float, next_bend: float) -> tuple[float, float, float]:
    """The linear, square and cubic coefficients of one piece of a spline."""
    return slope - width * (2 * bend + next_bend), 3 * bend, (next_bend - bend) / width


@_step
def _subtract_cubics(
    x: np.ndarray, is_knot: np.ndarray, time: np.ndarray, cubics: np.ndarray
) -> None:
    first = 1
    while time[first + 1] <= 0:
        first += 1
    k = np.uint64(first)  # unsigned, which spares the check for a negative index
    for i in range(len(x)):
        k += is_knot[i]
        t = i - time[k]
        x[i] -= cubics[0, k] + t * (cubics[1, k] + t * (cubics[2, k] + t * cubics[3, k]))
