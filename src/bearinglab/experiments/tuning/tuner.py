"""A whole search: trials, the choice, and one look at the test side."""

import re
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, Protocol

import optuna
import pandas as pd
from optuna.trial import FrozenTrial, TrialState

from bearinglab.domain.errors import BearingLabError
from bearinglab.evaluation.distinct_folds import DistinctFolds
from bearinglab.evaluation.splits import Fold
from bearinglab.experiments.definition import Experiment, Job, Outcome
from bearinglab.experiments.provenance import Provenance
from bearinglab.experiments.results.output import TUNING_FILES, check_folder, summary_of
from bearinglab.experiments.results.run_result import TuneResult
from bearinglab.experiments.results.written_files import TUNED
from bearinglab.experiments.runner import keep, recorded, result_of
from bearinglab.experiments.tuning.held_out import HeldOut
from bearinglab.experiments.tuning.search import Search
from bearinglab.experiments.tuning.studies import (
    counted_trials,
    identity,
    one_worker_at_a_time,
    opened_study,
)
from bearinglab.experiments.tuning.trials import (
    Trials,
    Variant,
    short,
    training_side,
    validation_folds,
)
from bearinglab.experiments.untracked import UntrackedRun
from bearinglab.reports.later import later
from bearinglab.reports.tables import text_table
from bearinglab.support.storage import digest_of
from bearinglab.tracking.store import open_store
from bearinglab.tracking.study_run import StudyRun

# Changing these leaves the finished trials valid.
RESUMABLE = ("repeats", *(f"search.{key}" for key in ("trials", "study", "storage", "worker")))
OF_ONE_COMMAND = ("search.trials", "search.worker", "output_dir")
DEFAULT_EXPERIMENT = "envelope_forest"  # which version 1 had without naming it
# While null, these are left out of a study's name, so that studies made without them still resume.
ADDED_SINCE_VERSION_1 = (
    "healthy",
    *(f"dataset.{key}" for key in ("units", "sensitivity", "pattern", "tacho", "pulses_per_turn")),
)
# Likewise for a whole section, while the key that switches it on is null.
ADDED_SECTIONS = {"noise": "noise.snr_db", "imbalance": "imbalance.ratio"}


class Tunable(Protocol):
    """An experiment's config. `params` are the keys that a trial changes, with their values."""

    def variant(self, params: Mapping[str, Any]) -> Experiment: ...

    def settings(self, params: Mapping[str, Any]) -> Mapping[str, object]:
        """All settings, flat, as MLflow shows them."""

    def files(self, params: Mapping[str, Any], held_out: HeldOut) -> Mapping[str, str]:
        """The texts that make up the tuned experiment, if any, by their paths in `output_dir`."""

    def command(self) -> str:
        """The command that runs the tuned experiment."""


def tune(search: Search, config: Tunable, provenance: Provenance, *, track: bool) -> TuneResult:
    """Run the search's remaining trials, choose one and test it."""
    variant = config.variant
    untuned = variant({})
    if folder := untuned.output_dir:
        check_folder(folder, TUNING_FILES)
    base = Job(untuned)
    _check_extremes(search, variant, base)
    fingerprint = _fingerprint(provenance, base)
    name = search.study or f"study-{fingerprint[:10]}"
    tags = {"study": name}
    shown = _shared_part(provenance, search)
    with opened_study(search.storage, name, fingerprint) as study, ExitStack() as stack:
        store = open_store() if track else None
        with one_worker_at_a_time(search.storage):
            run = StudyRun(store, *identity(study)) if store else UntrackedRun()
            stack.enter_context(recorded(run, base, shown, tags, TUNING_FILES))
        trial_tags = provenance.tags() | tags if track else {}
        remaining = Trials(search, study, base, variant, run, trial_tags, config.settings)
        if not remaining.run_remaining():
            text = f"Worker {search.worker} is done. The one with the last trial gives the result."
            return TuneResult(text, summary_of(base, provenance, run.id, {}))
        trials = [trial for trial in counted_trials(study) if trial.state.is_finished()]
        chosen = search.choose(_complete(trials))
        decided = {k: v for k, v in config.settings(chosen.params).items() if search.varies(k)}
        with one_worker_at_a_time(search.storage):
            run.conclude(chosen.number, decided)
        tuned = Job(variant(chosen.params), like=base)
        test_score = _test_score(search, study, base, tuned, chosen)
        split, seed = tuned.experiment.split, tuned.experiment.seed
        (fold,) = split.folds(tuned.windows, seed=seed, repeats=1)  # before any imbalance thins it
        held_out = HeldOut.of_search(split, seed, tuned.windows, fold)
        numbers = {k: v for k, v in chosen.params.items() if isinstance(v, int | float)}
        scores = {"validation": chosen.user_attrs["score"], "test": test_score}
        metrics = {f"{side}/{search.metric}": score for side, score in scores.items()}
        run.log_steps({0: metrics | {f"chosen/{k}": float(v) for k, v in numbers.items()}})
        outcome = _outcome(search, base, trials, chosen, test_score)
        files = config.files(chosen.params, held_out)
        if files:
            outcome.report += f"\nStudy {name}. To use the result: {config.command()}"
        keep(base, provenance, outcome, run, files)
        if folder:
            run.log_file(folder / "config.yaml")  # this worker's, and the run may be a new one
        if folder and files:
            run.log_file(folder / TUNED)
    result = result_of(base, provenance, outcome, run)
    return TuneResult(**vars(result), params=dict(chosen.params))


