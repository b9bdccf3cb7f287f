"""Ranking runs against those that saw the same data and the same splits."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from bearinglab.domain.errors import BearingLabError, require_choice
from bearinglab.evaluation.intervals import Estimate
from bearinglab.evaluation.metrics import LOWER_IS_BETTER
from bearinglab.experiments.output import SUMMARY_VERSION

RESAMPLES = 2000


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    run_id: str
    data: tuple[str, str]  # digests of the dataset and of the splits
    description: str
    labels: tuple[int, ...]  # empty unless the run has a learning curve
    scores: np.ndarray  # (n_repeats, n_steps)

    @property
    def area(self) -> np.ndarray:
        """Per repeat: the area under the curve, scaled so that a perfect curve has 1."""
        if len(self.labels) < 2:
            return self.scores[:, -1]
        return np.asarray(np.trapezoid(self.scores, self.labels) / np.ptp(self.labels))

    def labels_to_reach(self, target: float, repeats: np.ndarray) -> np.ndarray:
        """For each row of `repeats`, where their mean curve first reaches `target`, else inf."""
        reached = self.scores[repeats].mean(axis=1) >= target - 1e-12
        return np.where(reached.any(axis=1), np.array(self.labels)[reached.argmax(axis=1)], np.inf)


def read_entries(folder: Path, metric: str) -> list[Entry]:
    """The active arm of a learning curve, or each pipeline of a holdout run."""
    try:
        summary = json.loads((folder / "summary.json").read_bytes())
        if summary["format_version"] > SUMMARY_VERSION:
            raise BearingLabError(f"{folder} is from a later release. Upgrade bearinglab.")
        name, is_curve = summary["name"], (folder / "curves.csv").exists()
        table = pd.read_csv(folder / ("curves.csv" if is_curve else "scores.csv"))
        measures = table.columns.difference(
            ["arm", "repeat", "labels", "pipeline", *LOWER_IS_BETTER]
        )
        require_choice(f"--metric, for {name},", metric, measures)
        data = (summary["dataset_digest"], summary["split_digest"])
        about = (
            f"{summary['dataset']} data, {summary['windows']} windows. {summary['leakage_note']}"
        )
        if is_curve:
            curves = table[table["arm"] == "active"].pivot(index="repeat", columns="labels")[metric]
            labels = tuple(map(int, curves.columns))
            return [Entry(name, summary["run_id"], data, about, labels, curves.to_numpy())]
        return [
            Entry(f"{name}: {part}", summary["run_id"], data, about, (), rows[[metric]].to_numpy())
            for part, rows in table.groupby("pipeline", sort=False)
        ]
    except BearingLabError:
        raise
    except (OSError, ValueError, KeyError) as error:
        raise BearingLabError(
            f"{folder} does not hold a finished run's scores ({error}). "
            "Give the output folder or the id of a `bearinglab run`."
        ) from error


def comparable_groups(entries: Sequence[Entry]) -> list[list[Entry]]:
    """Entries with the same data, splits and label counts, each group best first."""
    groups = defaultdict(list)
    for entry in entries:
        groups[entry.data, entry.labels].append(entry)
    return [sorted(group, key=lambda e: (-e.area.mean(), e.name)) for group in groups.values()]


def ranks(group: Sequence[Entry]) -> list[int]:
    """Equal areas share a rank: 1, 1, 3."""
    areas = np.array([entry.area.mean() for entry in group])
    return [1 + int((areas > area + 1e-12).sum()) for area in areas]


def measures(entry: Entry, best: Entry, target: float) -> dict[str, Estimate]:
    """Each measure, and its difference from the best entry's, paired by repeat."""
    found = {}
    if entry.labels:
        found["area"] = Estimate.of(entry.area)
        found["area_vs_best"] = Estimate.of(entry.area - best.area, lowest=-1)
        n = len(entry.scores)
        # Row 0 is the repeats as they are; the rest are a bootstrap shared by both entries.
        draws = np.vstack([np.arange(n), np.random.default_rng(0).integers(n, size=(RESAMPLES, n))])
        own, leader = entry.labels_to_reach(target, draws), best.labels_to_reach(target, draws)
        with np.errstate(invalid="ignore"):
            found["labels"], found["labels_vs_best"] = (
                _bootstrap(own, n),
                _bootstrap(own - leader, n),
            )
    final = entry.scores[:, -1]
    found["final"] = Estimate.of(final)
    found["final_vs_best"] = Estimate.of(final - best.scores[:, -1], lowest=-1)
    return found


def _bootstrap(values: np.ndarray, n_repeats: int) -> Estimate:
    if n_repeats < 2 or not np.isfinite(values[0]):
        return Estimate(float(values[0]))
    # Where neither entry reaches the target, the difference could be anything.
    low = np.quantile(np.where(np.isnan(values), -np.inf, values)[1:], 0.025, method="lower")
    high = np.quantile(np.where(np.isnan(values), np.inf, values)[1:], 0.975, method="higher")
    return Estimate(float(values[0]), float(low), float(high))
