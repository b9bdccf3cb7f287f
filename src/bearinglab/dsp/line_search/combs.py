"""How well a comb of harmonics, with or without sidebands, explains a list of lines.

Scores are natural logarithms of likelihood ratios against lines that fall by chance. A comb
gains for each line that it hits, and pays for each tooth that hits nothing. How far its teeth
reach is fitted, so that no comb wins by having a luckier shape than its rival.
"""

import math
from typing import NamedTuple

import numba
import numpy as np

from bearinglab.dsp.line_search.listing import Lines

MOST_HARMONICS, MOST_SIDEBANDS = 48, 8
FURTHEST_MISS = 6  # standard errors
RESOLUTION = 1.5  # bins
SHAPE_PRIOR = 0.25  # neighbouring shapes fit alike, so there are about four distinct ones


class Shapes(NamedTuple):
    """The chances that a tooth shows as a line. The first shape shows none."""

    odds: np.ndarray  # (n_shapes, harmonic, sideband)
    misses: np.ndarray  # (n_shapes, harmonic): the score if all teeth up to there hit nothing


class _Shape(NamedTuple):
    first: float  # the chance of the first harmonic
    harmonics: float  # how many it takes for the chance to fall by a factor of e
    sidebands: float = 0


def _shapes(settings: list[_Shape]) -> Shapes:
    harmonic, sideband = np.ogrid[: MOST_HARMONICS + 1, : MOST_SIDEBANDS + 1]
    chances = np.zeros((len(settings) + 1, MOST_HARMONICS + 1, MOST_SIDEBANDS + 1))
    for row, shape in enumerate(settings, start=1):
        aside = 0.8 * np.exp((1 - sideband) / shape.sidebands) if shape.sidebands else 0
        along = shape.first * np.exp((1 - harmonic) / shape.harmonics)
        chances[row] = along * np.where(sideband, aside, 1)
    chances[:, 0] = 0
    both_sides = np.where(sideband, 2, 1)
    misses = (np.log1p(-chances) * both_sides).sum(axis=2).cumsum(axis=1)
    return Shapes(chances / (1 - chances), misses)


PLAIN = _shapes(
    [_Shape(0.95, reach) for reach in (1.5, 3, 6, 15, 50)]
    + [_Shape(0.5, reach) for reach in (3, 8, 25)]
    + [_Shape(0.2, 8)]
)
MODULATED = _shapes(
    [_Shape(0.95, reach, aside) for reach in (1.5, 3, 6, 20) for aside in (0.7, 2, 5)]
    + [_Shape(0.3, reach, aside) for reach in (3, 8) for aside in (1, 3)]
)


class Absence(NamedTuple):
    """The chances that a kind of source leaves no line at all."""

    in_envelope: float
    in_signal: float


class Fit(NamedTuple):
    """One row per comb."""

    fundamental: np.ndarray
    error: np.ndarray
    credit: np.ndarray  # (n_combs, n_lines): what it gains on each line
    cost: np.ndarray  # what it pays for its shape and its misses
    scores: np.ndarray  # (n_combs, 2): gain and cost in the envelope, and in the signal

    @property
    def search_cost(self) -> np.ndarray:
        """The price of a free frequency: the share of an e-fold over which it fits."""
        return np.log(2.5 * np.clip(self.error / self.fundamental, 1e-4, 0.02))


def fit_combs(
    lines: Lines,
    fundamentals: np.ndarray,
    absence: Absence,
    *,
    sidebands: tuple[float, float] = (0.0, 0.0),
    explained: np.ndarray | None = None,
    refinements: int = 0,
) -> Fit:
    """Fit one comb per fundamental.

    Parameters
    ----------
    sidebands : their spacing and its standard error, in bins
    explained : the credit (n_lines,) that a comb must beat to gain on a line
    refinements : how often each fundamental is moved to the centre of the lines that it hits
    """
    return Fit(
        *_fit(
            *(MODULATED if sidebands[0] else PLAIN),
            np.array(absence),
            np.array(fundamentals, dtype=float),
            *map(float, sidebands),
            lines.bin,
            lines.error,
            lines.clutter,
            lines.rank,
            lines.is_direct.view(np.uint8),
            np.ones(len(lines.bin)) if explained is None else np.exp(-explained),
            lines.top_bin,
            refinements,
        )
    )


