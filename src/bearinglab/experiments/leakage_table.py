"""The same pipelines under several splits, to show how much of a score is leakage."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from bearinglab.evaluation.intervals import Estimate
from bearinglab.evaluation.leakage import Leakage
from bearinglab.evaluation.splits import Fold, Split
from bearinglab.experiments.definition import Job, LogSteps, Outcome
from bearinglab.experiments.holdout import MAIN, Holdout, shown_name
from bearinglab.reports.tables import text_table

METRIC = "balanced_accuracy"


@dataclass(frozen=True)
class LeakageTable(Holdout):
    """The experiment's own `split` is the last column, after the looser `splits`."""

    splits: Mapping[str, Split] = field(default_factory=dict)

    def check(self, job: Job) -> None:
        super().check(job)
        self._folds(job)

    def run(self, job: Job, log: LogSteps) -> Outcome:
        folds, rows, records = self._folds(job), [], []
        for name, pipeline in self.pipelines(job).items():
            row: list[object] = [shown_name(name, pipeline)]
            for split, each in folds.items():
                scores = [tested.scores for tested in self.test_all(job, name, pipeline, each)]
                estimates = Estimate.by_name(scores)
                is_own = name == MAIN and each is job.folds
                log({0: Estimate.as_metrics(estimates, "" if is_own else f"{name}/{split}/")})
                row.append(estimates[METRIC])
                records.append({"pipeline": name, "split": split, **Estimate.as_metrics(estimates)})
            rows.append(row)
        shared = [Leakage.measure(job.windows, each).level for each in folds.values()]
        report = text_table([METRIC, *folds], [*rows, ["(shared with training)", *shared]])
        return Outcome(f"{report}\n\nFor the last column:", {"leakage": pd.DataFrame(records)})

    def _folds(self, job: Job) -> dict[str, list[Fold]]:
        seed, repeats = job.experiment.seed, job.experiment.repeats
        looser = {
            name: split.folds(job.windows, seed=seed, repeats=repeats)
            for name, split in self.splits.items()
        }
        return looser | {type(job.experiment.split).__name__.removeprefix("By").lower(): job.folds}
