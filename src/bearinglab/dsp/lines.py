"""Fault lines for the envelope features, in spectra that are divided by their noise floor.

Frequencies are in bins throughout. `shaft_bin` is the shaft frequency.
"""

from dataclasses import dataclass

import numpy as np

from bearinglab.domain.bearing import FAULTS, FaultOrders
from bearinglab.domain.errors import BearingLabError

# Stored models were fitted on features made with these values, so they must not change.
HARMONICS = np.arange(1, 6)
MIN_TURNS = 8
SLIP = 0.02  # how far a fault's frequency may lie from its kinematic value
SPEED_ERROR = 0.03  # how far the true shaft speed may lie from the stated one
TOP_SHAFT_HARMONIC = 24
MAINS_HZ = (50, 60)
HUM_RATIO = 10  # over the floor: from this height on, a mains line counts as seen
LINE_SPREAD = 0.001  # a line widens by this share of its frequency, as the speed wavers
GRID_STEP_BINS = 0.7  # under one bin, so that rounding skips none
MIN_SAMPLES_PER_IMPACT = 6


@dataclass(frozen=True)
class Comb:
    """The best-fitting harmonic series in each band of each window."""

    fundamental: np.ndarray  # (n_windows, n_bands)
    ratios: np.ndarray  # (n_windows, n_bands, n_harmonics)

    @property
    def strength(self) -> np.ndarray:
        return np.asarray(np.log1p(self.ratios).mean(axis=-1))


def highest_bin(orders: FaultOrders, shaft_bin: float) -> int:
    """How many bins hold every harmonic and sideband that is looked at."""
    top = HARMONICS[-1] * max(orders.impacts(fault) for fault in FAULTS) * (1 + SLIP) + 1
    return int(max(top, TOP_SHAFT_HARMONIC) * shaft_bin * (1 + SPEED_ERROR)) + 4


def at(ratio: np.ndarray, bins: np.ndarray) -> np.ndarray:
    """`ratio` (n_windows, n_bands, n_bins) at `bins` (n_windows or 1, n_bands or 1, ...)."""
    index = np.clip(np.rint(bins), 0, ratio.shape[-1] - 1).astype(int)
    flat = np.take_along_axis(ratio, index.reshape(*index.shape[:2], -1), axis=-1)
    return flat.reshape(*ratio.shape[:2], *index.shape[2:])


def search_grid(top_bin: float, tolerance: float) -> np.ndarray:
    """Factors within the tolerance, close enough that the top harmonic skips no bin."""
    steps = int(np.ceil(top_bin * tolerance / GRID_STEP_BINS))
    return 1 + np.linspace(-tolerance, tolerance, 2 * steps + 1)


def best_comb(ratio: np.ndarray, expected: float, tolerance: float = SLIP) -> Comb:
    """Slip moves all harmonics by one factor, so they are searched together, not one by one."""
    candidates = expected * search_grid(expected * HARMONICS[-1], tolerance)
    found = at(ratio, np.outer(candidates, HARMONICS)[None, None])
    best = np.log1p(found).sum(axis=-1).argmax(axis=-1)
    ratios = np.take_along_axis(found, best[..., None, None], axis=2)[:, :, 0]
    return Comb(candidates[best], ratios)


def shaft_and_mains_mask(
    ratio: np.ndarray, shaft_bin: float, bins_per_hz: float, width: float
) -> np.ndarray:
    """Which bins (n_windows, 1, n_bins) lie within `width` of a shaft harmonic or a mains line."""
    bins = np.arange(ratio.shape[-1])

    def near_multiple(spacing: float) -> np.ndarray:
        distance = np.abs(bins - np.rint(bins / spacing) * spacing)
        return np.asarray(distance <= width + LINE_SPREAD * bins)

    masked = np.tile(near_multiple(shaft_bin), (len(ratio), 1, 1))
    for mains in np.multiply(MAINS_HZ, bins_per_hz):
        # Magnetic forces act at twice the mains frequency; odd multiples count only if seen.
        hums = at(ratio[:, :1], np.array([[[mains]]])) > HUM_RATIO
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
    if rate_hz < (needed_hz := MIN_SAMPLES_PER_IMPACT * impacts_hz):
        raise BearingLabError(
            f"A rate of {rate_hz:g} Hz is too low for impacts at {impacts_hz:.0f} Hz. "
            f"Check the rate and the speed, or sample at {needed_hz:.0f} Hz or more."
        )
