"""Active learning against random selection and Naive Bayes, label by label."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from bearinglab.active.learner import Learner
from bearinglab.active.stopping import StoppingRule
from bearinglab.active.strategies import Random
from bearinglab.classifiers.base import Classifier
from bearinglab.classifiers.fitting import check_classifier
from bearinglab.classifiers.gaussian_nb import GaussianNaiveBayes
from bearinglab.classifiers.on_samples import SampleClassifier
from bearinglab.domain.errors import BearingLabError
from bearinglab.evaluation.splits import Fold
from bearinglab.experiments.arm import Arm
from bearinglab.experiments.definition import Job, LogSteps, Outcome, Protocol
from bearinglab.experiments.labeller import Labeller
from bearinglab.experiments.results.curves import CurveResults
from bearinglab.experiments.results.written_files import run_outputs
from bearinglab.reports.tables import write_csv
from bearinglab.support.progress import progress
from bearinglab.support.rows import Rows
from bearinglab.support.settings import Count, ShareOrAll, Whole, check, check_settings
from bearinglab.support.turns import in_turns

ITERATIONS_PER_LOG = 10
SMALL_POOL = 500  # windows; on more, NumPy's calls are long enough for free threads to gain


@dataclass(frozen=True)
class LearningCurve(Protocol):
    uses_test_table = True

    initial_per_class: Whole = 2
    queries: Count = 40
    batch_size: Count = 1
    labeller: Labeller = field(default_factory=Labeller)
    stopping: Mapping[str, StoppingRule] | None = None
    targets: Sequence[float] = ()
    baseline: Any = field(default_factory=GaussianNaiveBayes)

    def __post_init__(self) -> None:
        check_settings(self, "protocol.")
        for target in np.ravel(self.targets).tolist():
            check("An entry of protocol.targets (a fraction)", target, ShareOrAll)
        check_classifier(self.baseline)

    def check(self, job: Job) -> None:
        job.experiment.strategy.check(job.windows.classes)
        classes, unit = job.windows.classes, self.labeller.unit
        per_class = self._initial_per_class(job.folds[0])
        initial, folds = per_class * len(classes), job.folds
        if _has_given_labels(folds[0]):  # a machine with a smaller pool just runs out
            folds = [max(folds, key=lambda fold: len(self._askable(job, fold)))]
        for fold in folds:
            labels = job.windows.label[fold.train[self._askable(job, fold)]]
            sizes = np.bincount(labels, minlength=len(classes))
            if sizes.min() < per_class:
                raise BearingLabError(
                    f"protocol.initial_per_class is {self.initial_per_class}, but the pool has "
                    f"{sizes.min()} {unit}s of class {classes[sizes.argmin()]}. Lower it."
                )
            if initial + self.queries > len(labels):
                raise BearingLabError(
                    f"The budget of {self.queries} queries is larger than the pool, which has "
                    f"{len(labels) - initial} {unit}s after the {initial} initial labels. "
                    "Lower protocol.queries or add recordings."
                )

    def run(self, job: Job, log: LogSteps) -> Outcome:
        table = job.table(job.experiment.features)
        tables = table, job.test_table(job.experiment.features, table)
        repeats = [self._arms(job, *tables, fold, repeat) for repeat, fold in enumerate(job.folds)]
        results = CurveResults(
            job, self._label_counts(job), repeats, np.ravel(self.targets), list(self.stopping or {})
        )
        try:
            self._trace(job, results, log)
        except BaseException:
            if folder := job.experiment.output_dir:
                with suppress(OSError, BearingLabError), run_outputs(folder).writing() as scratch:
                    write_csv(results.curves(), scratch / "curves.partial.csv")
            raise
        return results.outcome()

    def score(self, job: Job, table: np.ndarray, fold: Fold, repeat: int) -> Mapping[str, float]:
        """The active arm's mean over the whole curve."""
        arm = self.active_arm(job, table, fold, repeat)
        return {name: float(np.mean([each[name] for each in arm.scores])) for name in arm.scores[0]}

    def active_arm(self, job: Job, table: np.ndarray, fold: Fold, repeat: int) -> Arm:
        """One repeat run to its budget, without the baselines."""
        test_table = job.test_table(job.experiment.features, table)
        arm = self._arms(job, table, test_table, fold, repeat)["active"]
        _advance(arm, self._label_counts(job))
        return arm

    def _trace(self, job: Job, results: CurveResults, log: LogSteps) -> None:
        arms = [arm for repeat in results.repeats for arm in repeat.values()]
        advance = in_turns(_advance) if _has_tiny_steps(job) else _advance
        # All repeats move in step, so that means and intervals can be logged along the way.
        with (
            ThreadPoolExecutor(job.workers) as threads,
            progress("Learning", "fits", total=len(arms) * len(results.labels)) as bar,
        ):
            for first in range(0, len(results.labels), ITERATIONS_PER_LOG):
                counts = results.labels[first : first + ITERATIONS_PER_LOG]
                for _ in threads.map(partial(advance, counts=counts), arms):
                    bar.update(len(counts))
                log({labels: results.metrics_at(labels) for labels in counts})
        log({results.labels[-1]: results.whole_curve_metrics()})

    def _label_counts(self, job: Job) -> list[int]:
        initial = self._initial_per_class(job.folds[0]) * len(job.windows.classes)
        last = initial + self.queries
        counts = [*range(initial, last, self.batch_size), last]
        return counts if initial or _has_given_labels(job.folds[0]) else counts[1:]

    def _initial_per_class(self, fold: Fold) -> int:
        return 0 if _has_given_labels(fold) else self.initial_per_class

    def _askable(self, job: Job, fold: Fold) -> np.ndarray:
        """One position in the pool for each possible answer."""
        firsts = np.unique(self.labeller.units(job.windows, fold.train), return_index=True)[1]
        return firsts if fold.is_given is None else firsts[~fold.is_given[firsts]]

    def _arms(
        self, job: Job, table: np.ndarray, test_table: np.ndarray, fold: Fold, repeat: int
    ) -> dict[str, Arm]:
        experiment, seed = job.experiment, job.seed(repeat)
        windows, askable = job.windows, self._askable(job, fold)
        rng, labels = np.random.default_rng([seed, 0, 1]), windows.label[fold.train[askable]]
        initial = [
            rng.permutation(askable[labels == code])[: self._initial_per_class(fold)]
            for code in range(len(job.windows.classes))
        ]
        units = windows.observation[fold.train] if self.labeller.unit == "recording" else None
        labeller = partial(self.labeller.answer, windows, seed=seed)
        # One seed gives the last two arms the very same labels.
        parts = {
            "active": (experiment.classifier, experiment.strategy),
            "random": (experiment.classifier, Random()),
            "naive_bayes": (self.baseline, Random()),
        }
        arms = {}
        for name, (classifier, strategy) in parts.items():
            learner = Learner(
                Rows(table, fold.train),
                classifier,
                strategy,
                seed=seed,
                classes=windows.classes,
                bearings=Rows(windows.bearing, fold.train),
                units=units,
            )
            rules = (name == "active" and self.stopping) or {}
            arms[name] = Arm(learner, windows, test_table, fold, labeller, rules)
            arms[name].start_with(np.concatenate(initial))
        return arms


def _has_given_labels(fold: Fold) -> bool:
    return fold.is_given is not None


def _has_tiny_steps(job: Job) -> bool:
    """Only our own classifiers of features are known to be quick, or else to give way."""
    classifier = job.experiment.classifier
    is_quick = isinstance(classifier, Classifier) and not isinstance(classifier, SampleClassifier)
    return is_quick and len(job.windows) <= SMALL_POOL


def _advance(arm: Arm, counts: list[int]) -> None:
    for labels in counts:
        arm.advance_to(labels)
