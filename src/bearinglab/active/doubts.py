"""Answers that the other answers contradict."""

from typing import NamedTuple

import numpy as np
from sklearn.base import clone

from bearinglab.active.pool import Pool
from bearinglab.classifiers.fitting import class_probabilities

FOLDS = 10
MIN_LEAD = 0.3  # of the suggested class's probability over the given one's


class Doubt(NamedTuple):
    window: int
    suggested_label: str
    probability: float


def doubted_answers(pool: Pool) -> list[Doubt]:
    """Each answer is judged by a model that has not seen it. The strongest doubt comes first."""
    rows = pool.labelled
    units = pool.units.of[rows] if pool.units else rows
    _, firsts, answer = np.unique(units, return_index=True, return_inverse=True)
    given = pool.labels[rows[firsts]]
    # Dealing each class's answers out in turn leaves every class in every training set.
    fold = np.argsort(np.argsort(given, kind="stable")) % FOLDS
    has_peers = np.bincount(given)[given] > 1
    doubts = []
    for number in np.unique(fold[has_peers]):
        model = pool.fitted(clone(pool.classifier), rows[fold[answer] != number])
        for each in np.flatnonzero(has_peers & (fold == number)):
            features = pool.features[rows[answer == each]]
            mean = class_probabilities(model, features, len(pool.classes)).mean(axis=0)
            if mean.max() - mean[given[each]] >= MIN_LEAD:
                window = int(rows[firsts[each]])
                doubts.append(Doubt(window, pool.classes[mean.argmax()], float(mean.max())))
    return sorted(doubts, key=lambda doubt: -doubt.probability)
