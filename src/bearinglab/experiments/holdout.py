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
from bearinglab.evaluation.intervals import Estimate
from bearinglab.evaluation.metrics import full_scores
from bearinglab.evaluation.over_bearings import PREFIX as OVER_BEARINGS
from bearinglab.evaluation.splits import Fold
from bearinglab.experiments.array_survey import TableModel
from bearinglab.experiments.definition import Job, LogSteps, Outcome, Protocol
from bearinglab.experiments.results.per_bearing import (
    bearing_intervals,
    over_bearings_heading,
    per_bearing,
    pooled_confusion,
)
from bearinglab.features.base import Extractor
from bearinglab.model.fault_model import FaultModel
from bearinglab.reports.later import later
from bearinglab.reports.tables import text_table
from bearinglab.support.progress import progress
from bearinglab.support.rows import Rows, Table

MAIN = "main"


@dataclass(frozen=True)
class Pipeline:
    features: Extractor
    classifier: Any

    def __post_init__(self) -> None:
        check_classifier(self.classifier)


class Tested(NamedTuple):
    outputs: np.ndarray  # (n_test_windows, n_classes)
    scores: dict[str, float]


@dataclass(frozen=True)
class Holdout(Protocol):
    """Scores the experiment's pipeline and its `rivals`, then fits the former on all labels."""

    uses_test_table = True

    rivals: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    shown: tuple[str, ...] = ("accuracy", "balanced_accuracy", "macro_auroc", "false_alarm_rate")
    """The terminal's columns; the first is also drawn."""

    def check(self, job: Job) -> None:
        for name, parts in self.rivals.items():
            if set(parts) != {"features", "classifier"}:
                raise BearingLabError(f"protocol.rivals.{name} needs features and classifier.")
        for pipeline in self.pipelines(job).values():
            job.check_extractor(pipeline.features)

    def extractors(self, job: Job) -> list[Extractor]:
        return [job.experiment.features, *(parts["features"] for parts in self.rivals.values())]

    def pipelines(self, job: Job) -> dict[str, Pipeline]:
        main = Pipeline(job.experiment.features, job.experiment.classifier)
        rivals = {name: Pipeline(**parts) for name, parts in self.rivals.items()}
        return {MAIN: main} | {
            name: Pipeline(*job.suited(rival.features, rival.classifier))
            for name, rival in rivals.items()
        }

    def score(self, job: Job, table: np.ndarray, fold: Fold, repeat: int) -> Mapping[str, float]:
        tables = table, job.test_table(job.experiment.features, table)
        return self.test(job, job.experiment.classifier, *tables, fold, repeat).scores

    def adapted(self, job: Job, classifier: Any) -> Any:
        """What is fitted in place of `classifier`, both to be scored and to be saved."""
        return classifier

    def outputs(self, job: Job, model: Any, features: Table) -> np.ndarray:
        """What the model is scored on, with a column per class."""
        return class_probabilities(model, features, len(job.windows.classes))

    def probabilities(self, job: Job, outputs: np.ndarray) -> np.ndarray:
        """What the model's `predict_proba` makes of these `outputs`."""
        return outputs

    def measure(self, job: Job, truth: np.ndarray, outputs: np.ndarray) -> dict[str, float]:
        """The scores of `outputs` against the true class codes."""
        return full_scores(truth, outputs, job.windows.classes, job.healthy)

    def test(
        self,
        job: Job,
        classifier: Any,
        table: np.ndarray,
        test_table: np.ndarray,
        fold: Fold,
        repeat: int,
    ) -> Tested:
        model = self._fitted(job, classifier, table, fold.train, repeat)
        outputs = self.outputs(job, model, Rows(test_table, fold.test))
        return Tested(outputs, self.measure(job, job.windows.label[fold.test], outputs))

    def test_all(self, job: Job, name: str, pipeline: Pipeline, folds: list[Fold]) -> list[Tested]:
        table = job.table(pipeline.features)
        test_table = job.test_table(pipeline.features, table)
        test = partial(self.test, job, pipeline.classifier, table, test_table)
        with ThreadPoolExecutor(job.workers) as threads:
            return list(progress(name, "fits", threads.map(test, folds, count()), len(folds)))

    def run(self, job: Job, log: LogSteps) -> Outcome:
        # At step 0: thousands of labels as the step would squeeze the curves that share its charts.
        labels = round(float(job.distinct.mean([len(fold.train) for fold in job.folds])))
        log({0: {"folds": job.distinct.count, "labels": labels}})
        tested, estimates = {}, {}
        for name, pipeline in self.pipelines(job).items():
            tested[name] = self.test_all(job, name, pipeline, job.folds)
            estimates[name] = self.estimates(job, tested[name])
            log({0: Estimate.as_metrics(estimates[name], "" if name == MAIN else f"{name}/")})
        return self._outcome(job, tested, estimates)

    def estimates(self, job: Job, tested: list[Tested]) -> dict[str, Estimate]:
        """Each score under the job's own split, over folds and, if they are unseen, bearings."""
        outputs = [each.outputs for each in tested]
        by_bearing = bearing_intervals(job, outputs, partial(self.measure, job))
        by_fold = job.distinct.by_name([each.scores for each in tested])
        return by_fold | {OVER_BEARINGS + name: each for name, each in by_bearing.items()}

    def _outcome(
        self, job: Job, tested: dict[str, list[Tested]], estimates: dict[str, dict[str, Estimate]]
    ) -> Outcome:
        classes, captions = job.windows.classes, (job.title, f"{job.distinct} {job.leakage}")
        predicted = [self.probabilities(job, each.outputs) for each in tested[MAIN]]
        counts = pooled_confusion(job, predicted)
        shown = [metric for metric in self.shown if metric in estimates[MAIN]] or ["accuracy"]
        pipelines = self.pipelines(job)
        named = {shown_name(name, pipelines[name]): each for name, each in estimates.items()}
        bars = {name: each[shown[0]] for name, each in named.items()}
        return Outcome(
            report=_report(job, named, shown, _by_held_out(job, tested[MAIN], shown)),
            tables={
                "scores": pd.DataFrame(
                    {"pipeline": name, "repeat": repeat, **each.scores}
                    for name, results in tested.items()
                    for repeat, each in enumerate(results)
                ),
                "folds": job.distinct.table(),
                "bearings": per_bearing(job, predicted),
            },
            figures={
                "scores": later("score_bars", bars, shown[0], *captions),
                "confusion_matrix": later("confusion", counts, classes, *captions),
            },
            model=self._final_model(job),
        )

    def _fitted(
        self, job: Job, classifier: Any, table: np.ndarray, rows: np.ndarray, repeat: int
    ) -> Any:
        copy = self.adapted(job, seeded(classifier, job.seed(repeat)))
        return fit(copy, table[rows], job.windows.label[rows], job.windows.bearing[rows])

    def _final_model(self, job: Job) -> FaultModel | TableModel:
        """The scored pipeline fitted on every labelled window, for use on new recordings."""
        experiment, windows = job.experiment, job.windows
        table, rows = job.table(experiment.features), np.flatnonzero(windows.label >= 0)
        model = self._fitted(job, experiment.classifier, table, rows, 0)
        return job.model(windows, model, Rows(table, rows))


