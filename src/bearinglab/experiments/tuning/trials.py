"""Running trials. Nothing here reads a window of the test side."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import optuna
from optuna.exceptions import StorageInternalError
from optuna.samplers import PartialFixedSampler, TPESampler
from optuna.trial import TrialState

from bearinglab.domain.errors import BearingLabError, require_choice
from bearinglab.domain.process import this_process
from bearinglab.domain.progress import progress
from bearinglab.evaluation.splits import ByBearing, Fold
from bearinglab.experiments.definition import Experiment, Job
from bearinglab.experiments.tuning.search import Search
from bearinglab.experiments.tuning.studies import counted_trials
from bearinglab.tracking.run import TrackedRun

POLL_S = 0.5

Variant = Callable[[Mapping[str, Any]], Experiment]
"""Builds the experiment with these config keys changed."""


class _Surplus(Exception):
    """Another worker began the last trial at the same moment."""


def training_side(base: Job, job: Job) -> np.ndarray:
    """The rows of `job` that lie on the training side of the first fold of `base`."""
    train, test = base.folds[0].train, base.folds[0].test
    if job.experiment.window == base.experiment.window:
        return train
    if np.isin(base.windows.take[train], base.windows.take[test]).any():
        raise BearingLabError(
            "Searching window settings needs a split that holds out whole recordings, or test "
            "samples would be trained on. Use split=bearing with several recordings a class."
        )
    return np.flatnonzero(np.isin(job.windows.take, base.windows.take[train]))


def validation_folds(job: Job, rows: np.ndarray, count: int) -> list[Fold]:
    folds = ByBearing().folds(job.windows.subset(rows), seed=job.experiment.seed, repeats=count)
    return [Fold(rows[fold.train], rows[fold.test], fold.notes) for fold in folds]


@dataclass
class Trials:
    search: Search
    study: optuna.Study
    base: Job
    variant: Variant
    parent: TrackedRun
    tags: Mapping[str, str]

    def run_remaining(self) -> bool:
        """Returns once all trials have ended; True for the one worker that is to give the result.

        Workers wait for each other, so all judge by the same trials, and make up for one that dies.
        """
        total, had_ended = self.search.trials, True
        with progress("Tuning", "trials", total=total) as bar:
            while True:
                trials = counted_trials(self.study)[:total]
                running = sum(trial.state == TrialState.RUNNING for trial in trials)
                bar.update(len(trials) - running - bar.n)
                if len(trials) < total:
                    self._run_one(len(trials))
                elif running:
                    time.sleep(POLL_S)
                else:
                    return had_ended or trials[-1].user_attrs.get("process") == this_process()
                had_ended = False

    def _run_one(self, count: int) -> None:
        # Workers that shared a seed would propose the same trials.
        entropy = [self.base.experiment.seed, self.search.worker, count]
        seed = int(np.random.SeedSequence(entropy).generate_state(1)[0])
        sampler = TPESampler(seed=seed, n_startup_trials=6)
        self.study.sampler = PartialFixedSampler(self.search.ladder(count), sampler)
        try:
            self.study.optimize(self._objective, n_trials=1, catch=_Surplus)
        except (AssertionError, UnboundLocalError) as error:
            # When Optuna cannot store a result, its clean-up breaks too and hides the cause.
            if isinstance(error.__context__, KeyboardInterrupt | StorageInternalError):
                raise error.__context__ from None
            raise

    def _objective(self, trial: optuna.Trial) -> float:
        trial.set_user_attr("process", this_process())
        if sum(t.number < trial.number for t in counted_trials(self.study)) >= self.search.trials:
            raise _Surplus
        params = {key: _suggest(trial, key, d) for key, d in self.search.distributions.items()}
        name = " ".join([f"trial {trial.number}", *(f"{k}={v}" for k, v in params.items())])
        with self.parent.nested(name[:250], self.tags) as run:
            run.log_params(params)
            scores = self._validate(trial, params)
            run.log_tag("pruned", str(len(scores) < self.search.folds))
            run.log_steps({0: {f"validation/{self.search.metric}": float(np.mean(scores))}})
        trial.set_user_attr("score", float(np.mean(scores)))
        trial.set_user_attr("fold_scores", scores)
        if len(scores) < self.search.folds:
            raise optuna.TrialPruned
        return self.search.objective(float(np.mean(scores)), params)

    def _validate(self, trial: optuna.Trial, params: Mapping[str, Any]) -> list[float]:
        """Scores fold by fold, stopping once the trial is hopelessly behind."""
        job = Job(self.variant(params), like=self.base)
        table = job.table(job.experiment.features)
        folds = validation_folds(job, training_side(self.base, job), self.search.folds)
        complete = self.study.get_trials(deepcopy=False, states=[TrialState.COMPLETE])
        best = max((t.user_attrs for t in complete), key=lambda t: t["score"], default=None)
        margin = self.search.tolerance + self.search.prune_margin
        scores: list[float] = []
        for repeat, fold in enumerate(folds):
            found = job.experiment.protocol.score(job, table, fold, repeat)
            require_choice("search.metric, under this protocol,", self.search.metric, found)
            scores.append(found[self.search.metric])
            trial.report(float(np.mean(scores)), repeat)
            # Optuna's median pruner would drop the small forests that the search is after.
            if (
                best
                and repeat
                and np.mean(scores) < np.mean(best["fold_scores"][: repeat + 1]) - margin
            ):
                break
        return scores


def _suggest(trial: optuna.Trial, key: str, distribution: Any) -> Any:
    if isinstance(distribution, optuna.distributions.CategoricalDistribution):
        return trial.suggest_categorical(key, distribution.choices)
    whole = isinstance(distribution, optuna.distributions.IntDistribution)
    suggest: Any = trial.suggest_int if whole else trial.suggest_float
    return suggest(
        key, distribution.low, distribution.high, step=distribution.step, log=distribution.log
    )
