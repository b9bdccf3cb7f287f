"""How much a score depends on which bearings happened to be in the dataset."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from bearinglab.domain.windows import Windows
from bearinglab.evaluation.distinct_folds import DistinctFolds
from bearinglab.evaluation.intervals import Estimate
from bearinglab.evaluation.splits import Fold

PREFIX = "over_bearings/"
# Bounds the rescoring for a large fleet; Student's t is then within 7% of its limit.
MOST_GROUPS = 20

Scorer = Callable[[np.ndarray, np.ndarray], Mapping[str, float]]
"""Takes true class codes and a model's outputs for the same windows."""


def bearings_tested(windows: Windows, folds: Sequence[Fold]) -> np.ndarray:
    """The codes of the bearings on any test side, in the order of their classes."""
    is_tested = np.zeros(len(windows), dtype=bool)
    for fold in folds:
        is_tested[fold.test] = True
    bearings, firsts = np.unique(windows.bearing[is_tested], return_index=True)
    return np.asarray(bearings[np.argsort(windows.label[is_tested][firsts], kind="stable")])


def over_bearings(
    windows: Windows,
    folds: Sequence[Fold],
    distinct: DistinctFolds,
    outputs: Sequence[np.ndarray],
    scorer: Scorer,
) -> dict[str, Estimate]:
    """Each score's mean over folds, with a jackknife interval over the tested bearings.

    `outputs` has each repeat's model outputs on its test side. Each bearing in turn is taken out
    of every test side; the models are not fitted again. A score that rests on one bearing alone
    has no such interval and is left out.
    """
    bearings = bearings_tested(windows, folds)
    n_groups = min(len(bearings), MOST_GROUPS)
    if n_groups < 2:
        return {}
    group_of = np.zeros(windows.bearing.max() + 1, dtype=int)
    group_of[bearings] = np.arange(len(bearings)) % n_groups

    whole, without = [], []
    for fold, output in zip(folds, outputs, strict=True):
        truth, groups = windows.label[fold.test], group_of[windows.bearing[fold.test]]
        whole.append(scorer(truth, output))
        rescored = [whole[-1]] * n_groups
        for group in np.unique(groups):
            kept = groups != group
            rescored[group] = scorer(truth[kept], output[kept]) if kept.any() else {}
        without.append(rescored)

    def means(repeats: Sequence[Mapping[str, float]]) -> dict[str, float]:
        return {name: each.mean for name, each in distinct.by_name(repeats).items()}

    jackknifed = pd.DataFrame(map(means, zip(*without, strict=True))).dropna(axis="columns")
    errors = jackknifed.std(ddof=0) * np.sqrt(n_groups - 1)
    return {
        name: Estimate.students(mean, errors[name], n_groups - 1)
        for name, mean in means(whole).items()
        if name in errors
    }
