"""Telling the part from a family's order and sidebands, where the bearing is not known.

BPFO and BPFI lie equally far below and above half the number of balls. Balls fill about the same
share of the circumference in any bearing, which makes that distance about the same too.
"""

from typing import NamedTuple

import numpy as np

from bearinglab.domain.finding import SOME_PART, Family
from bearinglab.dsp.line_search.sources import normal_density

ORDERS = (2.0, 20.0)
# The catalogue's bearings lie between 0.9 and 1.0, and its one roller bearing at 1.25.
USUAL_DISTANCE = 0.92
BALLS = np.arange(6, 33)
BALLS_CHANCE = np.append([0.03, 0.1, 0.2, 0.2, 0.1], 0.37 * 0.15 * 0.85 ** np.arange(22))
BALL_ORDERS, BALL_DENSITY = (3.3, 12.0), 0.15  # twice the ball-spin frequency
PART_CHANCE = {"inner": 0.4, "outer": 0.45, "ball": 0.15}
# How often each part's lines come with shaft sidebands, with the cage's, or with neither.
PATTERN_CHANCE = {
    "inner": {"shaft": 0.92, "cage": 0.01, None: 0.07},
    "outer": {"shaft": 0.35, "cage": 0.15, None: 0.5},
    "ball": {"shaft": 0.05, "cage": 0.8, None: 0.15},
}
MARKED_SIDEBANDS = 0.2  # of the first harmonic's depth
SURE = 0.85


class Guess(NamedTuple):
    part: str
    balls: int | None
    chances: dict[str, float]


def guess_part(family: Family, shaft_hz: float) -> Guess:
    """The part that most likely causes `family`, or `bearing` if none stands out."""
    order, pattern = family.frequency_hz / shaft_hz, None
    if family.sideband_hz and family.sideband_depth > MARKED_SIDEBANDS * family.harmonic_depths[0]:
        pattern = "shaft" if family.sideband_hz > 0.75 * shaft_hz else "cage"
    by_balls = {
        "inner": BALLS_CHANCE * _distance_density(order - BALLS / 2),
        "outer": BALLS_CHANCE * _distance_density(BALLS / 2 - order),
    }
    density = {part: float(each.sum()) for part, each in by_balls.items()}
    density["ball"] = BALL_DENSITY * (BALL_ORDERS[0] < order < BALL_ORDERS[1])
    weights = {p: PART_CHANCE[p] * PATTERN_CHANCE[p][pattern] * density[p] for p in PART_CHANCE}
    chances = {part: weight / sum(weights.values()) for part, weight in weights.items()}
    part = max(chances, key=chances.__getitem__)
    if chances[part] < SURE:
        return Guess(SOME_PART, None, chances)
    return Guess(part, int(BALLS[by_balls[part].argmax()]) if part in by_balls else None, chances)


def _distance_density(distance: np.ndarray) -> np.ndarray:
    off = distance - USUAL_DISTANCE
    return 0.7 * normal_density(off, 0.08) + 0.3 * normal_density(off, 0.25)