def _shared_part(provenance: Provenance, search: Search) -> Provenance:
    """What the study's run shows from the start. MLflow cannot change a param later."""
    params = {
        key: value
        for key, value in provenance.params.items()
        if not search.varies(key) and key not in OF_ONE_COMMAND
    }
    words = [w for w in provenance.title.split() if not w.startswith(("worker=", "trials="))]
    return replace(provenance, params=params, title=" ".join(["tune", *words]).removesuffix(" run"))


def _fingerprint(provenance: Provenance, base: Job) -> str:
    unset = [key for key in ADDED_SINCE_VERSION_1 if provenance.params.get(key) is None]
    for section, switch in ADDED_SECTIONS.items():
        if provenance.params.get(switch) is None:
            unset += [key for key in provenance.params if key.startswith(f"{section}.")]
    # Version 1 had no such setting, and a trial runs to its budget whatever a stopping rule says.
    unset += [
        k for k in provenance.params if re.fullmatch(r"protocol\.stopping\..+\.wait_share", k)
    ]
    if provenance.params.get("experiment") == DEFAULT_EXPERIMENT:
        unset.append("experiment")
    return digest_of(provenance.settings_digest((*RESUMABLE, *unset)), base.survey.digest)


def _complete(trials: list[FrozenTrial]) -> list[FrozenTrial]:
    if complete := [trial for trial in trials if trial.state == TrialState.COMPLETE]:
        return complete
    raise BearingLabError(
        f"None of the {len(trials)} trials gave a score, so change search.space or search.metric. "
        f"The first failed with: {trials[0].user_attrs['failure']}"
    )


def _check_extremes(search: Search, variant: Variant, base: Job) -> None:
    """Build the ends of every range, so that a bad one fails before the first trial."""
    for key, distribution in search.distributions.items():
        ends: Any = distribution
        for value in getattr(ends, "choices", None) or (ends.low, ends.high):
            job = Job(variant({key: value}), like=base)
            validation_folds(job, training_side(base, job), 1)


def _test_score(
    search: Search, study: optuna.Study, base: Job, job: Job, chosen: FrozenTrial
) -> float:
    """Kept in the study, so that running a finished search again does not test again."""
    key = f"test_score_of_trial_{chosen.number}"
    if key not in study.user_attrs:
        fold = Fold(training_side(base, job), job.folds[0].test)
        scores = job.experiment.protocol.score(job, job.table(job.experiment.features), fold, 0)
        study.set_user_attr(key, scores[search.metric])
    return float(study.user_attrs[key])


def _outcome(
    search: Search, base: Job, trials: list[FrozenTrial], chosen: FrozenTrial, test_score: float
) -> Outcome:
    table = pd.DataFrame(
        {
            "trial": t.number,
            **t.params,
            "state": "failed" if "failure" in t.user_attrs else t.state.name.lower(),
            "score": t.user_attrs.get("score"),
        }
        for t in trials
    )
    best = max(_complete(trials), key=lambda trial: trial.user_attrs["score"])
    folds = validation_folds(base, base.folds[0].train, search.folds)
    distinct = DistinctFolds.of(folds)
    rows = [
        [
            role,
            *map(short, trial.params.values()),
            distinct.estimate(trial.user_attrs["fold_scores"]),
            test,
        ]
        for role, trial, test in [("best", best, ""), ("chosen", chosen, f"{test_score:.3f}")]
    ]
    header = [f"of {len(trials)} trials", *chosen.params, f"validation {search.metric}", "test"]
    note = " ".join(["Validation folds hold out bearings of the training side.", *folds[0].notes])
    outcome = Outcome(f"{text_table(header, rows)}\n\n{note} {distinct}", tables={"trials": table})
    if failures := [t.user_attrs["failure"] for t in trials if "failure" in t.user_attrs]:
        outcome.report += f"\n{len(failures)} of the trials gave no score. The first: {failures[0]}"
    if search.size:
        outcome.figures["score_against_size"] = later(
            "score_against_size",
            table.dropna(subset="score").rename(columns={search.size: "size"}),
            chosen.number,
            best.user_attrs["score"] - search.tolerance,
            (search.size, f"Validation {search.metric}"),
            base.title,
            note,
        )
    return outcome
