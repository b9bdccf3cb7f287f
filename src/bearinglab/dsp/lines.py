"""Finding families of lines in spectra that are already divided by their noise floor.

Frequencies are in bins throughout. `turn` is the shaft frequency.
"""

from dataclasses import dataclass

import numpy as np

from bearinglab.domain.bearing import FAULTS, FaultOrders
from bearinglab.domain.errors import BearingLabError

HARMONICS = np.arange(1, 6)
MIN_TURNS = 8
SLIP = 0.02  # how far a fault's frequency may lie from its kinematic value
SPEED_ERROR = 0.03  # how far the true shaft speed may lie from the stated one
SHAFT_HARMONICS = np.arange(1, 25)


@dataclass(frozen=True)
class Comb:
    """The best-fitting harmonic series in each band of each window."""

    fundamental: np.ndarray  # (n_windows, n_bands)
    ratios: np.ndarray  # (n_windows, n_bands, n_harmonics)

    @property
    def strength(self) -> np.ndarray:
        return np.asarray(np.log1p(self.ratios).mean(axis=-1))


def highest_bin(orders: FaultOrders, turn: float) -> int:
    """How many bins hold every harmonic and sideband that is looked at."""
    top = HARMONICS[-1] * max(orders.impacts(fault) for fault in FAULTS) * (1 + SLIP) + 1
    return int(max(top, SHAFT_HARMONICS[-1]) * turn * (1 + SPEED_ERROR)) + 4


def at(ratio: np.ndarray, bins: np.ndarray) -> np.ndarray:
    """`ratio` (n_windows, n_bands, n_bins) at `bins` (n_windows or 1, n_bands or 1, ...)."""
    index = np.clip(np.rint(bins), 0, ratio.shape[-1] - 1).astype(int)
    flat = np.take_along_axis(ratio, index.reshape(*index.shape[:2], -1), axis=-1)
    return flat.reshape(*ratio.shape[:2], *index.shape[2:])


def search_grid(top_bin: float, tolerance: float) -> np.ndarray:
    """Factors within the tolerance, close enough that the top harmonic skips no bin."""
    steps = int(np.ceil(top_bin * tolerance / 0.7))
    return 1 + np.linspace(-tolerance, tolerance, 2 * steps + 1)


def best_comb(ratio: np.ndarray, expected: float, tolerance: float = SLIP) -> Comb:
    """Slip moves all harmonics by one factor, so they are searched together, not one by one."""
    candidates = expected * search_grid(expected * HARMONICS[-1], tolerance)
    found = at(ratio, np.outer(candidates, HARMONICS)[None, None])
    best = np.log1p(found).sum(axis=-1).argmax(axis=-1)
    ratios = np.take_along_axis(found, best[..., None, None], axis=2)[:, :, 0]
    return Comb(candidates[best], ratios)


def true_turn(ratios: list[np.ndarray], turn: float) -> float:
    """The shaft frequency that the lines in these spectra show, else `turn`."""
    candidates = turn * search_grid(3 * turn * SHAFT_HARMONICS[-1], SPEED_ERROR)
    bins = candidates[:, None] * SHAFT_HARMONICS
    heights = [np.interp(bins, np.arange(len(each)), each, right=0) for each in ratios]
    # Noise rarely reaches four times its median, so it adds next to nothing.
    evidence = np.log(np.maximum(np.array(heights) / 4, 1)).sum(axis=0)
    # Lines at 3.05 or 7.2 times the speed would pass for every third or seventh harmonic of a
    # slightly faster shaft. A true shaft comb still stands without any one such family.
    families = SHAFT_HARMONICS[2:]
    score = np.min([evidence[:, SHAFT_HARMONICS % n != 0].sum(axis=1) for n in families], axis=0)
    score -= 30 * np.abs(candidates / turn - 1)  # a tie goes to the stated speed
    return float(candidates[score.argmax()]) if score.max() > 2.5 else turn


def not_a_fault(ratio: np.ndarray, turn: float, hertz: float, width: float) -> np.ndarray:
    """Which bins (n_windows, 1, n_bins) lie within `width` of a shaft harmonic or a mains line.

    `hertz` is the number of bins in 1 Hz.
    """
    bins = np.arange(ratio.shape[-1])

    def near_multiple(spacing: float) -> np.ndarray:
        return np.asarray(np.abs(bins - np.rint(bins / spacing) * spacing) <= width + 0.001 * bins)

    masked = np.tile(near_multiple(turn), (len(ratio), 1, 1))
    for mains in (50 * hertz, 60 * hertz):
        # Magnetic forces act at twice the mains frequency; odd multiples count only if seen.
        hums = at(ratio[:, :1], np.array([[[mains]]])) > 10
        masked |= near_multiple(2 * mains) | (near_multiple(mains) & hums)
    return masked


def require_resolvable(
    n_samples: int, rate_hz: float, shaft_rpm: float, orders: FaultOrders
) -> None:
    seconds, needed_s = n_samples / rate_hz, MIN_TURNS * 60 / shaft_rpm
    if seconds < needed_s:
        raise BearingLabError(
            f"{seconds:.3g} s at {shaft_rpm:g} rpm is too short to tell fault lines apart; "
            f"that takes {MIN_TURNS} shaft turns, or {needed_s:.3g} s. "
            "Check the speed (rpm, not Hz), or use a longer recording or window."
        )
    impacts_hz = max(orders.impacts(fault) for fault in FAULTS) * shaft_rpm / 60
    if rate_hz < 6 * impacts_hz:
        raise BearingLabError(
            f"A rate of {rate_hz:g} Hz is too low for impacts at {impacts_hz:.0f} Hz. "
            f"Check the rate and the speed, or sample at {6 * impacts_hz:.0f} Hz or more."
        )
