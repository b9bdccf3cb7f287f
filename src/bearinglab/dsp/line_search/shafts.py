"""The speeds worth trying, each with how well the shaft's own lines and the stated speed fit."""

from collections.abc import Iterator

import numpy as np

from bearinglab.domain.bearing import FAULTS, FaultOrders
from bearinglab.dsp.line_search.sources import (
    E_FOLDS,
    SUBHARMONIC_CHANCE,
    Combs,
    Shaft,
    normal_density,
)

# A stated speed is measured, or from a nameplate, or a mistake.
MEASURED_CHANCE, NAMEPLATE_CHANCE, MISTAKE_CHANCE = 0.3, 0.68, 0.02
MEASURED_ERROR, NAMEPLATE_ERROR = 0.012, 0.09
SPEED_TOLERANCE = 0.11
# Most machines run between 600 and 3,600 rpm.
USUAL_CHANCE, USUAL_SHAFT_HZ, USUAL_SHAFT_SPREAD = 0.9, 25, 0.55
SILENT_SHAFT_CHANCE = 0.4
# A long comb in the envelope means knocks, which few shafts cause.
KNOCKING_CHANCE, KNOCKING_SCORE = 0.1, 25
# What slip leaves open of a speed that is read off a fault's lines: at most, as a standard error,
# and as the width of an even spread that is as likely at its middle.
IMPLIED_REACH, IMPLIED_ERROR, IMPLIED_WIDTH = 0.02, 0.005, 0.014
FEWEST_TURNS = 6
SPEEDS_TRIED, FAULT_COMBS_TRIED, SLOW_COMBS_TRIED = 4, 3, 2


def no_shaft(combs: Combs) -> Shaft:
    """A shaft that leaves no lines, at a speed (NaN) that nothing depends on."""
    return Shaft(np.nan, 0, np.zeros(len(combs.lines.bin)), np.log(SILENT_SHAFT_CHANCE), False)


def likely_shafts(
    combs: Combs, stated_bin: float | None, orders: FaultOrders | None
) -> Iterator[Shaft]:
    """The best combs, the best near the stated speed, and those that a fault's lines imply."""
    fit, silent = combs.as_shaft, no_shaft(combs)
    bins, search_cost = fit.fundamental, fit.search_cost
    has_tone = (fit.scores[:, 1] > 0).tolist()

    def prior(at: np.ndarray) -> np.ndarray:
        return _speed_prior(at, stated_bin, combs.lines.bins_per_hz)

    score = fit.scores.sum(axis=1) + search_cost + prior(bins)
    score += np.log(KNOCKING_CHANCE) * (fit.scores[:, 0] > KNOCKING_SCORE)
    ranked = np.argsort(-score)
    ranked = ranked[bins[ranked] >= FEWEST_TURNS]

    def best_near(expected: float, tolerance: float) -> np.ndarray:
        return ranked[np.abs(bins[ranked] / expected - 1) < tolerance]

    rows = set(ranked[:SPEEDS_TRIED])
    more = best_near(stated_bin, SPEED_TOLERANCE) if stated_bin else ranked[SPEEDS_TRIED:]
    rows |= set(more[:SPEEDS_TRIED])
    fault_orders = [orders.impacts(part) for part in FAULTS] if orders else []
    for row in combs.best_in_envelope[:FAULT_COMBS_TRIED]:
        for implied in bins[row] / np.array(fault_orders):
            rows |= set(best_near(implied, IMPLIED_REACH)[:1])
            is_plausible = not stated_bin or abs(implied / stated_bin - 1) < SPEED_TOLERANCE
            if is_plausible and implied >= FEWEST_TURNS and combs.envelope_score[row] > 0:
                total = silent.score + float(prior(implied)) + np.log(IMPLIED_WIDTH)
                yield silent._replace(bin=implied, error=IMPLIED_ERROR * implied, score=total)
    for row in sorted(rows):
        yield Shaft(bins[row], fit.error[row], fit.credit[row], score[row], True, has_tone[row])

    # A slower comb, from a rub or a gear, can hold all of the shaft's lines.
    for row in ranked[:SLOW_COMBS_TRIED]:
        if stated_bin and (times := round(stated_bin / bins[row])) in SUBHARMONIC_CHANCE:
            at, error = times * bins[row], times * fit.error[row]
            total = float(prior(at)) + search_cost[row]
            yield Shaft(at, error, silent.credit, total, True, has_tone[row])


def _speed_prior(bins: np.ndarray, stated_bin: float | None, bins_per_hz: float) -> np.ndarray:
    """The logarithm of a density per e-fold of speed."""
    usual = normal_density(np.log(bins / bins_per_hz / USUAL_SHAFT_HZ), USUAL_SHAFT_SPREAD)
    anywhere = USUAL_CHANCE * usual + (1 - USUAL_CHANCE) / E_FOLDS
    if not stated_bin:
        return np.asarray(np.log(anywhere))
    error = np.log(bins / stated_bin)
    flat_topped = 1 / (2 * NAMEPLATE_ERROR) / (1 + (error / NAMEPLATE_ERROR) ** 12)
    density = MEASURED_CHANCE * normal_density(error, MEASURED_ERROR)
    return np.asarray(np.log(density + NAMEPLATE_CHANCE * flat_topped + MISTAKE_CHANCE * anywhere))
