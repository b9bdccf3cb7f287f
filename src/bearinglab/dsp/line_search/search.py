"""Searching the speed, the parts and their slip together, for what explains the lines best."""

from dataclasses import dataclass
from functools import cached_property, partial

import numba
import numpy as np

from bearinglab.domain.bearing import FAULTS, FaultOrders
from bearinglab.dsp.line_search.combs import fit_combs
from bearinglab.dsp.line_search.listing import Lines
from bearinglab.dsp.line_search.sources import (
    E_FOLDS,
    EITHER,
    MOST_SLIP,
    PART_CHANCE,
    SHAFT_LINES,
    SUBHARMONIC,
    SUBHARMONIC_CHANCE,
    Combs,
    Shaft,
    Source,
    normal_density,
    sources_at,
    sources_at_any_speed,
)

# A stated speed is measured, or from a nameplate, or a mistake.
MEASURED_CHANCE, NAMEPLATE_CHANCE, MISTAKE_CHANCE = 0.3, 0.68, 0.02
MEASURED_ERROR, NAMEPLATE_ERROR = 0.012, 0.09
# Most machines run between 600 and 3,600 rpm.
USUAL_CHANCE, USUAL_SHAFT_HZ, USUAL_SHAFT_SPREAD = 0.9, 25, 0.55
SPEED_TOLERANCE = 0.11
SILENT_SHAFT_CHANCE = 0.15
# A long comb in the envelope means knocks, which few shafts cause.
KNOCKING_CHANCE, KNOCKING_SCORE = 0.1, 25
SLIP_RANGE = 0.014  # what a speed that is read off a fault's lines leaves open
FEWEST_TURNS = 6
SAME_COMB = 0.003
MOST_SOURCES = 7
SEED_RANK = 8  # combs are tried through lines of this rank or better
LEAST_CREDIT = 1.0  # below this, a line counts as unexplained
ONE_OF_A_KIND = (*PART_CHANCE, SUBHARMONIC)


@dataclass(frozen=True)
class Explanation:
    """A shaft speed, and the sources that go best with it."""

    shaft: Shaft
    offered: list[Source]

    @property
    def score(self) -> float:
        return self._best[0]

    @property
    def sources(self) -> list[Source]:
        return self._best[1]

    def score_without(self, kind: str) -> float:
        if all(source.kind != kind for source in self.sources):
            return self.score
        return self._choose([each for each in self.offered if each.kind != kind])[0]

    @cached_property
    def _best(self) -> tuple[float, list[Source]]:
        return self._choose(self.offered)

    def _choose(self, offered: list[Source]) -> tuple[float, list[Source]]:
        if not offered:
            return self.shaft.score, []
        kinds, fundamentals, credits, costs, *_ = zip(*offered, strict=True)
        groups = [ONE_OF_A_KIND.index(kind) if kind in ONE_OF_A_KIND else -1 for kind in kinds]
        columns = map(np.array, (credits, costs, fundamentals, groups))
        gain, chosen = _choose_greedily(*columns, self.shaft.credit)
        return self.shaft.score + gain, [offered[row] for row in np.flatnonzero(chosen)]


def explain(
    lines: Lines, stated_bin: float | None, orders: FaultOrders | None
) -> list[Explanation]:
    """One explanation per plausible speed, the best first. One of them has no speed: NaN."""
    lines = lines.notable()
    combs = Combs.of(lines, among=lines.rank <= SEED_RANK)
    general = list(sources_at_any_speed(combs))
    speedless = Shaft(np.nan, 0, np.zeros(len(lines.bin)), np.log(SILENT_SHAFT_CHANCE), False)
    found = [Explanation(speedless, general)]
    for shaft in _shafts(combs, stated_bin, orders):
        others = [each for each in general if abs(each.fundamental / shaft.bin - 1) > SAME_COMB]
        found.append(Explanation(shaft, others + list(sources_at(shaft, combs, orders))))
    return sorted(found, key=lambda each: -each.score)


def completed(explanation: Explanation, lines: Lines, orders: FaultOrders | None) -> list[Source]:
    """The shaft and the explanation's sources, fitted to the faint lines too.

    A second damaged part may show only among those, and is then added.
    """
    shaft, sources = explanation.shaft, []
    found = [Source(SHAFT_LINES, shaft.bin, shaft.credit, 0.0)] if shaft.is_seen else []
    for source in found + explanation.sources:
        fit = fit_combs(lines, np.array([source.fundamental]), EITHER, sidebands=source.sidebands)
        sources.append(source._replace(credit=fit.credit[0]))
    named = {source.kind for source in sources}
    if not (orders and named & set(FAULTS)):
        return sources
    explained = np.max([source.credit for source in sources], axis=0)
    rest = shaft._replace(credit=explained, is_seen=False)
    teeth = shaft.bin * np.outer([orders.impacts(part) for part in PART_CHANCE], [1, 2]).ravel()
    is_near = (np.abs(lines.bin[:, None] / teeth - 1) < MOST_SLIP).any(axis=1)
    combs = Combs.of(lines, among=is_near & (explained < LEAST_CREDIT) & ~lines.is_direct)
    further = [each for each in sources_at(rest, combs, orders) if each.kind not in named]
    return sources + Explanation(rest, further).sources