def shown_name(name: str, pipeline: Pipeline) -> str:
    parts = f"{type(pipeline.features).__name__} + {type(pipeline.classifier).__name__}"
    return f"{MAIN} ({parts})" if name == MAIN else name


def _by_held_out(job: Job, tested: list[Tested], shown: list[str]) -> list[str]:
    """The lines of a table with a row for each machine or load of a rotation."""
    scores = pd.DataFrame(each.scores for each in tested).reindex(columns=shown)
    means = scores.groupby(np.array([fold.held_out for fold in job.folds])).mean()
    rows = [
        [name, *("" if np.isnan(value) else f"{value:.3f}" for value in values)]
        for name, *values in means.itertuples()
    ]
    return [text_table([f"{MAIN}, tested on", *shown], rows), ""] if rows else []


def _report(
    job: Job, pipelines: Mapping[str, Mapping[str, Estimate]], shown: list[str], details: list[str]
) -> str:
    rows: list[list[object]] = []
    for name, estimates in pipelines.items():
        rows.append([name, *(estimates[metric] for metric in shown)])
        by_bearing = [estimates.get(OVER_BEARINGS + metric, "") for metric in shown]
        if any(by_bearing):
            rows.append([f"  {over_bearings_heading(job)}", *by_bearing])
    table = text_table(["pipeline", *shown], rows)
    return "\n".join([table, "", *details, str(job.distinct), *job.healthy_notes])
