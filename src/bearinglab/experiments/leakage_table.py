"""The same pipelines under several splits, to show how much of a score is leakage."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from bearinglab.evaluation.distinct_folds import DistinctFolds
from bearinglab.evaluation.intervals import Estimate
from bearinglab.evaluation.leakage import Leakage
from bearinglab.evaluation.over_bearings import PREFIX as OVER_BEARINGS
from bearinglab.evaluation.splits import Fold, Split
from bearinglab.experiments.definition import Job, LogSteps, Outcome
from bearinglab.experiments.holdout import MAIN, Holdout, shown_name
from bearinglab.experiments.results.per_bearing import over_bearings_heading
from bearinglab.reports.tables import text_table

METRIC = "balanced_accuracy"


@dataclass(frozen=True)
class LeakageTable(Holdout):
    """The experiment's own `split` is the last column, after the looser `splits`."""

    splits: Mapping[str, Split] = field(default_factory=dict)

    def check(self, job: Job) -> None:
        super().check(job)
        self._folds(job)

    def leakage(self, job: Job) -> Leakage:
        return Leakage.worst(
            {split: Leakage.measure(job.windows, each) for split, each in self._folds(job).items()}
        )

    def run(self, job: Job, log: LogSteps) -> Outcome:
        folds, records = self._folds(job), []
        rows: list[list[object]] = []
        distinct = {split: DistinctFolds.of(each) for split, each in folds.items()}
        for name, pipeline in self.pipelines(job).items():
            row: list[object] = [shown_name(name, pipeline)]
            by_bearing = None
            for split, each in folds.items():
                tested = self.test_all(job, name, pipeline, each)
                if each is job.folds:
                    estimates = self.estimates(job, tested)
                    by_bearing = estimates.get(OVER_BEARINGS + METRIC)
                else:
                    estimates = distinct[split].by_name([one.scores for one in tested])
                metrics = Estimate.as_metrics(estimates) | {"folds": distinct[split].count}
                prefix = "" if name == MAIN and each is job.folds else f"{name}/{split}/"
                log({0: {prefix + key: value for key, value in metrics.items()}})
                row.append(estimates[METRIC])
                records.append({"pipeline": name, "split": split, **metrics})
            rows.append(row)
            if by_bearing:
                cells = [by_bearing if each is job.folds else "" for each in folds.values()]
                rows.append([f"  {over_bearings_heading(job)}", *cells])
        shared = [Leakage.measure(job.windows, each).level for each in folds.values()]
        table = text_table([METRIC, *folds], [*rows, ["(shared with training)", *shared]])
        notes = [f"{split}: {each}" for split, each in distinct.items()]
        report = "\n".join([table, "", *notes, *job.healthy_notes])
        return Outcome(report, {"leakage": pd.DataFrame(records)})

    def _folds(self, job: Job) -> dict[str, list[Fold]]:
        looser = {name: job.folds_of(split) for name, split in self.splits.items()}
        return looser | {type(job.experiment.split).__name__.removeprefix("By").lower(): job.folds}
