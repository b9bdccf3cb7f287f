"""Query by committee."""

import numpy as np
from scipy.special import entr
from sklearn.base import clone

from bearinglab.active.pool import Pool
from bearinglab.active.strategies import AT_RANDOM, Strategy
from bearinglab.classifiers.fitting import class_probabilities
from bearinglab.support.rows import Rows
from bearinglab.support.settings import TwoOrMore, check_settings


class VoteDisagreement(Strategy):
    """Entropy of the votes of classifiers that each learnt from a bootstrap sample of the labels.

    Abe and Mamitsuka (1998) call it query by bagging. Until two classes are known, picks are
    random.

    Parameters
    ----------
    members : how many classifiers vote

    Examples
    --------
    >>> from bearinglab.active.learner import Learner
    >>> learner = Learner(np.arange(9.0)[:, None], strategy=VoteDisagreement(members=3))
    >>> learner.tell(0, "healthy")
    >>> learner.tell(8, "outer")
    >>> len(learner.ask(2))
    2
    """

    def __init__(self, members: TwoOrMore = 7) -> None:
        self.members = members
        check_settings(self, "strategy.")

    def scores(self, pool: Pool, candidates: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        votes = np.zeros((len(candidates), len(pool.classes)))
        for _ in range(0 if pool.is_cold else self.members):
            model = pool.fitted(
                clone(pool.classifier), rng.choice(pool.labelled, len(pool.labelled))
            )
            chances = class_probabilities(model, Rows(pool.features, candidates), len(pool.classes))
            votes[np.arange(len(candidates)), chances.argmax(axis=1)] += 1
        return np.asarray(entr(votes / self.members).sum(axis=1))

    def reason(self, pool: Pool, window: int) -> str:
        return AT_RANDOM if pool.is_cold else "A committee of models disagrees most on this one."
