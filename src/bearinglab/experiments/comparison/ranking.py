"""Ranking runs against those that saw the same data and the same splits."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from bearinglab.domain.errors import BearingLabError, require_choice
from bearinglab.evaluation.distinct_folds import DistinctFolds
from bearinglab.evaluation.intervals import Estimate
from bearinglab.evaluation.metrics import LOWER_IS_BETTER
from bearinglab.experiments.comparison.stored_folds import read_folds
from bearinglab.experiments.results.output import SUMMARY_VERSION
from bearinglab.experiments.results.run_result import RunResult

DRAWS = 2000


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    run_id: str
    data: tuple[str, str]  # digests of the dataset and of the splits
    description: str
    labels: tuple[int, ...]  # empty unless the run has a learning curve
    scores: np.ndarray  # (n_repeats, n_steps)
    stored_folds: DistinctFolds | None = None

    @property
    def folds(self) -> DistinctFolds:
        """If the run does not tell its folds, each repeat weighs the same, with no interval."""
        return self.stored_folds or DistinctFolds(np.arange(len(self.scores)), 0.0, 0.0)

    @property
    def mean_area(self) -> float:
        return self.folds.estimate(self.area).mean

    @property
    def area(self) -> np.ndarray:
        """Per repeat: the area under the curve, scaled so that a perfect curve has 1."""
        if len(self.labels) < 2:
            return self.scores[:, -1]
        return np.asarray(np.trapezoid(self.scores, self.labels) / np.ptp(self.labels))

    def labels_to_reach(self, target: float) -> np.ndarray:
        """Where the mean curve first reaches `target`, else inf; then plausible curves' too."""
        curves = self.folds.mean(self.scores)[None]
        if self.folds.degrees_of_freedom:
            curves = np.vstack([curves, self.folds.plausible_means(self.scores, DRAWS)])
        reached = curves >= target - 1e-12
        return np.where(reached.any(axis=1), np.array(self.labels)[reached.argmax(axis=1)], np.inf)


def read_entries(folder: Path, metric: str) -> list[Entry]:
    """The active arm of a learning curve, or each pipeline of a holdout run."""
    try:
        summary = json.loads((folder / "summary.json").read_bytes())
        if summary["format_version"] > SUMMARY_VERSION:
            raise BearingLabError(f"{folder} is from a later release. Upgrade bearinglab.")
        is_curve = (folder / "curves.csv").exists()
        table = pd.read_csv(folder / ("curves.csv" if is_curve else "scores.csv"))
        folds = read_folds(folder, table["repeat"].nunique(), summary["windows"])
        return _entries(summary, table, folds, metric)
    except BearingLabError:
        raise
    except (OSError, ValueError, KeyError, yaml.YAMLError) as error:
        raise BearingLabError(
            f"{folder} does not hold a finished run's scores ({error}). "
            "Give the output folder or the id of a `bearinglab run`."
        ) from error


def result_entries(result: RunResult, metric: str) -> list[Entry]:
    """`read_entries`, for a result in memory."""
    table = result.tables.get("curves", result.tables.get("scores"))
    if table is None:
        raise BearingLabError(
            f"{result.name} has no curves or scores to rank. "
            "Give the result of a learning curve or of a holdout run."
        )
    folds = DistinctFolds.from_table(result.tables["folds"]) if "folds" in result.tables else None
    return _entries(result.summary, table, folds, metric)


def _entries(
    summary: Mapping[str, Any], table: pd.DataFrame, folds: DistinctFolds | None, metric: str
) -> list[Entry]:
    name, run_id = summary["name"], summary["run_id"]
    measures = table.columns.difference(["arm", "repeat", "labels", "pipeline", *LOWER_IS_BETTER])
    require_choice(f"The metric, for {name},", metric, measures)
    data = (summary["dataset_digest"], summary["split_digest"])
    about = f"{summary['dataset']} data, {summary['windows']} windows. {summary['leakage_note']}"
    if "arm" in table:
        curves = table[table["arm"] == "active"].pivot(index="repeat", columns="labels")[metric]
        labels = tuple(map(int, curves.columns))
        return [Entry(name, run_id, data, about, labels, curves.to_numpy(), folds)]
    return [
        Entry(f"{name}: {part}", run_id, data, about, (), rows[[metric]].to_numpy(), folds)
        for part, rows in table.groupby("pipeline", sort=False)
    ]


def comparable_groups(entries: Sequence[Entry]) -> list[list[Entry]]:
    """Entries with the same data, splits and label counts, each group best first."""
    groups = defaultdict(list)
    for entry in entries:
        groups[entry.data, entry.labels].append(entry)
    return [
        sorted(_with_common_folds(group), key=lambda entry: (-entry.mean_area, entry.name))
        for group in groups.values()
    ]


def _with_common_folds(group: list[Entry]) -> list[Entry]:
    # The splits are equal, but an older run may know less about them than a newer one.
    known = [entry.stored_folds for entry in group if entry.stored_folds]
    folds = min(known, key=lambda each: (each.count, each.degrees_of_freedom), default=None)
    return [replace(entry, stored_folds=folds) for entry in group]


def ranks(group: Sequence[Entry]) -> list[int]:
    """Equal areas share a rank: 1, 1, 3."""
    areas = np.array([entry.mean_area for entry in group])
    return [1 + int((areas > area + 1e-12).sum()) for area in areas]


def measures(entry: Entry, best: Entry, target: float) -> dict[str, Estimate]:
    """Each measure, and its difference from the best entry's, paired by fold."""
    found, estimate = {}, entry.folds.estimate
    if entry.labels:
        found["area"] = estimate(entry.area)
        found["area_vs_best"] = estimate(entry.area - best.area, lowest=-1)
        own, leader = entry.labels_to_reach(target), best.labels_to_reach(target)
        found["labels"] = _with_middle_95_percent(own)
        with np.errstate(invalid="ignore"):
            found["labels_vs_best"] = _with_middle_95_percent(own - leader)
    final = entry.scores[:, -1]
    found["final"] = estimate(final)
    found["final_vs_best"] = estimate(final - best.scores[:, -1], lowest=-1)
    return found


def _with_middle_95_percent(values: np.ndarray) -> Estimate:
    """The first of `values`, with an interval from the rest."""
    if len(values) == 1 or not np.isfinite(values[0]):
        return Estimate(float(values[0]))
    # Where neither entry reaches the target, the difference could be anything.
    low = np.quantile(np.where(np.isnan(values), -np.inf, values)[1:], 0.025, method="lower")
    high = np.quantile(np.where(np.isnan(values), np.inf, values)[1:], 0.975, method="higher")
    return Estimate(float(values[0]), float(low), float(high))