def _shafts(combs: Combs, stated_bin: float | None, orders: FaultOrders | None) -> list[Shaft]:
    """The best combs, the best near the stated speed, and those that a fault's lines imply."""
    fit = combs.as_shaft
    prior_of = partial(_speed_prior, stated_bin=stated_bin, bins_per_hz=combs.lines.bins_per_hz)
    bins = fit.fundamental
    score = fit.scores.sum(axis=1) + fit.search_cost + prior_of(bins)
    score += np.log(KNOCKING_CHANCE) * (fit.scores[:, 0] > KNOCKING_SCORE)
    ranked = np.argsort(-score)
    ranked = ranked[bins[ranked] >= FEWEST_TURNS]

    def best_near(expected: float, tolerance: float) -> np.ndarray:
        return ranked[np.abs(bins[ranked] / expected - 1) < tolerance]

    silent = np.zeros(len(combs.lines.bin))
    rows, unseen = set(ranked[: 4 if stated_bin else 8]), []
    if stated_bin:
        rows |= set(best_near(stated_bin, SPEED_TOLERANCE)[:4])
    for row in combs.best_in_envelope(3):
        for part in FAULTS if orders else ():
            implied = bins[row] / orders.impacts(part)  # type: ignore[union-attr]
            rows |= set(best_near(implied, 0.02)[:1])
            is_plausible = not stated_bin or abs(implied / stated_bin - 1) < SPEED_TOLERANCE
            if is_plausible and implied >= FEWEST_TURNS and combs.envelope_score[row] > 0:
                prior = prior_of(implied) + np.log(SILENT_SHAFT_CHANCE * SLIP_RANGE)
                unseen.append(Shaft(implied, 0.005 * implied, silent, float(prior), False))
    has_tone = fit.scores[:, 1] > 0
    seen = [
        Shaft(bins[r], fit.error[r], fit.credit[r], score[r], True, has_tone[r])
        for r in sorted(rows)
    ]
    # A slower comb, from a rub or a gear, can hold all of the shaft's lines.
    for row in ranked[:2] if stated_bin else ():
        times = round(stated_bin / bins[row])  # type: ignore[operator]
        if times in SUBHARMONIC_CHANCE:
            prior = prior_of(times * bins[row]) + fit.search_cost[row]
            seen.append(
                Shaft(
                    times * bins[row],
                    times * fit.error[row],
                    silent,
                    float(prior),
                    True,
                    has_tone[row],
                )
            )
    return seen + unseen


def _speed_prior(bins: np.ndarray, stated_bin: float | None, bins_per_hz: float) -> np.ndarray:
    """The logarithm of a density per e-fold of speed."""
    usual = normal_density(np.log(bins / bins_per_hz / USUAL_SHAFT_HZ), USUAL_SHAFT_SPREAD)
    anywhere = USUAL_CHANCE * usual + (1 - USUAL_CHANCE) / E_FOLDS
    if not stated_bin:
        return np.log(anywhere)
    error = np.log(bins / stated_bin)
    flat_topped = 1 / (2 * NAMEPLATE_ERROR) / (1 + (error / NAMEPLATE_ERROR) ** 12)
    density = MEASURED_CHANCE * normal_density(error, MEASURED_ERROR)
    return np.log(density + NAMEPLATE_CHANCE * flat_topped + MISTAKE_CHANCE * anywhere)


@numba.njit(cache=True, nogil=True)
def _choose_greedily(
    credits: np.ndarray,
    costs: np.ndarray,
    fundamentals: np.ndarray,
    groups: np.ndarray,
    shaft_credit: np.ndarray,
) -> tuple[float, np.ndarray]:
    """Add the source that gains most while one gains, then drop those that no longer pay.

    A line is credited once, to the source that explains it best.
    """
    count, total = len(costs), 0.0
    chosen, is_open = np.zeros(count, np.bool_), np.ones(count, np.bool_)
    for _ in range(MOST_SOURCES):
        best, best_gain = -1, 0.0
        for row in range(count):
            if is_open[row]:
                gain = _gain(credits, row, chosen, shaft_credit) + costs[row]
                is_open[row] = gain > 0
                if gain > best_gain:
                    best, best_gain = row, gain
        if best < 0:
            break
        chosen[best], total = True, total + best_gain
        for row in range(count):
            is_twin = abs(fundamentals[row] / fundamentals[best] - 1) < SAME_COMB
            if is_twin or groups[row] == groups[best] >= 0:
                is_open[row] = False
    for row in range(count):
        if chosen[row]:
            gain = _gain(credits, row, chosen, shaft_credit) + costs[row]
            if gain < 0:
                chosen[row], total = False, total - gain
    return total, chosen


@numba.njit(cache=True, nogil=True)
def _gain(credits: np.ndarray, row: int, chosen: np.ndarray, shaft_credit: np.ndarray) -> float:
    """What source `row` earns beyond the shaft and the other chosen sources."""
    total = 0.0
    for line in range(len(shaft_credit)):
        explained = shaft_credit[line]
        if credits[row, line] > explained:
            for other in range(len(chosen)):
                if chosen[other] and other != row:
                    explained = max(explained, credits[other, line])
            total += max(credits[row, line] - explained, 0.0)
    return total
