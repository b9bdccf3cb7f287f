"""Searching the speed, the parts and their slip together, for what explains the lines best."""

import numba
import numpy as np

from bearinglab.domain.bearing import FAULTS, FaultOrders
from bearinglab.domain.finding import PART_NAMES
from bearinglab.dsp.line_search.combs import fit_combs
from bearinglab.dsp.line_search.listing import Lines
from bearinglab.dsp.line_search.shafts import likely_shafts, no_shaft
from bearinglab.dsp.line_search.sources import (
    EITHER,
    MOST_SLIP,
    OTHER,
    SHAFT_LINES,
    SUBHARMONIC,
    Combs,
    Shaft,
    Source,
    sources_at,
    sources_at_any_speed,
)

SAME_COMB = 0.003
MOST_SOURCES = 7
SEED_RANK = 8  # combs are tried through lines of this rank or better
LEAST_CREDIT = 1.0  # below this, a line counts as unexplained
ONE_OF_A_KIND = (*PART_NAMES, SUBHARMONIC)


class Explanation:
    """A shaft speed, and those of the offered sources that go best with it."""

    def __init__(self, shaft: Shaft, offered: list[Source]) -> None:
        self.shaft, self.offered = shaft, offered
        self.score, self.sources = self._choose(offered)

    def score_without(self, kind: str) -> float:
        if all(source.kind != kind for source in self.sources):
            return self.score
        return self._choose([each for each in self.offered if each.kind != kind])[0]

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
    combs = Combs(lines, among=lines.rank <= SEED_RANK)
    general = list(sources_at_any_speed(combs))
    found = [Explanation(no_shaft(combs), general)]
    for shaft in likely_shafts(combs, stated_bin, orders):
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
    sources = _with_echoes_merged(sources)
    named = {source.kind for source in sources}
    if not (orders and named & set(FAULTS)):
        return sources
    explained = np.max([source.credit for source in sources], axis=0)
    rest = shaft._replace(credit=explained, is_seen=False)
    teeth = shaft.bin * np.outer([orders.impacts(part) for part in PART_NAMES], [1, 2]).ravel()
    is_near = (np.abs(lines.bin[:, None] / teeth - 1) < MOST_SLIP).any(axis=1)
    combs = Combs(lines, among=is_near & (explained < LEAST_CREDIT) & ~lines.is_direct)
    further = [each for each in sources_at(rest, combs, orders) if each.kind not in named]
    return sources + Explanation(rest, further).sources


def _with_echoes_merged(sources: list[Source]) -> list[Source]:
    """A comb of unknown origin on a harmonic of a part is that part, with uneven harmonics."""
    for part in [each for each in sources if each.kind in FAULTS]:
        harmonics = part.strike_bin * np.arange(1, 4)
        echoes = [
            each
            for each in sources
            if each.kind == OTHER and np.abs(each.fundamental / harmonics - 1).min() < SAME_COMB
        ]
        merged = part._replace(credit=np.max([each.credit for each in (part, *echoes)], axis=0))
        sources = [each for each in sources if not any(each is gone for gone in (part, *echoes))]
        sources.append(merged)
    return sources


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
