"""Query strategies: how much each unlabelled window is worth asking about."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from scipy.special import entr

from bearinglab.active.pool import Pool
from bearinglab.active.queries import Query
from bearinglab.active.selection import best_spread_out, highest
from bearinglab.domain.errors import BearingLabError

__all__ = [
    "AT_RANDOM",
    "Entropy",
    "LeastConfidence",
    "Margin",
    "Query",
    "Random",
    "Strategy",
    "Uncertainty",
    "margins",
]

AT_RANDOM = "It was drawn at random."


class Strategy(ABC):
    """Chooses what to ask. Write `scores`; ties, batches and whole recordings are handled here.

    One object serves all repeats at once, so keep no state, and take random numbers from `rng`.

    Examples
    --------
    >>> from bearinglab.active.learner import Learner
    >>> class Loudest(Strategy):
    ...     def scores(self, pool, candidates, rng):
    ...         return pool.features[candidates][:, 0]
    >>> Learner([[1.0], [7.0], [3.0]], strategy=Loudest()).ask()[0].window
    1
    """

    scores_a_shortlist: ClassVar[bool] = False
    """True if NaN marks candidates that were left unscored, to be asked last. Else it is a bug."""

    @abstractmethod
    def scores(self, pool: Pool, candidates: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Map windows (n_candidates,) of `pool` to scores (n_candidates,); the highest is asked."""

    def check(self, classes: Sequence[str]) -> None:  # noqa: B027
        """Raise `BearingLabError`, before a run starts, if it cannot work with these classes."""

    def reason(self, pool: Pool, window: int) -> str:
        """A sentence that tells the labeller why `window` was chosen. It names no class."""
        return f"The strategy {type(self).__name__} scores it highest."

    def select(self, pool: Pool, count: int, rng: np.random.Generator) -> list[Query]:
        """`count` different open windows. Override it to choose a batch as a whole."""
        candidates = pool.candidates(rng, count)
        scores = self._checked_scores(pool, candidates, rng)
        if pool.units:
            candidates, scores = pool.units.merged(candidates, scores)
        scores = np.nan_to_num(scores, nan=np.nanmin(scores, initial=0))
        picks = best_spread_out(scores, min(count, len(candidates)), pool, candidates, rng)
        return [
            Query(int(window), float(score), self.reason(pool, window))
            for window, score in zip(candidates[picks], scores[picks], strict=True)
        ]

    def _checked_scores(
        self, pool: Pool, candidates: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        def refusal(what: str) -> BearingLabError:
            return BearingLabError(
                f"{type(self).__name__}.scores gave {what} for {len(candidates)} candidates. "
                "It must return one number for each."
            )

        given = self.scores(pool, candidates, rng)
        try:
            scores = np.asarray(given, dtype=float)
        except (TypeError, ValueError) as error:
            raise refusal("values that are not numbers") from error
        if scores.shape != candidates.shape:
            raise refusal(f"shape {scores.shape}")
        unscored = np.count_nonzero(np.isnan(scores))
        if unscored == len(scores) or (unscored and not self.scores_a_shortlist):
            raise refusal(f"NaN {unscored} times")
        if np.isinf(scores).any():  # first or last, as meant, but fit for means and differences
            beyond = 2 * np.abs(scores[np.isfinite(scores)]).max(initial=1)
            scores = scores.clip(-beyond, beyond)
        return scores


class Random(Strategy):
    """Every unlabelled window, or recording, is equally likely.

    Examples
    --------
    >>> from bearinglab.active.learner import Learner
    >>> learner = Learner(np.arange(9.0)[:, None], strategy=Random())
    >>> learner.tell(0, "healthy")
    >>> learner.tell(8, "outer")
    >>> len(learner.ask(2))
    2
    """

    def scores(self, pool: Pool, candidates: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return rng.random(len(candidates))

    def select(self, pool: Pool, count: int, rng: np.random.Generator) -> list[Query]:
        # A baseline must stay purely random, so its batches are not spread out.
        candidates = pool.one_of_each(rng, count)
        scores = self.scores(pool, candidates, rng)
        picks = highest(scores, count)
        return [Query(int(candidates[pick]), float(scores[pick]), AT_RANDOM) for pick in picks]


class Uncertainty(Strategy):
    """Scores class probabilities. Until two classes are known all tie, so picks are random."""

    @abstractmethod
    def uncertainty(self, probabilities: np.ndarray) -> np.ndarray:
        """Map probabilities (n_windows, n_classes) to scores (n_windows,)."""

    def scores(self, pool: Pool, candidates: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if pool.is_cold:
            return np.zeros(len(candidates))
        return self.uncertainty(pool.probabilities(candidates))

    def reason(self, pool: Pool, window: int) -> str:
        return AT_RANDOM if pool.is_cold else "The model is least sure about this one."


class Entropy(Uncertainty):
    """Eq. 2-3 of "Bearing fault diagnosis based on active learning and random forest".

    Examples
    --------
    >>> Entropy().uncertainty(np.array([[0.5, 0.5], [0.9, 0.1]])).round(2).tolist()
    [0.69, 0.33]
    """

    def uncertainty(self, probabilities: np.ndarray) -> np.ndarray:
        return np.asarray(entr(probabilities).sum(axis=1))


class Margin(Uncertainty):
    """How close the two likeliest classes are.

    Examples
    --------
    >>> Margin().uncertainty(np.array([[0.5, 0.5], [0.9, 0.1]])).round(2).tolist()
    [1.0, 0.2]
    """

    def uncertainty(self, probabilities: np.ndarray) -> np.ndarray:
        return 1 - margins(probabilities)


class LeastConfidence(Uncertainty):
    """How unlikely the likeliest class is.

    Examples
    --------
    >>> LeastConfidence().uncertainty(np.array([[0.5, 0.5], [0.9, 0.1]])).round(2).tolist()
    [0.5, 0.1]
    """

    def uncertainty(self, probabilities: np.ndarray) -> np.ndarray:
        return np.asarray(1 - probabilities.max(axis=1))


def margins(probabilities: np.ndarray) -> np.ndarray:
    """The lead of each row's likeliest class over the next."""
    top = np.sort(probabilities, axis=1)
    return np.asarray(top[:, -1] - top[:, -2])
