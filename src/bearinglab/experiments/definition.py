"""An experiment as typed objects, and what a protocol gets and gives."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import joblib
import numpy as np
import pandas as pd

from bearinglab.active.strategies import Strategy
from bearinglab.classifiers.fitting import check_classifier
from bearinglab.classifiers.on_samples import SampleClassifier
from bearinglab.datasets.arrays import Arrays
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.health import HealthyNames, healthy_classes, require_healthy
from bearinglab.domain.recording import Dataset
from bearinglab.domain.windows import Windows
from bearinglab.evaluation.distinct_folds import DistinctFolds
from bearinglab.evaluation.imbalance import Imbalance
from bearinglab.evaluation.leakage import Leakage
from bearinglab.evaluation.splits import Fold, Split
from bearinglab.experiments.array_survey import ArraySurvey, GivenFeatures, TableModel
from bearinglab.experiments.noise import Noise
from bearinglab.features.base import Extractor
from bearinglab.features.table import check_extractor, feature_table
from bearinglab.features.time_domain import RawSamples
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
    protocol: Protocol
    output_dir: Path | None = None
    seed: Whole = 0
    repeats: Count = 10
    workers: Count | None = None
    feature_cache: str | None = None
    skip_finished: Switch = False
    healthy: HealthyNames = None
    noise: Noise = field(default_factory=Noise)
    imbalance: Imbalance = field(default_factory=Imbalance)

    def __post_init__(self) -> None:
        check_settings(self, "")
        check_classifier(self.classifier)
        kinds = {"dataset": Dataset, "features": Extractor, "strategy": Strategy}
        kinds |= {"split": Split, "protocol": Protocol, "noise": Noise, "imbalance": Imbalance}
        for key, kind in kinds.items():
            if not isinstance(getattr(self, key), kind):
                raise BearingLabError(
                    f"{key} is a {type(getattr(self, key)).__name__}. "
                    f"It, or its _target_, must be a kind of {kind.__module__}.{kind.__name__}."
                )


class Job:
    """An experiment whose data is read and split, and whose settings are known to fit it."""

    def __init__(
        self, experiment: Experiment, like: Job | None = None, *, only_features: bool = False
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
        self._check_noise()
        if only_features:  # they need neither labels nor a split
            return
        require_healthy("healthy", experiment.healthy, self.windows.classes)
        self.folds: list[Fold] = self.folds_of(experiment.split)
        experiment.protocol.check(self)
        features, classifier = self.suited(experiment.features, experiment.classifier)
        self.experiment = replace(experiment, features=features, classifier=classifier)

    def folds_of(self, split: Split) -> list[Fold]:
        """One fold for each repeat, with the experiment's imbalance."""
        experiment, seed = self.experiment, self.experiment.seed
        folds = split.folds(self.windows, seed=seed, repeats=experiment.repeats)
        return experiment.imbalance.thinned(self.windows, folds, healthy=self.healthy, seed=seed)

    def suited(self, features: Extractor, classifier: Any) -> tuple[Extractor, Any]:
        """A pipeline's two parts, made ready for this split and these classes."""
        self._check_samples_reach(classifier, features)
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
        facts = filter(None, [f"{self.dataset_name} data", str(self.experiment.noise)])
        return f"{self.experiment.name} ({', '.join(facts)})"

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
        """One row for each window, as training hears it."""
        is_clean = self.experiment.noise.is_on_test_side_only
        return self._table(self.survey if is_clean else self._with_noise, extractor)

    def test_table(self, extractor: Extractor, table: np.ndarray) -> np.ndarray:
        """One row for each window, as testing hears it: `table`, unless only testing is noisy."""
        if self.experiment.noise.is_on_test_side_only:
            return self._table(self._with_noise, extractor)
        return table

    def _table(self, survey: Survey | ArraySurvey, extractor: Extractor) -> np.ndarray:
        if isinstance(survey, ArraySurvey):
            return survey.table(extractor, self.workers)
        folder = self.experiment.feature_cache
        return feature_table(survey, extractor, workers=self.workers, cache_folder=folder)

    @cached_property
    def _with_noise(self) -> Survey | ArraySurvey:
        noise, seed = self.experiment.noise, self.experiment.seed
        if noise.snr_db is None:
            return self.survey
        return self.survey.altered(partial(noise.added_to, seed=seed))

    def _check_noise(self) -> None:
        noise, protocol = self.experiment.noise, self.experiment.protocol
        if noise.snr_db is not None and isinstance(self.experiment.features, GivenFeatures):
            raise BearingLabError(
                "noise.snr_db needs signals, and the rows of X are taken for features. "
                "If they are windows of samples, give rate_hz."
            )
        if noise.is_on_test_side_only and not protocol.uses_test_table:
            raise BearingLabError(
                f"{type(protocol).__name__} would test on clean signals. Use noise.side=both, or "
                "have it test on job.test_table and set its uses_test_table."
            )

    def _check_samples_reach(self, classifier: Any, features: Extractor) -> None:
        """A classifier of samples would run on any features, and give a poor score in silence."""
        for part in (classifier, *classifier.get_params().values()):
            if isinstance(part, SampleClassifier) and not isinstance(features, GivenFeatures):
                if not isinstance(features, RawSamples):
                    raise BearingLabError(
                        f"{type(part).__name__} reads samples, not {type(features).__name__}. "
                        f"Use experiment={part.extra}, or features=raw features.unit_rms=true."
                    )
                part.require_length(int(self.windows.lengths.min()))

    def seed(self, repeat: int) -> int:
        """Shared by everything that is compared within a repeat; unrelated to the split's."""
        return int(np.random.SeedSequence([self.experiment.seed, repeat, 1]).generate_state(1)[0])


@dataclass
class Outcome:
    report: str
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    figures: dict[str, Callable[[], Figure]] = field(default_factory=dict)
    """Drawn only once the results are safe, since drawing can fail."""
    model: FaultModel | TableModel | None = None


class Protocol(ABC):
    """What to do with the data: trace a learning curve, compare fixed pipelines, and so on."""

    uses_test_table: ClassVar[bool] = False
    """Whether its test rows come from `Job.test_table`, which `noise.side=test` needs."""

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
