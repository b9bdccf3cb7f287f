"""What can cause lines in a machine, and how likely each is before the lines are seen."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bearinglab.domain.bearing import FaultOrders
from bearinglab.dsp.line_search.combs import Absence, Fit, fit_combs, propose_combs
from bearinglab.dsp.line_search.listing import Lines

SUBHARMONIC, SYNCHRONOUS, OTHER = "subharmonic", "synchronous", "other"
SHAFT_LINES, MAINS, DRIVE = "shaft", "mains", "drive"

SHAFT = Absence(in_envelope=0.3, in_signal=0.1)
IMPACTS = Absence(in_envelope=0.02, in_signal=0.5)
TONES = Absence(in_envelope=0.97, in_signal=0.01)
HUM = Absence(in_envelope=0.999, in_signal=0.01)
EITHER = Absence(in_envelope=0.25, in_signal=0.3)

# The chances below are rough on purpose: one line outweighs a factor of a hundred.
E_FOLDS = 5  # the range over which an unknown frequency may lie
# By part, and strikes per cycle of its comb: a ball's two strikes in a spin may sound unlike.
PART_CHANCE = {
    ("inner", 1): 0.15,
    ("outer", 1): 0.15,
    ("ball", 1): 0.04,
    ("ball", 2): 0.015,
    ("cage", 1): 0.05,
}
# A defect that moves through the load zone gets sidebands. So does one on the outer race, where
# the load turns with the shaft or the balls differ.
SIDEBAND_CHANCE: dict[str, dict[str | None, float]] = {
    "inner": {None: 0.05, "shaft": 0.8, "twice": 0.15},
    "outer": {None: 0.55, "shaft": 0.25, "twice": 0.1, "cage": 0.1},
    "ball": {None: 0.15, "cage": 0.85},
    "cage": {None: 1.0},
}
OTHER_IMPACTS_CHANCE, OTHER_TONES_CHANCE = 0.03, 0.3
OTHER_BEARING_CHANCE, UNKNOWN_BEARING_CHANCE = 0.005, 0.1
SYNCHRONOUS_CHANCE = 0.003  # vanes, teeth or poles, for each count
SUBHARMONIC_CHANCE = {2: 0.03, 3: 0.015, 4: 0.01, 5: 0.01}
# A variable drive modulates at twice its output frequency: the motor's poles, plus its slip.
DRIVE_CHANCE, POLES, MOTOR_SLIP = 0.02, (2, 4, 6, 8), 0.05
MAINS_CHANCE = 0.02
# Magnetic forces act at twice the supply frequency, so only that modulates the vibration.
MAINS_ABSENCE = {50: HUM, 60: HUM, 100: EITHER, 120: EITHER}
MAINS_DRIFT = {-0.002: 0.01, -0.001: 0.14, 0: 0.7, 0.001: 0.14, 0.002: 0.01}
MOST_SLIP = 0.03
SIDEBAND_ERROR = 0.003  # of their spacing, however well that is known
USUAL_CAGE_ORDER, CAGE_ORDER_SPREAD, CAGE_SLIP = 0.4, 0.15, 0.01
BEARING_ORDERS = (2, 60)
WEAKEST_COMB = -3
STRONG_COMBS_TRIED, OTHER_COMBS_TRIED = 4, 15


class Shaft(NamedTuple):
    """A guess at the shaft's frequency, in bins."""

    bin: float
    error: float
    credit: np.ndarray  # (n_lines,): all 0 if the shaft shows no lines
    score: float
    is_seen: bool
    has_tone: bool = False  # seen in the signal itself, where little else passes for it


class Source(NamedTuple):
    """A comb that may be part of the explanation."""

    kind: str  # a part of the bearing, or one of the constants above
    fundamental: float
    credit: np.ndarray  # (n_lines,)
    cost: float
    modulation: str | None = None  # "shaft", "twice" (per turn) or "cage"
    sidebands: tuple[float, float] = (0.0, 0.0)  # their spacing and its error
    strikes: int = 1  # in each cycle of the fundamental

    @property
    def strike_bin(self) -> float:
        return self.fundamental * self.strikes


class Combs:
    """The combs through the lines that `among` (n_lines,) marks, fitted as each kind of source."""

    def __init__(self, lines: Lines, among: np.ndarray) -> None:
        self.lines = lines
        self.fundamental = propose_combs(lines, lines.bin[among], EITHER)
        self.as_shaft, self.as_impacts, self.as_tones = (
            fit_combs(lines, self.fundamental, kind) for kind in (SHAFT, IMPACTS, TONES)
        )
        self.search_cost = self.as_impacts.search_cost
        self.envelope_score = self.as_impacts.scores[:, 0] + self.search_cost
        best = np.argsort(-self.envelope_score)
        self.best_in_envelope = best[self.envelope_score[best] > WEAKEST_COMB]


def sources_at_any_speed(combs: Combs) -> Iterator[Source]:
    """The mains, and combs of unknown origin such as other shafts."""
    for fit, chance in (
        (combs.as_impacts, OTHER_IMPACTS_CHANCE),
        (combs.as_tones, OTHER_TONES_CHANCE),
    ):
        prior = fit.search_cost + np.log(chance / E_FOLDS)
        score = fit.scores.sum(axis=1) + prior
        for row in np.argsort(-score)[: min(OTHER_COMBS_TRIED, np.count_nonzero(score > 0))]:
            yield Source(OTHER, fit.fundamental[row], fit.credit[row], fit.cost[row] + prior[row])
    drift, prior = np.array(list(MAINS_DRIFT)), np.log(list(MAINS_DRIFT.values()))
    for hz, absence in MAINS_ABSENCE.items():
        fit = fit_combs(combs.lines, hz * combs.lines.bins_per_hz * (1 + drift), absence)
        yield from _sources(MAINS, fit, prior + np.log(MAINS_CHANCE))


