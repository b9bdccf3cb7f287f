"""Query strategies: how much each unlabelled window is worth asking about."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from bearinglab.active.pool import Pool
from bearinglab.active.selection import best_spread_out, highest


class Query(NamedTuple):
    window: int
    score: float


class Strategy(ABC):
    """Write `scores`; ties and batches are handled here."""

    @abstractmethod
    def scores(self, pool: Pool, candidates: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """One number per candidate window; the highest is asked first."""

    def select(self, pool: Pool, count: int, rng: np.random.Generator) -> list[Query]:
        candidates = pool.candidates
        scores = np.asarray(self.scores(pool, candidates, rng))
        picks = best_spread_out(scores, count, pool, candidates, rng)
        return [Query(int(candidates[pick]), float(scores[pick])) for pick in picks]


class Random(Strategy):
    """Every unlabelled window is equally likely."""

    def scores(self, pool: Pool, candidates: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return rng.random(len(candidates))

    def select(self, pool: Pool, count: int, rng: np.random.Generator) -> list[Query]:
        # A baseline must stay purely random, so its batches are not spread out.
        candidates = pool.candidates
        scores = self.scores(pool, candidates, rng)
        return [Query(int(candidates[i]), float(scores[i])) for i in highest(scores, count)]


class Entropy(Strategy):
    """Entropy of the class probabilities: Eq. 2-3 of "Bearing fault diagnosis based on active
    learning and random forest". Until two classes are known all scores tie, so picks are random.
    """

    def scores(self, pool: Pool, candidates: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if pool.is_cold:
            return np.zeros(len(candidates))
        return np.asarray(entr(pool.probabilities(candidates)).sum(axis=1))
