"""From scores to a batch of windows."""

import numpy as np

from bearinglab.active.pool import Pool

SHORTLIST = 1000  # candidates compared for each place in a batch


def highest(scores: np.ndarray, count: int) -> np.ndarray:
    """The positions of the `count` highest scores, highest first."""
    count = min(count, len(scores))
    top = np.argpartition(-scores, count - 1)[:count]
    return top[np.argsort(-scores[top])]


def best(scores: np.ndarray, rng: np.random.Generator) -> int:
    """The position of the highest score. The seed, not rounding or order, breaks ties."""
    top = scores.max()
    tied = np.flatnonzero(scores >= top - 1e-12 * abs(top))
    return int(tied[rng.integers(len(tied))])


def best_spread_out(
    scores: np.ndarray, count: int, pool: Pool, candidates: np.ndarray, rng: np.random.Generator
) -> list[int]:
    """The best score, then those whose score times distance from the batch so far is highest."""
    picks = [best(scores, rng)]
    if count == 1:
        return picks
    shortlist = np.union1d(
        picks, highest(scores + 1e-9 * rng.random(len(scores)), SHORTLIST * count)
    )
    points, scores = pool.standardised(candidates[shortlist]), scores[shortlist]
    picks = [int(np.searchsorted(shortlist, picks[0]))]
    # The small floor lets distance decide among windows that share the lowest score.
    worth = (scores - scores.min()) / (np.ptp(scores) or 1) + 1e-3
    distance = np.full(len(scores), np.inf)
    while len(picks) < count:
        distance = np.minimum(distance, np.linalg.norm(points - points[picks[-1]], axis=1))
        merit = worth * distance
        merit[picks] = -1
        picks.append(best(merit, rng))
    return [int(shortlist[pick]) for pick in picks]
