"""Fixed pipelines, each trained on the whole training side and scored on the same folds."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bearinglab.classifiers.fitting import check_classifier, class_probabilities, fit, seeded
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.progress import progress
from bearinglab.domain.rows import Rows
from bearinglab.evaluation.intervals import Estimate
from bearinglab.evaluation.metrics import confusion_matrix, full_scores
from bearinglab.evaluation.splits import Fold
from bearinglab.experiments.definition import Job, LogSteps, Outcome, Protocol
from bearinglab.experiments.per_bearing import per_bearing
from bearinglab.features.base import Extractor
from bearinglab.features.table import check_extractor
from bearinglab.model.fault_model import FaultModel
from bearinglab.reports.tables import text_table

MAIN = "main"


@dataclass(frozen=True)
class Pipeline:
    features: Extractor
    classifier: Any

    def __post_init__(self) -> None:
        check_classifier(self.classifier)


class Tested(NamedTuple):
    probabilities: np.ndarray  # (n_test_windows, n_classes)
    scores: dict[str, float]


@dataclass(frozen=True)
class Holdout(Protocol):
    """Scores the experiment's pipeline and its `rivals`, then fits the former on all labels."""

    rivals: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    shown: tuple[str, ...] = ("accuracy", "balanced_accuracy", "macro_auroc", "false_alarm_rate")
    """The terminal's columns; the first is also drawn."""

    def check(self, job: Job) -> None:
        for name, parts in self.rivals.items():
            if set(parts) != {"features", "classifier"}:
                raise BearingLabError(f"protocol.rivals.{name} needs features and classifier.")
        for extractor in self.extractors(job):
            check_extractor(extractor, job.windows)

    def extractors(self, job: Job) -> list[Extractor]:
        return [pipeline.features for pipeline in self.pipelines(job).values()]

    def pipelines(self, job: Job) -> dict[str, Pipeline]:
        main = Pipeline(job.experiment.features, job.experiment.classifier)
        return {MAIN: main} | {name: Pipeline(**parts) for name, parts in self.rivals.items()}

    def score(self, job: Job, table: np.ndarray, fold: Fold, repeat: int) -> Mapping[str, float]:
        return self.test(job, job.experiment.classifier, table, fold, repeat).scores

    def test(self, job: Job, classifier: Any, table: np.ndarray, fold: Fold, repeat: int) -> Tested:
        windows = job.windows
        model = fitted(job, classifier, table, fold.train, windows.label, repeat)
        probabilities = class_probabilities(model, Rows(table, fold.test), len(windows.classes))
        scores = full_scores(windows.label[fold.test], probabilities, windows.classes)
        return Tested(probabilities, scores)

    def test_all(self, job: Job, name: str, pipeline: Pipeline, folds: list[Fold]) -> list[Tested]:
        test = partial(self.test, job, pipeline.classifier, job.table(pipeline.features))
        with ThreadPoolExecutor(job.workers) as threads:
            return list(progress(name, "fits", threads.map(test, folds, count()), len(folds)))

    def run(self, job: Job, log: LogSteps) -> Outcome:
        labels = round(np.mean([len(fold.train) for fold in job.folds]))
        tested, estimates = {}, {}
        for name, pipeline in self.pipelines(job).items():
            tested[name] = self.test_all(job, name, pipeline, job.folds)
            estimates[name] = Estimate.by_name([each.scores for each in tested[name]])
            log({labels: Estimate.as_metrics(estimates[name], "" if name == MAIN else f"{name}/")})
        return self._outcome(job, tested, estimates)

    def _outcome(
        self, job: Job, tested: dict[str, list[Tested]], estimates: dict[str, dict[str, Estimate]]
    ) -> Outcome:
        from bearinglab.reports import figures

        windows, note = job.windows, str(job.leakage)
        rows = [fold.test for fold in job.folds]
        predicted = [each.probabilities for each in tested[MAIN]]
        counts = confusion_matrix(windows.label[np.concatenate(rows)], np.concatenate(predicted))
        shown = [metric for metric in self.shown if metric in estimates[MAIN]] or ["accuracy"]
        pipelines = self.pipelines(job)
        named = {shown_name(name, pipelines[name]): each for name, each in estimates.items()}
        bars = {name: each[shown[0]] for name, each in named.items()}
        repeats = len(job.folds)
        heading = f"mean [95% interval], {repeats} repeats" if repeats > 1 else "one split"
        return Outcome(
            report=text_table(
                [heading, *shown],
                [[name, *(each[metric] for metric in shown)] for name, each in named.items()],
            ),
            tables={
                "scores": pd.DataFrame(
                    {"pipeline": name, "repeat": repeat, **each.scores}
                    for name, results in tested.items()
                    for repeat, each in enumerate(results)
                ),
                "bearings": per_bearing(windows, zip(rows, predicted, strict=True)),
            },
            figures={
                "scores": figures.score_bars(bars, shown[0], job.title, note),
                "confusion_matrix": figures.confusion(counts, windows.classes, job.title, note),
            },
            model=final_model(job),
        )


def shown_name(name: str, pipeline: Pipeline) -> str:
    parts = f"{type(pipeline.features).__name__} + {type(pipeline.classifier).__name__}"
    return f"{MAIN} ({parts})" if name == MAIN else name


def fitted(
    job: Job, classifier: Any, table: np.ndarray, rows: np.ndarray, codes: np.ndarray, repeat: int
) -> Any:
    copy = seeded(classifier, job.seed(repeat))
    return fit(copy, table[rows], codes[rows], job.windows.bearing[rows])


def final_model(job: Job) -> FaultModel:
    """The experiment's pipeline fitted on every labelled window, for use on new recordings."""
    experiment, windows = job.experiment, job.windows
    table, rows = job.table(experiment.features), np.flatnonzero(windows.label >= 0)
    model = fitted(job, experiment.classifier, table, rows, windows.label, 0)
    return FaultModel.trained_on(windows, experiment.features, model, Rows(table, rows))
