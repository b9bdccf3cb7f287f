"""The default strategy: cover the pool first, then settle the doubts."""

import numpy as np

from bearinglab.active.pool import Pool
from bearinglab.active.selection import highest
from bearinglab.active.strategies import Strategy, margins

# Windows compared with each other in one query: the most doubtful, and a sample of the rest.
MOST_DOUBTFUL, SAMPLED = 300, 700
MAX_FOCUS = 8
SCALE_WINDOWS = 2000
ROWS_PER_BLOCK = 2048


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
        between = _distances(shortlist, shortlist)
        gap = _nearest(shortlist, known) if len(known) else between.max() + 1
        closer = np.maximum(gap - between, 0, out=between)
        focus = _focus(pool)
        # While every answer finds a new class, the model's doubts are no guide to the next.
        weights = stands_for * doubt[chosen] ** (focus + 1 if focus else 0)
        gain = closer @ weights.astype(np.float32)
        scores = np.full(len(candidates), np.nan)
        scores[chosen] = gain * doubt[chosen] ** focus / len(candidates)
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


def _nearest(points: np.ndarray, known: np.ndarray) -> np.ndarray:
    blocks = np.split(points, np.arange(ROWS_PER_BLOCK, len(points), ROWS_PER_BLOCK))
    return np.concatenate([_distances(block, known).min(axis=1) for block in blocks])


def _distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    # A matrix product in single precision is over ten times faster than scipy's cdist.
    squares = first @ (-2 * second.T)
    squares += (first**2).sum(axis=1)[:, None]
    squares += (second**2).sum(axis=1)
    return np.asarray(np.sqrt(np.maximum(squares, 0, out=squares), out=squares))
