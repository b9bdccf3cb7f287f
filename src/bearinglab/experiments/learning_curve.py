"""Active learning against random selection and Naive Bayes, label by label."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from bearinglab.active.learner import Learner
from bearinglab.active.strategies import Random
from bearinglab.classifiers.fitting import check_classifier
from bearinglab.classifiers.gaussian_nb import GaussianNaiveBayes
from bearinglab.domain.errors import BearingLabError, require_int
from bearinglab.domain.progress import progress
from bearinglab.domain.rows import Rows
from bearinglab.evaluation.splits import Fold
from bearinglab.experiments.arm import Arm
from bearinglab.experiments.curve_results import CurveResults
from bearinglab.experiments.definition import Job, LogSteps, Outcome, Protocol
from bearinglab.reports.tables import write_csv

ITERATIONS_PER_LOG = 10


@dataclass(frozen=True)
class LearningCurve(Protocol):
    initial_per_class: int = 2
    queries: int = 40
    batch_size: int = 1
    baseline: Any = field(default_factory=GaussianNaiveBayes)

    def __post_init__(self) -> None:
        require_int("protocol.initial_per_class", self.initial_per_class, minimum=0)
        require_int("protocol.queries", self.queries)
        require_int("protocol.batch_size", self.batch_size)
        check_classifier(self.baseline)

    def check(self, job: Job) -> None:
        classes = job.windows.classes
        initial = self.initial_per_class * len(classes)
        for fold in job.folds:
            sizes = np.bincount(job.windows.label[fold.train], minlength=len(classes))
            if sizes.min() < self.initial_per_class:
                raise BearingLabError(
                    f"protocol.initial_per_class is {self.initial_per_class}, but the pool has "
                    f"{sizes.min()} windows of class {classes[sizes.argmin()]}. Lower it."
                )
            if initial + self.queries > len(fold.train):
                raise BearingLabError(
                    f"The budget of {self.queries} queries is larger than the pool, which has "
                    f"{len(fold.train) - initial} windows after the {initial} initial labels. "
                    "Lower protocol.queries or add recordings."
                )

    def run(self, job: Job, log: LogSteps) -> Outcome:
        table = job.table(job.experiment.features)
        repeats = [self._arms(job, table, fold, repeat) for repeat, fold in enumerate(job.folds)]
        results = CurveResults(job, self._label_counts(job), repeats)
        try:
            self._trace(job, results, log)
        except BaseException:
            with suppress(OSError):
                write_csv(results.curves(), job.experiment.output_dir / "curves.partial.csv")
            raise
        return results.outcome()

    def score(self, job: Job, table: np.ndarray, fold: Fold, repeat: int) -> Mapping[str, float]:
        """The active arm's mean over the whole curve."""
        arm = self._arms(job, table, fold, repeat)["active"]
        _advance(arm, self._label_counts(job))
        return {name: float(np.mean([each[name] for each in arm.scores])) for name in arm.scores[0]}

    def _trace(self, job: Job, results: CurveResults, log: LogSteps) -> None:
        arms = [arm for repeat in results.repeats for arm in repeat.values()]
        # All repeats move in step, so that means and intervals can be logged along the way.
        with (
            ThreadPoolExecutor(job.workers) as threads,
            progress("Learning", "fits", total=len(arms) * len(results.labels)) as bar,
        ):
            for first in range(0, len(results.labels), ITERATIONS_PER_LOG):
                counts = results.labels[first : first + ITERATIONS_PER_LOG]
                for _ in threads.map(partial(_advance, counts=counts), arms):
                    bar.update(len(counts))
                log({labels: results.metrics_at(labels) for labels in counts})
        log({results.labels[-1]: results.whole_curve_metrics()})

    def _label_counts(self, job: Job) -> list[int]:
        initial = self.initial_per_class * len(job.windows.classes)
        last = initial + self.queries
        return [count for count in (*range(initial, last, self.batch_size), last) if count]

    def _arms(self, job: Job, table: np.ndarray, fold: Fold, repeat: int) -> dict[str, Arm]:
        experiment, seed = job.experiment, job.seed(repeat)
        rng, labels = np.random.default_rng([seed, 0, 1]), job.windows.label[fold.train]
        initial = [
            rng.permutation(np.flatnonzero(labels == code))[: self.initial_per_class]
            for code in range(len(job.windows.classes))
        ]
        pool, test = Rows(table, fold.train), Rows(table, fold.test)
        # One seed gives the last two arms the very same labels.
        parts = {
            "active": (experiment.classifier, experiment.strategy),
            "random": (experiment.classifier, Random()),
            "naive_bayes": (self.baseline, Random()),
        }
        arms = {}
        for name, (classifier, strategy) in parts.items():
            learner = Learner(
                pool,
                classifier,
                strategy,
                seed=seed,
                classes=job.windows.classes,
                bearings=Rows(job.windows.bearing, fold.train),
            )
            arms[name] = Arm(learner, job.windows, fold, test)
            for position in np.concatenate(initial):
                arms[name].answer(position)
        return arms


def _advance(arm: Arm, counts: list[int]) -> None:
    for labels in counts:
        arm.advance_to(labels)