def sources_at(shaft: Shaft, combs: Combs, orders: FaultOrders | None) -> Iterator[Source]:
    """The bearing's parts, and whatever else takes its frequency from the shaft."""
    error = np.hypot(2 * shaft.error, SIDEBAND_ERROR * shaft.bin)
    spacings = {
        None: (0.0, 0.0),
        "shaft": (shaft.bin, error),
        "twice": (2 * shaft.bin, error),
        "cage": _cage(shaft, combs, orders),
    }
    fundamentals, search_cost = combs.fundamental, combs.search_cost

    def fitted(kind: str, at: np.ndarray, prior: np.ndarray, by: str | None) -> Iterator[Source]:
        if len(at):
            fit = fit_combs(
                combs.lines, at, IMPACTS, sidebands=spacings[by], explained=shaft.credit
            )
            yield from _sources(kind, fit, prior, by, spacings[by])

    strongest = combs.best_in_envelope[:STRONG_COMBS_TRIED]
    for (part, strikes), chance in PART_CHANCE.items() if orders else ():
        slip = strikes * fundamentals / (shaft.bin * orders.impacts(part)) - 1  # type: ignore[union-attr]
        rows = np.flatnonzero(np.abs(slip) < MOST_SLIP)
        if not len(rows):
            continue
        prior = search_cost[rows] + np.log(chance * _slip_density(slip[rows]))
        for by, share in SIDEBAND_CHANCE[part].items():
            for source in fitted(part, fundamentals[rows], prior + np.log(share), by):
                yield source._replace(strikes=strikes)
    if not shaft.is_seen:
        return

    order = fundamentals[strongest] / shaft.bin
    rows = strongest[(order > BEARING_ORDERS[0]) & (order < BEARING_ORDERS[1])]
    chance = OTHER_BEARING_CHANCE if orders else UNKNOWN_BEARING_CHANCE
    prior = search_cost[rows] + np.log(chance / np.log(BEARING_ORDERS[1] / BEARING_ORDERS[0]))
    for by in ("shaft", "twice", "cage"):
        yield from fitted(OTHER, fundamentals[rows], prior, by)

    doubt = np.hypot(combs.as_impacts.error / fundamentals, shaft.error / shaft.bin)[strongest]
    on_whole = normal_density(order / np.maximum(np.rint(order), 2) - 1, doubt)
    past_poles = order[:, None] / np.array(POLES) - 1
    on_poles = ((past_poles > 0) & (past_poles < MOTOR_SLIP)).any(axis=1) / MOTOR_SLIP
    densities = {SYNCHRONOUS: SYNCHRONOUS_CHANCE * on_whole, DRIVE: DRIVE_CHANCE * on_poles}
    for kind, density in densities.items() if shaft.has_tone else ():
        rows = strongest[is_likely := density > OTHER_IMPACTS_CHANCE / E_FOLDS]
        prior = search_cost[rows] + np.log(density[is_likely])
        yield from fitted(kind, fundamentals[rows], prior, None)

    shares = shaft.bin / np.array(list(SUBHARMONIC_CHANCE))
    fit = fit_combs(combs.lines, shares, EITHER, explained=shaft.credit)
    yield from _sources(SUBHARMONIC, fit, np.log(list(SUBHARMONIC_CHANCE.values())))


def _sources(
    kind: str,
    fit: Fit,
    prior: np.ndarray,
    modulation: str | None = None,
    sidebands: tuple[float, float] = (0.0, 0.0),
) -> Iterator[Source]:
    for row, (in_envelope, in_signal) in enumerate(fit.scores.tolist()):
        if in_envelope + in_signal + prior[row] > 0:
            cost = fit.cost[row] + prior[row]
            yield Source(kind, fit.fundamental[row], fit.credit[row], cost, modulation, sidebands)


def _cage(shaft: Shaft, combs: Combs, orders: FaultOrders | None) -> tuple[float, float]:
    """The cage's frequency and its error: from its own lines if it has any."""
    expected = shaft.bin * (orders.ftf if orders else USUAL_CAGE_ORDER)
    near = np.abs(combs.fundamental / expected - 1) < (MOST_SLIP if orders else CAGE_ORDER_SPREAD)
    score = np.where(near, combs.envelope_score, -np.inf)
    if score.max(initial=-np.inf) > WEAKEST_COMB:
        return combs.fundamental[score.argmax()], np.hypot(
            2 * combs.as_impacts.error[score.argmax()], SIDEBAND_ERROR * expected
        )
    return expected, CAGE_SLIP * expected


def _slip_density(slip: np.ndarray) -> np.ndarray:
    """Most bearings run within 0.5% of their kinematic orders, and some 1 or 2% off."""
    return 0.75 * normal_density(slip, 0.005) + 0.25 * normal_density(slip, 0.011)


def normal_density(value: np.ndarray, deviation: float | np.ndarray) -> np.ndarray:
    return np.asarray(np.exp(-0.5 * (value / deviation) ** 2) / (2.507 * deviation))
