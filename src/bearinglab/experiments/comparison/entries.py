"""One arm or pipeline of one run, scored by one metric."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from bearinglab.evaluation.distinct_folds import DistinctFolds
from bearinglab.evaluation.intervals import Estimate
from bearinglab.evaluation.metrics import LOWER_IS_BETTER

OWN_ARMS = ("active", "main")  # of a learning curve, and of a holdout run
COUNTS = re.compile(r"(^|/)(labels|folds$)")


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    run_id: str
    data: tuple[str, str]  # digests of the dataset and of the splits
    description: str
    labels: tuple[int, ...]  # empty unless the metric was logged along a learning curve
    scores: np.ndarray  # (n_repeats, n_steps)
    stored_folds: DistinctFolds | None = None
    arm: str = "active"
    settings: Mapping[str, Any] = field(default_factory=dict)
    windows: int = 1
    bearings: frozenset[str] = frozenset()
    on_seen_bearings: bool = False
    """Whether most test windows come from bearings that were trained on."""
    stated: Estimate | None = None
    """Where the run kept only the metric's mean and interval. `scores` then holds that mean."""

    @property
    def is_own(self) -> bool:
        """Whether this is what the run's settings chose, and no rival or reference arm."""
        return self.arm in OWN_ARMS

    @property
    def folds(self) -> DistinctFolds:
        """If the run does not tell its folds, each repeat weighs the same, with no interval."""
        return self.stored_folds or DistinctFolds(np.arange(len(self.scores)), 0.0, 0.0)

    @property
    def area(self) -> np.ndarray:
        """Per repeat: the area under the curve, scaled so that a perfect curve has 1."""
        if len(self.labels) < 2:
            return self.scores[:, -1]
        return np.asarray(np.trapezoid(self.scores, self.labels) / np.ptp(self.labels))


def direction(metric: str) -> int:
    """1 if more of the metric is better, -1 if less is."""
    name = metric.rpartition("/")[2]
    is_cost = name in (*LOWER_IS_BETTER, "accuracy_given_up") or name.startswith("labels")
    return -1 if is_cost else 1


def decimals(metric: str) -> int:
    """How many decimals to show."""
    return 1 if COUNTS.search(metric) else 3


def named_apart(entries: Sequence[Entry]) -> list[Entry]:
    """Runs with one name get the start of their id after it."""
    uses = Counter({entry.run_id: entry.name for entry in entries}.values())
    return [
        replace(entry, name=f"{entry.name} ({entry.run_id[:8]})") if uses[entry.name] > 1 else entry
        for entry in entries
    ]


def with_common_folds(entries: Sequence[Entry]) -> list[Entry]:
    """Of runs with equal splits, an older one may know less about them than a newer one."""
    known: dict[tuple[str, str], DistinctFolds] = {}
    for entry in entries:
        if entry.stored_folds:
            both = (known.get(entry.data, entry.stored_folds), entry.stored_folds)
            known[entry.data] = min(
                both, key=lambda each: (not each.tested, each.count, each.degrees_of_freedom)
            )
    return [
        entry if entry.stated else replace(entry, stored_folds=known.get(entry.data))
        for entry in entries
    ]
