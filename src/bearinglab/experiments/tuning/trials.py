"""Running trials. Nothing here reads a window of the test side."""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import optuna
from optuna.exceptions import StorageInternalError, UpdateFinishedTrialError
from optuna.samplers import PartialFixedSampler, TPESampler
from optuna.trial import FrozenTrial, TrialState

from bearinglab.domain.errors import BearingLabError, require_choice
from bearinglab.evaluation.splits import ByBearing, Fold
from bearinglab.experiments.definition import Experiment, Job
from bearinglab.experiments.tuning.search import Search
from bearinglab.experiments.tuning.studies import counted_trials
from bearinglab.experiments.untracked import Run, UntrackedRun
from bearinglab.support.interrupts import release_databases
from bearinglab.support.process import this_process
from bearinglab.support.progress import progress
from bearinglab.tracking.study_run import StudyRun

POLL_S = 0.5

Variant = Callable[[Mapping[str, Any]], Experiment]
"""Builds the experiment with these config keys changed."""


class _Surplus(Exception):
    """Another worker began the last trial at the same moment."""


class _NoScore(Exception):
    """These settings cannot be scored, though others may."""


def training_side(base: Job, job: Job) -> np.ndarray:
    """The rows of `job` that lie on the training side of the first fold of `base`."""
    train, test = base.folds[0].train, base.folds[0].test
    if job.experiment.window == base.experiment.window:
        return train
    tested = np.union1d(base.windows.take[test], job.windows.take[job.folds[0].test])
    if np.isin(base.windows.take[train], tested).any():
        raise BearingLabError(
            "Searching window settings needs a split that holds out whole recordings, or test "
            "samples would be trained on. Use split=bearing with several recordings a class."
        )
    return np.flatnonzero(np.isin(job.windows.take, base.windows.take[train]))


def validation_folds(job: Job, rows: np.ndarray, count: int) -> list[Fold]:
    folds = ByBearing().folds(job.windows.subset(rows), seed=job.experiment.seed, repeats=count)
    return [replace(fold, train=rows[fold.train], test=rows[fold.test]) for fold in folds]


@dataclass
class Trials:
    search: Search
    study: optuna.Study
    base: Job
    variant: Variant
    parent: StudyRun | UntrackedRun
    tags: Mapping[str, str]
    settings: Callable[[Mapping[str, Any]], Mapping[str, object]]
    """All of a trial's settings, from those that the search varies."""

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
        begun: list[int] = []
        errors: list[BaseException] = []

        def objective(trial: optuna.Trial) -> float:
            begun.append(trial.number)
            try:
                return self._objective(trial)
            except optuna.TrialPruned, _Surplus, UpdateFinishedTrialError:
                raise
            except BaseException as error:
                errors.append(error)
                release_databases(error)
                raise

        try:
            self.study.optimize(objective, n_trials=1, catch=_Surplus)
        except (AssertionError, UnboundLocalError, ValueError, UpdateFinishedTrialError) as error:
            # When Optuna cannot store a result, its clean-up breaks too and hides the cause.
            if errors:
                raise errors[0] from errors[0].__cause__
            if isinstance(error.__context__, KeyboardInterrupt | StorageInternalError):
                raise error.__context__ from None
            # A trial that another worker took for dead and failed is made up for like any other.
            if not begun or self.study.trials[begun[0]].state != TrialState.FAIL:
                raise

    def _objective(self, trial: optuna.Trial) -> float:
        trial.set_user_attr("process", this_process())
        if sum(t.number < trial.number for t in counted_trials(self.study)) >= self.search.trials:
            raise _Surplus
        params = {key: _suggest(trial, key, d) for key, d in self.search.distributions.items()}
        words = (f"{key.rpartition('.')[2]}={short(value)}" for key, value in params.items())
        try:
            with self.parent.trial(trial.number, " ".join(words), self.tags) as run:
                run.log_params(self._all_settings(params))
                scores = self._fold_scores(trial, params, run)
                run.mark_pruned(len(scores) < self.search.folds)
                run.log_steps({0: {f"validation/{self.search.metric}": float(np.mean(scores))}})
        except _NoScore as error:
            trial.set_user_attr("failure", str(error))
            # A FAIL trial is made up for and ignored by the sampler, so it could recur for ever.
            raise optuna.TrialPruned from None
        trial.set_user_attr("score", float(np.mean(scores)))
        trial.set_user_attr("fold_scores", scores)
        if len(scores) < self.search.folds:
            raise optuna.TrialPruned
        return self.search.objective(float(np.mean(scores)), params)

    def _all_settings(self, params: Mapping[str, Any]) -> Mapping[str, object]:
        try:
            return self.settings(params)
        except ValueError, ArithmeticError:  # scoring meets the same error, and reports it
            return {**self.settings({}), **params}

    def _fold_scores(self, trial: optuna.Trial, params: Mapping[str, Any], run: Run) -> list[float]:
        """Equal settings give equal scores, so they are evaluated only once."""
        if twin := self._earlier_twin(trial):
            trial.set_user_attr("same_as", twin.number)
            run.log_tag("same_as", str(twin.number))
            if "failure" in twin.user_attrs:
                raise _NoScore(twin.user_attrs["failure"])
            return list(twin.user_attrs["fold_scores"])
        try:
            return self._validate(trial, params)
        except (ValueError, ArithmeticError) as error:
            raise _NoScore(str(error)) from error

    def _earlier_twin(self, trial: optuna.Trial) -> FrozenTrial | None:
        """The first trial with the same settings, once it has ended."""
        while True:
            earlier = (each for each in counted_trials(self.study) if each.number < trial.number)
            twin = next((each for each in earlier if each.params == trial.params), None)
            if twin is None or twin.state.is_finished():
                return twin
            time.sleep(POLL_S)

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
            if not math.isfinite(scores[-1]):
                raise _NoScore(f"{self.search.metric} is {scores[-1]} on validation fold {repeat}.")
            trial.report(float(np.mean(scores)), repeat)
            # Optuna's median pruner would drop the small forests that the search is after.
            if (
                best
                and repeat
                and np.mean(scores) < np.mean(best["fold_scores"][: repeat + 1]) - margin
            ):
                break
        return scores


def short(value: object) -> object:
    """A searched value as a name or a table shows it."""
    return f"{value:.4g}" if isinstance(value, float) else value


def _suggest(trial: optuna.Trial, key: str, distribution: Any) -> Any:
    if isinstance(distribution, optuna.distributions.CategoricalDistribution):
        return trial.suggest_categorical(key, distribution.choices)
    whole = isinstance(distribution, optuna.distributions.IntDistribution)
    suggest: Any = trial.suggest_int if whole else trial.suggest_float
    return suggest(
        key, distribution.low, distribution.high, step=distribution.step, log=distribution.log
    )
