"""Fixed pipelines, each trained on the whole training side and scored on the same folds."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from bearinglab.classifiers.fitting import check_classifier, class_probabilities, fit, seeded
from bearinglab.domain.progress import progress
from bearinglab.domain.rows import Rows
from bearinglab.evaluation.intervals import Estimate
from bearinglab.evaluation.metrics import confusion_matrix, curve_scores
from bearinglab.evaluation.splits import Fold
from bearinglab.experiments.definition import Job, LogSteps, Outcome, Protocol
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


@dataclass(frozen=True)
class Holdout(Protocol):
    """Scores the experiment's pipeline and its `rivals`, then fits the former on all labels."""

    rivals: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    def check(self, job: Job) -> None:
        for extractor in self.extractors(job):
            check_extractor(extractor, job.windows)

    def extractors(self, job: Job) -> list[Extractor]:
        return [pipeline.features for pipeline in self.pipelines(job).values()]

    def score(self, job: Job, table: np.ndarray, fold: Fold, repeat: int) -> Mapping[str, float]:
        probabilities = fit_and_test(job, job.experiment.classifier, table, fold, repeat)
        return curve_scores(job.windows.label[fold.test], probabilities)

    def pipelines(self, job: Job) -> dict[str, Pipeline]:
        main = Pipeline(job.experiment.features, job.experiment.classifier)
        return {MAIN: main} | {name: Pipeline(**parts) for name, parts in self.rivals.items()}

    def run(self, job: Job, log: LogSteps) -> Outcome:
        from bearinglab.reports import figures

        truths = [job.windows.label[fold.test] for fold in job.folds]
        labels = round(np.mean([len(fold.train) for fold in job.folds]))
        rows, estimates, predicted = [], {}, {}
        for name, pipeline in self.pipelines(job).items():
            predicted[name] = test_probabilities(job, pipeline, job.folds, name)
            scores = pd.DataFrame(map(curve_scores, truths, predicted[name]))
            rows.append(scores.assign(pipeline=name).rename_axis("repeat").reset_index())
            estimates[name] = {str(metric): Estimate.of(scores[metric]) for metric in scores}
            prefix = "" if name == MAIN else f"{name}/"
            for metric, estimate in estimates[name].items():
                log({labels: estimate.metrics(prefix + metric)})

        counts = confusion_matrix(np.concatenate(truths), np.concatenate(predicted[MAIN]))
        main = f"{job.experiment.name[:40]} (main)"
        estimates = {main if name == MAIN else name: each for name, each in estimates.items()}
        accuracies = {name: scores["accuracy"] for name, scores in estimates.items()}
        note = str(job.leakage)
        return Outcome(
            report=text_table(
                [f"mean [95% interval], {len(job.folds)} repeats", *estimates[main]],
                [[name, *scores.values()] for name, scores in estimates.items()],
            ),
            tables={"scores": pd.concat(rows)},
            figures={
                "scores": figures.score_bars(accuracies, "accuracy", job.title, note),
                "confusion_matrix": figures.confusion(counts, job.windows.classes, job.title, note),
            },
            model=final_model(job),
        )


def test_probabilities(
    job: Job, pipeline: Pipeline, folds: list[Fold], name: str
) -> list[np.ndarray]:
    """For each fold, shape (n_test_windows, n_classes)."""
    predict = partial(fit_and_test, job, pipeline.classifier, job.table(pipeline.features))
    with ThreadPoolExecutor(job.workers) as threads:
        return list(progress(name, "fits", threads.map(predict, folds, count()), len(folds)))


def fit_and_test(
    job: Job, classifier: Any, table: np.ndarray, fold: Fold, repeat: int
) -> np.ndarray:
    labels = job.windows.label[fold.train]
    model = fit(seeded(classifier, job.seed(repeat)), table[fold.train], labels)
    return class_probabilities(model, Rows(table, fold.test), len(job.windows.classes))


def final_model(job: Job) -> FaultModel:
    """The experiment's pipeline fitted on every labelled window, for use on new recordings."""
    experiment, labelled = job.experiment, job.windows.label >= 0
    classifier = seeded(experiment.classifier, job.seed(0))
    fitted = fit(classifier, job.table(experiment.features)[labelled], job.windows.label[labelled])
    return FaultModel.trained_on(job.windows, experiment.features, fitted)
