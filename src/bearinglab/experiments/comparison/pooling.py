"""The runs of one cell as one sample of distinct folds."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from bearinglab.evaluation.distinct_folds import DistinctFolds
from bearinglab.evaluation.intervals import Estimate
from bearinglab.experiments.comparison.entries import Entry
from bearinglab.experiments.comparison.significance import Mean


class Cell:
    """Entries of one method on one task. Further seeds over the same folds add no folds."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        # In this order, two cells with the same splits number their folds alike.
        self.entries = sorted(entries, key=lambda entry: entry.data)
        self.pooled = Entry(
            "",
            "",
            self.entries[0].data,
            self.entries[0].description,
            self.entries[0].labels,
            np.vstack([entry.scores for entry in self.entries]),
            _joined_folds(self.entries),
        )
        self.folds = self.pooled.folds
        self.fold_means = self.folds.fold_means(self.pooled.area)
        self.splits = {entry.data for entry in entries}

    @cached_property
    def mean(self) -> Mean:
        return self._mean(self.fold_means, 0.0)

    @property
    def estimate(self) -> Estimate:
        stated = self.entries[0].stated
        return stated if stated and len(self.entries) == 1 else self.mean.estimate()

    @cached_property
    def resolution(self) -> float:
        """How far one test window, at one step of a curve, moves the score."""
        sizes = [len(rows) for _, rows in self.folds.tested] or [self.entries[0].windows]
        return float(1 / np.mean(sizes) / max(1, len(self.pooled.labels)))

    def is_paired_with(self, other: Cell) -> bool:
        return self.splits == other.splits and self.folds.count == other.folds.count

    def minus(self, other: Cell) -> Mean:
        """The difference: fold by fold if both saw the same folds, otherwise Welch's."""
        # A few small folds can all show one difference by chance. That is no proof of no spread.
        least = max(self.resolution, other.resolution)
        if not self.is_paired_with(other):
            theirs = other._mean(-other.fold_means, least)
            return Mean.independent_sum([self._mean(self.fold_means, least), theirs])
        with np.errstate(invalid="ignore"):  # neither may have reached a target
            return self._mean(self.fold_means - other.fold_means, least)

    def _mean(self, fold_means: np.ndarray, least_spread: float) -> Mean:
        known = fold_means[~np.isnan(fold_means)]
        value = float(known.mean()) if len(known) else np.nan
        return Mean(value, *self.folds.uncertainty(fold_means, least_spread))


def _joined_folds(entries: Sequence[Entry]) -> DistinctFolds | None:
    known = [entry.stored_folds for entry in entries if entry.stored_folds]
    if len(known) < len(entries):
        return None
    if all(folds.tested for folds in known):
        return DistinctFolds.of_tested(sum((folds.tested for folds in known), ()))
    # Older runs do not list their test windows. Only random draws are sure to give new folds.
    by_splits = {entry.data: entry.folds for entry in entries}
    if len(by_splits) > 1 and not all(folds.overlap for folds in known):
        return None
    counts = [folds.count for folds in by_splits.values()]
    first_fold = dict(zip(by_splits, np.cumsum([0, *counts[:-1]]), strict=True))
    return DistinctFolds(
        np.concatenate([first_fold[entry.data] + entry.folds.fold_of_repeat for entry in entries]),
        max(folds.overlap for folds in known),
        min(folds.degrees_of_freedom for folds in known),
    )
