"""An experiment as typed objects, and what a protocol gets and gives."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import joblib
import numpy as np
import pandas as pd

from bearinglab.active.strategies import Strategy
from bearinglab.classifiers.fitting import check_classifier
from bearinglab.datasets.arrays import Arrays
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.health import HealthyNames, healthy_classes, require_healthy
from bearinglab.domain.recording import Dataset
from bearinglab.domain.windows import Windows
from bearinglab.evaluation.distinct_folds import DistinctFolds
from bearinglab.evaluation.leakage import Leakage
from bearinglab.evaluation.splits import Fold, Split
from bearinglab.experiments.array_survey import ArraySurvey, TableModel
from bearinglab.features.base import Extractor
from bearinglab.features.table import check_extractor, feature_table
from bearinglab.features.windowing import Windowing
from bearinglab.ingest.survey import Survey
from bearinglab.model.fault_model import FaultModel, briefed_on
from bearinglab.support.rows import Table
from bearinglab.support.settings import Count, Switch, Whole, check_settings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LogSteps = Callable[[Mapping[int, Mapping[str, float]]], None]
"""Takes metrics by step, for several steps at once."""


@dataclass(frozen=True)
class Experiment:
    name: str
    dataset: Dataset
    window: Windowing
    features: Extractor
    classifier: Any
    strategy: Strategy
    split: Split
    protocol: "Protocol"
    output_dir: Path | None = None
    seed: Whole = 0
    repeats: Count = 10
    workers: Count | None = None
    feature_cache: str | None = None
    skip_finished: Switch = False
    healthy: HealthyNames = None

    def __post_init__(self) -> None:
        check_settings(self, "")
        check_classifier(self.classifier)
        kinds = {"dataset": Dataset, "features": Extractor, "strategy": Strategy}
        kinds |= {"split": Split, "protocol": Protocol}
        for key, kind in kinds.items():
            if not isinstance(getattr(self, key), kind):
                raise BearingLabError(
                    f"{key} is a {type(getattr(self, key)).__name__}. "
                    f"It, or its _target_, must be a kind of {kind.__module__}.{kind.__name__}."
                )


class Job:
    """An experiment whose data is read and split, and whose settings are known to fit it."""

    def __init__(
        self, experiment: Experiment, like: "Job | None" = None, *, only_features: bool = False
    ) -> None:
        """`like` is a job on the same dataset, which then need not be read again."""
        self.experiment = experiment
        self.workers: int = experiment.workers or joblib.cpu_count()
        if like and like.experiment.window == experiment.window:
            self.survey: Survey | ArraySurvey = like.survey
        elif isinstance(experiment.dataset, Arrays):
            self.survey = ArraySurvey(experiment.dataset, experiment.window)
        else:
            self.survey = Survey(experiment.dataset, experiment.window)
        self.windows = self.survey.windows
        self.check_extractor(experiment.features)
        if only_features:  # they need neither labels nor a split
            return
        require_healthy("healthy", experiment.healthy, self.windows.classes)
        self.folds: list[Fold] = experiment.split.folds(
            self.windows, seed=experiment.seed, repeats=experiment.repeats
        )
        experiment.protocol.check(self)
        features, classifier = self.suited(experiment.features, experiment.classifier)
        self.experiment = replace(experiment, features=features, classifier=classifier)

    def suited(self, features: Extractor, classifier: Any) -> tuple[Extractor, Any]:
        """A pipeline's two parts, made ready for this split and these classes."""
        if self.leakage.shares["recording"]:
            # Features of a training window must owe nothing to the test windows beside it.
            features = features.within_windows()
        facts = {"classes": self.windows.classes, "healthy": self.healthy}
        return features, briefed_on(features, classifier, **facts)

    @cached_property
    def leakage(self) -> Leakage:
        return self.experiment.protocol.leakage(self)

    @cached_property
    def distinct(self) -> DistinctFolds:
        """The source of every mean and interval over `folds`."""
        return DistinctFolds.of(self.folds)

    @cached_property
    def healthy(self) -> list[str]:
        """The classes that mean no fault; there may be none."""
        return healthy_classes(self.windows.classes, self.experiment.healthy)

    @property
    def healthy_notes(self) -> list[str]:
        """What a report must say if no class is known to be healthy."""
        if self.healthy:
            return []
        return [
            "No class is known as healthy, so there is no false_alarm_rate, and a saved model has "
            "no guard against a missed fault. If one class is healthy, name it: healthy=NAME."
        ]

    @cached_property
    def split_digest(self) -> str:
        """Equal for jobs that train and test on the same windows in every repeat."""
        windows, digest = self.windows, hashlib.sha256()
        sides = [side for fold in self.folds for side in (fold.train, fold.test)]
        for array in (windows.rates_hz, windows.lengths, windows.recording, windows.start, *sides):
            digest.update(array.tobytes() + b"|")
        return digest.hexdigest()

    @property
    def dataset_name(self) -> str:
        return type(self.experiment.dataset).__name__.lower()

    @property
    def title(self) -> str:
        return f"{self.experiment.name} ({self.dataset_name} data)"

    def check_extractor(self, extractor: Extractor) -> None:
        """Raise `BearingLabError` if it cannot handle these windows."""
        if isinstance(self.survey, ArraySurvey):
            self.survey.require_fitting(extractor)
        check_extractor(extractor, self.windows)

    def model(self, windows: Windows, classifier: Any, features: Table) -> FaultModel | TableModel:
        """The model to hand out, from a classifier fitted on the `features` of `windows`."""
        if isinstance(self.survey, ArraySurvey) and self.survey.is_table:
            return TableModel(classifier, windows.classes)
        extractor, healthy = self.experiment.features, self.experiment.healthy
        return FaultModel.trained_on(windows, extractor, classifier, features, healthy=healthy)

    def table(self, extractor: Extractor) -> np.ndarray:
        if isinstance(self.survey, ArraySurvey):
            return self.survey.table(extractor, self.workers)
        folder = self.experiment.feature_cache
        return feature_table(self.survey, extractor, workers=self.workers, cache_folder=folder)

    def seed(self, repeat: int) -> int:
        """Shared by everything that is compared within a repeat; unrelated to the split's."""
        return int(np.random.SeedSequence([self.experiment.seed, repeat, 1]).generate_state(1)[0])


@dataclass
class Outcome:
    report: str
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    figures: dict[str, Callable[[], "Figure"]] = field(default_factory=dict)
    """Drawn only once the results are safe, since drawing can fail."""
    model: FaultModel | TableModel | None = None


class Protocol(ABC):
    """What to do with the data: trace a learning curve, compare fixed pipelines, and so on."""

    @abstractmethod
    def check(self, job: Job) -> None:
        """Raise `BearingLabError` if the settings do not fit the data."""

    @abstractmethod
    def run(self, job: Job, log: LogSteps) -> Outcome: ...

    @abstractmethod
    def score(self, job: Job, table: np.ndarray, fold: Fold, repeat: int) -> Mapping[str, float]:
        """The experiment's own pipeline on one fold, as tuning sees it."""

    def leakage(self, job: Job) -> Leakage:
        """What the test windows behind any of the reported scores share with training."""
        return Leakage.measure(job.windows, job.folds)

    def extractors(self, job: Job) -> list[Extractor]:
        return [job.experiment.features]
