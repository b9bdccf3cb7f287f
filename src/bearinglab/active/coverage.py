"""The default strategy: cover the pool first, then settle the doubts."""

from collections.abc import Iterator

import numpy as np

from bearinglab.active.pool import Pool
from bearinglab.active.selection import highest
from bearinglab.active.strategies import Strategy, margins

# Windows compared with each other in one query: the most doubtful, and a sample of the rest.
MOST_DOUBTFUL, SAMPLED = 300, 700
MAX_FOCUS = 8
PROBED = 16  # scored first, to tell which others can win
SCALE_WINDOWS = 2000
DISTANCES_PER_BLOCK, FEWEST_ROWS_PER_BLOCK = 2**18, 64


class Coverage(Strategy):
    """Asks about the window that brings the most doubtful windows closer to a label.

    This is greedy k-medoids with each window weighted by its doubt, akin to the uncertainty
    herding of Bae, Oliveira and Sutherland (2025). Every answer that finds no new class sharpens
    the weights, so the strategy turns into margin sampling by degrees.

    Examples
    --------
    >>> from bearinglab.active.learner import Learner
    >>> Learner([[0.0], [4.0], [5.0], [6.0], [10.0]], strategy=Coverage()).ask()[0].window
    2
    """

    scores_a_shortlist = True

    def scores(self, pool: Pool, candidates: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        sample = pool.features[pool.sample(SCALE_WINDOWS)]
        centre, spread = sample.mean(axis=0), sample.std(axis=0)
        spread[spread == 0] = np.inf

        def points(windows: np.ndarray) -> np.ndarray:
            return np.asarray((pool.features[windows] - centre) / spread, dtype=np.float32)

        known = points(pool.labelled)
        if not len(known):
            doubt = np.ones(len(candidates))
        elif pool.is_cold:  # no model has an opinion yet, so whatever is far away is in doubt
            doubt = _nearest(points(candidates), known)
        else:
            doubt = 1 - margins(pool.probabilities(candidates))
        doubt = (doubt + 1e-6) / (doubt.max() + 1e-6)

        chosen, stands_for = _shortlist(doubt, rng)
        shortlist = points(candidates[chosen])
        gap = _nearest(shortlist, known) if len(known) else _beyond_all(shortlist)
        focus = _focus(pool)
        # While every answer finds a new class, the model's doubts are no guide to the next.
        weights = stands_for * doubt[chosen] ** (focus + 1 if focus else 0)
        scores = np.full(len(candidates), np.nan)
        scores[chosen] = _merits(shortlist, gap, weights, doubt[chosen] ** focus) / len(candidates)
        return scores

    def reason(self, pool: Pool, window: int) -> str:
        if not len(pool.labelled):
            return "Nothing is labelled yet, and this one is the most typical."
        if pool.is_cold or _focus(pool) < 2:
            return "It stands for a group that is unlike anything labelled so far."
        return "The model is least sure about this one and others like it."


def _focus(pool: Pool) -> int:
    """How many answers have found no new class."""
    rows = pool.labelled
    answers = len(np.unique(pool.units.of[rows])) if pool.units else len(rows)
    return min(MAX_FOCUS, answers - len(np.unique(pool.labels[rows])))


def _shortlist(doubt: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Positions in `doubt`, and how many windows each one stands for."""
    if len(doubt) <= MOST_DOUBTFUL + SAMPLED:
        return np.arange(len(doubt)), np.ones(len(doubt))
    top = highest(doubt + 1e-9 * rng.random(len(doubt)), MOST_DOUBTFUL)
    rest = np.delete(np.arange(len(doubt)), top)
    chosen = np.r_[top, rng.choice(rest, SAMPLED, replace=False)]
    return chosen, np.repeat([1, len(rest) / SAMPLED], [MOST_DOUBTFUL, SAMPLED])


def _merits(
    points: np.ndarray, gap: np.ndarray, weights: np.ndarray, appeal: np.ndarray
) -> np.ndarray:
    """Each point's `appeal`, times the weighted sum of the gaps that a label on it would close."""
    weights = weights.astype(np.float32)

    def merits_of(rows: np.ndarray) -> np.ndarray:
        gains = [
            np.maximum(np.subtract(gap, block, out=block), 0, out=block) @ weights
            for block in _distances(points[rows], points)
        ]
        return np.asarray(appeal[rows] * np.concatenate(gains))

    # Most points would lose to the most appealing ones even if they closed every gap; they get 0.
    merits, probed = np.zeros(len(points)), highest(appeal, PROBED)
    merits[probed] = merits_of(probed)
    may_win = appeal * (gap @ weights) >= merits.max()
    may_win[probed] = False
    if may_win.any():
        merits[may_win] = merits_of(may_win)
    return merits


def _nearest(points: np.ndarray, known: np.ndarray) -> np.ndarray:
    return np.concatenate([block.min(axis=1) for block in _distances(points, known)])


def _beyond_all(points: np.ndarray) -> np.ndarray:
    """Stands in for each point's distance to a label while there is none."""
    furthest = max(block.max() for block in _distances(points, points))
    return np.full(len(points), furthest + 1)


def _distances(first: np.ndarray, second: np.ndarray) -> Iterator[np.ndarray]:
    """From each of `first` to each of `second`, in blocks that fit the processor's cache."""
    # One matrix product in single precision gives |a|² - 2ab + |b|², ten times as fast as cdist.
    left = np.column_stack([first, _squared_norms(first), np.ones(len(first), np.float32)])
    right = np.vstack([-2 * second.T, np.ones(len(second), np.float32), _squared_norms(second)])
    rows = max(FEWEST_ROWS_PER_BLOCK, DISTANCES_PER_BLOCK // len(second))
    for start in range(0, len(left), rows):
        squares = left[start : start + rows] @ right
        yield np.sqrt(np.abs(squares, out=squares), out=squares)  # rounding can fall below 0


def _squared_norms(points: np.ndarray) -> np.ndarray:
    return np.asarray(np.einsum("ij,ij->i", points, points))
