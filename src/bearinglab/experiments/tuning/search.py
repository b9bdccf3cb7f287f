"""What to search, and which trial to recommend."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.trial import FrozenTrial

from bearinglab.domain.errors import BearingLabError, require_choice
from bearinglab.evaluation.metrics import CURVE_METRICS
from bearinglab.support.settings import Count, Positive, ShareOrZero, Whole, check_settings
from bearinglab.support.urls import refuse_password

SEARCHABLE = ("features", "classifier", "strategy", "protocol", "window")
LADDER_RUNGS = 6


@dataclass
class Search:
    """See conf/search/forest_size.yaml for the meaning of each setting."""

    space: Mapping[str, Any]
    size: str | None = None
    metric: str = "accuracy"
    tolerance: ShareOrZero = 0.01
    trials: Count = 20
    folds: Count = 5
    prune_margin: Positive = 0.05
    study: str | None = None
    storage: str | None = "optuna.db"  # None: in memory
    worker: Whole = 0
    distributions: dict[str, BaseDistribution] = field(init=False)

    def __post_init__(self) -> None:
        refuse_password("search.storage", str(self.storage))
        require_choice(
            "search.metric", self.metric, (*CURVE_METRICS, "balanced_accuracy", "macro_auroc")
        )
        check_settings(self, "search.")
        self.distributions = dict(_distributions(self.space))
        if not self.distributions:
            raise BearingLabError("search.space is empty. Name a key to search.")
        for key in self.distributions:
            require_choice(f"The group of search.space.{key}", key.split(".")[0], SEARCHABLE)
        if self.size and not isinstance(self.distributions.get(self.size), IntDistribution):
            raise BearingLabError(
                f"search.size is {self.size}, which has no whole-number range in search.space. "
                "Give it one, or set search.size=null."
            )

    def varies(self, key: str) -> bool:
        """Whether trials may differ in this dotted key: it is searched, or its group is."""
        return any(f"{key}.".startswith(f"{searched}.") for searched in self.distributions)

    def ladder(self, trial_number: int) -> dict[str, int]:
        """The first trials step down from the largest size, so that the whole range is seen."""
        if not self.size or trial_number >= LADDER_RUNGS:
            return {}
        sizes: Any = self.distributions[self.size]
        rung = np.geomspace(sizes.high, max(1, sizes.low), LADDER_RUNGS)[trial_number]
        return {self.size: sizes.low + round((rung - sizes.low) / sizes.step) * sizes.step}

    def objective(self, score: float, params: Mapping[str, Any]) -> float:
        """The score less a cost for size, which draws the sampler to where the score levels off."""
        if not self.size:
            return score
        sizes: Any = self.distributions[self.size]
        growth = math.log1p(params[self.size]) / math.log1p(sizes.high)
        return score - 2 * self.tolerance * growth

    def choose(self, complete: Sequence[FrozenTrial]) -> FrozenTrial:
        """The smallest trial within the tolerance of the best, or the best if there is no size."""
        ranked = sorted(complete, key=lambda trial: -trial.user_attrs["score"])
        if not (size := self.size):
            return ranked[0]
        enough = ranked[0].user_attrs["score"] - self.tolerance - 1e-12
        good = [trial for trial in ranked if trial.user_attrs["score"] >= enough]
        return min(good, key=lambda trial: trial.params[size])


def _distributions(node: Any, path: str = "") -> Iterator[tuple[str, BaseDistribution]]:
    if node is None:
        return
    try:
        if "choices" in node:
            yield path, CategoricalDistribution(node["choices"])
        elif "low" in node or "high" in node:
            whole = isinstance(node["low"], int) and isinstance(node["high"], int)
            yield path, (IntDistribution if whole else FloatDistribution)(**node)
        children = {
            k: v for k, v in node.items() if k not in ("choices", "low", "high", "log", "step")
        }
    except (TypeError, ValueError, KeyError, AttributeError) as error:
        raise BearingLabError(
            f"search.space.{path} is {node!r}. Give {{low: 1, high: 9}}, optionally with "
            "log or step, or {choices: [a, b]}."
        ) from error
    for key, child in children.items():
        yield from _distributions(child, f"{path}.{key}".lstrip("."))