@numba.njit(cache=True, nogil=True)
def _fit(
    odds: np.ndarray,
    misses: np.ndarray,
    absence: np.ndarray,
    fundamentals: np.ndarray,
    spacing: float,
    spacing_error: float,
    bins: np.ndarray,
    errors: np.ndarray,
    clutter: np.ndarray,
    ranks: np.ndarray,
    kinds: np.ndarray,
    discount: np.ndarray,
    top_bin: int,
    refinements: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    n_combs, n_lines = len(fundamentals), len(bins)
    credit, scores = np.zeros((n_combs, n_lines)), np.zeros((n_combs, 2))
    cost, precision = np.zeros(n_combs), np.ones(n_combs)
    hits, closeness = np.zeros((2 * n_lines, 3), np.int64), np.zeros(2 * n_lines)
    shapes = np.zeros(2, np.int64)
    for comb in range(n_combs):
        for remaining in range(refinements, -1, -1):
            fundamental = fundamentals[comb]
            count = _hit(fundamental, spacing, spacing_error, bins, errors, hits, closeness)
            for hit in range(count):
                line, harmonic, sideband = hits[hit, 0], hits[hit, 1], hits[hit, 2]
                # A far tooth seldom gives the tallest line around: nearer ones are taller.
                own_rank = max(1.0, harmonic / 2) * (1 + sideband / 2)
                closeness[hit] *= min(1.0, (ranks[line] / own_rank) ** 2) / clutter[line]
            reach, cost[comb] = min(MOST_HARMONICS, int(top_bin / fundamental)), 0.0
            for kind in range(2):
                shapes[kind], paid = 0, math.log(absence[kind])
                scores[comb, kind] = paid
                for shape in range(1, len(odds)):
                    price = misses[shape, reach] + math.log((1 - absence[kind]) * SHAPE_PRIOR)
                    score, product = price, 1.0
                    for hit in range(count):
                        line, harmonic, sideband = hits[hit, 0], hits[hit, 1], hits[hit, 2]
                        if kinds[line] == kind:
                            ratio = odds[shape, harmonic, sideband] * closeness[hit]
                            product *= max(1.0, (1 + ratio) * discount[line])
                            if product > 1e200:  # one logarithm for many lines, short of overflow
                                score, product = score + math.log(product), 1.0
                    score += math.log(product)
                    if score > scores[comb, kind]:
                        shapes[kind], paid, scores[comb, kind] = shape, price, score
                cost[comb] += paid

            moment, weight = 0.0, 0.0
            for hit in range(count):
                line, harmonic, sideband = hits[hit, 0], hits[hit, 1], hits[hit, 2]
                ratio = odds[shapes[kinds[line]], harmonic, sideband] * closeness[hit]
                if not remaining:
                    credit[comb, line] = max(credit[comb, line], math.log1p(ratio))
                if sideband == 0:
                    variance = errors[line] ** 2 + (bins[line] - harmonic * fundamental) ** 2 / 4
                    trust = ratio / (1 + ratio) * 1.25 / variance
                    moment += trust * harmonic * bins[line]
                    weight += trust * harmonic**2
            if weight > 0:
                precision[comb] = weight
                if remaining:
                    fundamentals[comb] = moment / weight
    return fundamentals, precision**-0.5, credit, cost, scores


@numba.njit(cache=True, nogil=True)
def _hit(
    fundamental: float,
    spacing: float,
    spacing_error: float,
    bins: np.ndarray,
    errors: np.ndarray,
    hits: np.ndarray,
    closeness: np.ndarray,
) -> int:
    """List each line near a tooth as (line, harmonic, sideband), and count them."""
    # Sidebands of neighbouring harmonics that nearly coincide merge into a line between them.
    steps = round(fundamental / spacing) if spacing else 0
    gap = fundamental - steps * spacing
    count = 0
    for line in range(len(bins)):
        below = int(bins[line] / fundamental)
        if below >= MOST_HARMONICS:
            break
        for harmonic in range(max(below, 1), below + 2):
            miss = bins[line] - harmonic * fundamental
            sideband = round(miss / spacing) if spacing else 0
            variance = errors[line] ** 2
            miss -= sideband * spacing
            if sideband:
                variance += spacing_error**2
            if sideband and abs(gap) < RESOLUTION:
                pull = sideband**2 / (sideband**2 + (steps - abs(sideband)) ** 2)
                miss -= math.copysign(pull, sideband) * gap
                variance += pull * (1 - pull) * gap**2 / 2
            squared = miss**2 / variance
            if abs(sideband) <= MOST_SIDEBANDS and squared < FURTHEST_MISS**2:
                # Student's t with four degrees of freedom, since lines merge and wander.
                spread = 1 + squared / 4
                closeness[count] = 0.375 / (spread**2 * math.sqrt(spread * variance))
                hits[count, 0], hits[count, 1], hits[count, 2] = line, harmonic, abs(sideband)
                count += 1
    return count


def propose_combs(lines: Lines, seeds: np.ndarray, absence: Absence) -> np.ndarray:
    """Distinct fundamentals that have one of `seeds` as their first, second or third harmonic."""
    guesses = (seeds[:, None] / np.arange(1, 4)).ravel()
    fit = fit_combs(lines, guesses[guesses >= 4], absence, refinements=2)
    order = np.argsort(-fit.scores.sum(axis=1) - fit.search_cost)
    fundamentals = fit.fundamental[order]
    reach = np.maximum(2 * np.minimum(fit.error[order], 0.3), 0.001 * fundamentals)
    repeats_a_better = np.triu(np.abs(fundamentals[:, None] - fundamentals) < reach[:, None], k=1)
    return np.asarray(fundamentals[~repeats_a_better.any(axis=0)])
