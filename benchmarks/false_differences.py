"""How often `compare` calls equal methods different, on simulated scores.

Usage: python benchmarks/false_differences.py [STUDIES]

Each method suits each bearing by a random amount with mean 0, and each window is then right or
wrong by chance. No method is better on bearings at large, so every finding is a false one.
"""

import sys
import warnings
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import stats

from bearinglab.evaluation.distinct_folds import DistinctFolds
from bearinglab.evaluation.splits import Fold
from bearinglab.experiments.comparison.entries import Entry
from bearinglab.experiments.comparison.grid import Grid
from bearinglab.experiments.comparison.layout import Layout
from bearinglab.experiments.comparison.standings import Standings

BEARINGS, WINDOWS_EACH, TESTED_BEARINGS, ROTATION = 12, 10, 4, 3
ACCURACY, SUITING_SPREAD = 0.7, 0.08


@dataclass(frozen=True)
class Design:
    methods: int
    datasets: int
    seeds: int
    repeats: int
    fixed_folds: bool
    baseline: str | None = None
    lead: float = 0.0
    """By how much the first method is truly better."""
    steady: bool = False
    """Whether a method gets the same windows right in every repeat, as one without chance does."""


DESIGNS = {
    "2 methods, 3 fixed folds": Design(2, 1, 1, 3, True),
    "2 methods, 3 fixed folds, 10 seeds": Design(2, 1, 10, 3, True),
    "2 methods, 10 random draws, 3 seeds": Design(2, 1, 3, 10, False),
    "the same, with steady methods": Design(2, 1, 3, 10, False, steady=True),
    "3 methods, 3 datasets, 3 fixed folds, 2 seeds": Design(3, 3, 2, 3, True),
    "3 methods, 3 datasets, 10 draws, 2 seeds": Design(3, 3, 2, 10, False),
    "the same against a baseline": Design(3, 3, 2, 10, False, baseline="m0"),
    "the same, with a true lead of 0.15": Design(3, 3, 2, 10, False, baseline="m0", lead=0.15),
}


@cache
def folds_of(seed, repeats, fixed):
    """The bearings that each repeat tests on, and their `DistinctFolds`."""
    rng, bearing = np.random.default_rng(seed), np.arange(BEARINGS).repeat(WINDOWS_EACH)
    tested = [
        np.arange(repeat % ROTATION, BEARINGS, ROTATION)
        if fixed
        else rng.choice(BEARINGS, TESTED_BEARINGS, replace=False)
        for repeat in range(repeats)
    ]
    sides = [np.isin(bearing, each) for each in tested]
    return np.array(tested), DistinctFolds.of([Fold(*map(np.flatnonzero, (~s, s))) for s in sides])


def study(design, rng):
    """The entries of one simulated sweep."""
    entries = []
    for dataset, method in np.ndindex(design.datasets, design.methods):
        level = ACCURACY + design.lead * (method == 0)
        chance = rng.normal(level, SUITING_SPREAD, BEARINGS).clip(0, 1)
        usual = rng.binomial(WINDOWS_EACH, chance) if design.steady else None
        for seed in range(design.seeds):
            draw = 0 if design.fixed_folds else seed
            tested, folds = folds_of(draw, design.repeats, design.fixed_folds)
            right = usual[tested] if design.steady else rng.binomial(WINDOWS_EACH, chance[tested])
            scores = right.mean(axis=1) / WINDOWS_EACH
            settings = {"classifier": f"m{method}", "dataset": f"d{dataset}", "seed": seed}
            known = {"settings": settings | {"split.by": "bearing"}, "bearings": {dataset}}
            name, data = f"{dataset} {method} {seed}", (f"d{dataset}", f"s{draw}")
            entries.append(Entry(name, name, data, "", (), scores[:, None], folds, **known))
    return entries


def findings(design, studies):
    """The shares of studies with any finding: by `compare`, and by t-tests over all repeats."""
    rng, ours, naive = np.random.default_rng(0), 0, 0
    layout = Layout(("classifier",), ("dataset",), ())
    for _ in range(studies):
        entries = study(design, rng)
        standings = Standings(Grid(entries, layout), 1, design.baseline)
        ours += min(standings.p_values) <= 0.05
        scores = np.reshape([e.scores for e in entries], (design.datasets, design.methods, -1))
        with warnings.catch_warnings(action="ignore"):  # of differences that are all equal
            p_values = stats.ttest_rel(scores[:, :1], scores[:, 1:], axis=2).pvalue
        naive += (p_values <= 0.05).any()
    return ours / studies, naive / studies


if __name__ == "__main__":
    for title, each in DESIGNS.items():
        shares = findings(each, int(sys.argv[1]) if sys.argv[1:] else 1000)
        print(f"{title}: compare {shares[0]:.1%}, t-tests over repeats {shares[1]:.1%}", flush=True)
