"""Each run by itself, against those that saw the same data and the same splits."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from bearinglab.evaluation.intervals import Estimate
from bearinglab.experiments.comparison.entries import Entry

DRAWS = 2000


def runs_frame(
    entries: Sequence[Entry],
    direction: int,
    target: float,
    settings: Callable[[Entry], Mapping[str, Any]],
) -> pd.DataFrame:
    """A row for each learning curve's active arm and each holdout pipeline, then its `settings`."""
    curves = {entry.run_id for entry in entries if entry.arm == "active"}
    shown = [entry for entry in entries if entry.is_own or entry.run_id not in curves]
    records, varied = [], []
    for number, group in enumerate(comparable_groups(shown, direction), start=1):
        merits = np.array([_merit(entry, direction) for entry in group])
        for entry, merit in zip(group, merits, strict=True):
            name = entry.name if entry.run_id in curves else f"{entry.name}: {entry.arm}"
            rank = 1 + int((merits > merit + 1e-12).sum())
            numbers = Estimate.as_metrics(measures(entry, group[0], target))
            folds = entry.stored_folds.count if entry.stored_folds else None
            record = {"group": number, "rank": rank, "name": name}
            record |= {key: round(value, 6) for key, value in numbers.items()}
            records.append(record | {"run_id": entry.run_id, "folds": folds})
            varied.append(settings(entry))
    table = pd.DataFrame(records).replace([math.inf, -math.inf], math.nan)
    return table.join(pd.DataFrame(varied).drop(columns=table.columns, errors="ignore"))


def comparable_groups(entries: Sequence[Entry], direction: int = 1) -> list[list[Entry]]:
    """Entries with the same data, splits and label counts, each group best first."""
    groups = defaultdict(list)
    for entry in entries:
        groups[entry.data, entry.labels, entry.stated is None].append(entry)
    return [
        sorted(group, key=lambda entry: (-_merit(entry, direction), entry.name))
        for group in groups.values()
    ]


def _merit(entry: Entry, direction: int) -> float:
    return direction * entry.folds.estimate(entry.area).mean


def measures(entry: Entry, best: Entry, target: float) -> dict[str, Estimate]:
    """Each measure, and its difference from the best entry's, paired by fold."""
    if entry.stated and best.stated:
        return {
            "final": entry.stated,
            "final_vs_best": Estimate(entry.stated.mean - best.stated.mean),
        }
    found, estimate = {}, entry.folds.estimate
    if entry.labels:
        found["area"] = estimate(entry.area)
        found["area_vs_best"] = estimate(entry.area - best.area, lowest=-1)
        own, leader = _labels_to_reach(entry, target), _labels_to_reach(best, target)
        found["labels"] = _with_middle_95_percent(own)
        with np.errstate(invalid="ignore"):
            found["labels_vs_best"] = _with_middle_95_percent(own - leader)
    final = entry.scores[:, -1]
    found["final"] = estimate(final)
    found["final_vs_best"] = estimate(final - best.scores[:, -1], lowest=-1)
    return found


def labels_needed(entry: Entry, target: float) -> Estimate:
    """Where the mean curve first reaches `target`; inf stands for never."""
    return _with_middle_95_percent(_labels_to_reach(entry, target))


def _labels_to_reach(entry: Entry, target: float) -> np.ndarray:
    """Where the mean curve first reaches `target`, else inf; then plausible curves' too."""
    curves = entry.folds.mean(entry.scores)[None]
    if entry.folds.degrees_of_freedom:
        curves = np.vstack([curves, entry.folds.plausible_means(entry.scores, DRAWS)])
    reached = curves >= target - 1e-12
    return np.where(reached.any(axis=1), np.array(entry.labels)[reached.argmax(axis=1)], np.inf)


def _with_middle_95_percent(values: np.ndarray) -> Estimate:
    """The first of `values`, with an interval from the rest."""
    if len(values) == 1 or not np.isfinite(values[0]):
        return Estimate(float(values[0]))
    # Where neither entry reaches the target, the difference could be anything.
    low = np.quantile(np.where(np.isnan(values), -np.inf, values)[1:], 0.025, method="lower")
    high = np.quantile(np.where(np.isnan(values), np.inf, values)[1:], 0.975, method="higher")
    return Estimate(float(values[0]), float(low), float(high))
