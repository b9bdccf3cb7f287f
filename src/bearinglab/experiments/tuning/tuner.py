"""A whole search: trials, the choice, and one look at the test side."""

from collections.abc import Callable, Mapping
from typing import Any

import optuna
import pandas as pd
from optuna.trial import FrozenTrial, TrialState

from bearinglab.domain.storage import digest_of
from bearinglab.evaluation.intervals import Estimate
from bearinglab.evaluation.splits import Fold
from bearinglab.experiments.definition import Job, Outcome
from bearinglab.experiments.provenance import Provenance
from bearinglab.experiments.runner import keep, recorded, report
from bearinglab.experiments.tuning.search import Search
from bearinglab.experiments.tuning.studies import counted_trials, opened_study
from bearinglab.experiments.tuning.trials import Trials, Variant, training_side, validation_folds
from bearinglab.reports.tables import text_table
from bearinglab.tracking.store import open_store

# Changing these leaves the finished trials valid.
RESUMABLE = ("repeats", *(f"search.{key}" for key in ("trials", "study", "storage", "worker")))


def tune(
    search: Search,
    variant: Variant,
    provenance: Provenance,
    write_config: Callable[[Mapping[str, Any]], str],
) -> str:
    """`write_config` saves the chosen settings and says how to use them. Returns the report."""
    base = Job(variant({}))
    _check_extremes(search, variant, base)
    fingerprint = digest_of(provenance.settings_digest(RESUMABLE), base.survey.digest)
    name = search.study or f"study-{fingerprint[:10]}"
    tags = {"study": name}
    with (
        opened_study(search.storage, name, fingerprint) as study,
        recorded(open_store(), base, provenance, tags) as run,
    ):
        if not Trials(search, study, base, variant, run, provenance.tags() | tags).run_remaining():
            return f"Worker {search.worker} is done. The one with the last trial gives the result."
        trials = [trial for trial in counted_trials(study) if trial.state.is_finished()]
        chosen = search.choose([trial for trial in trials if trial.state == TrialState.COMPLETE])
        test_score = _test_score(search, study, base, variant, chosen)
        numbers = {k: v for k, v in chosen.params.items() if isinstance(v, int | float)}
        metrics = {f"chosen/{key}": float(value) for key, value in numbers.items()}
        metrics[f"validation/{search.metric}"] = chosen.user_attrs["score"]
        run.log_steps({0: metrics | {f"test/{search.metric}": test_score}})
        outcome = _outcome(search, base, trials, chosen, test_score)
        outcome.report += f"\nStudy {name}. {write_config(chosen.params)}"
        keep(base, outcome, run)
        run.log_file(base.experiment.output_dir / "conf" / "experiment" / "tuned.yaml")
    return report(base, outcome, run.id)


def _check_extremes(search: Search, variant: Variant, base: Job) -> None:
    """Build the ends of every range, so that a bad one fails before the first trial."""
    for key, distribution in search.distributions.items():
        ends: Any = distribution
        for value in getattr(ends, "choices", None) or (ends.low, ends.high):
            job = Job(variant({key: value}), like=base)
            validation_folds(job, training_side(base, job), 1)


def _test_score(
    search: Search, study: optuna.Study, base: Job, variant: Variant, chosen: FrozenTrial
) -> float:
    """Kept in the study, so that running a finished search again does not test again."""
    key = f"test_score_of_trial_{chosen.number}"
    if key not in study.user_attrs:
        job = Job(variant(chosen.params), like=base)
        fold = Fold(training_side(base, job), job.folds[0].test)
        scores = job.experiment.protocol.score(job, job.table(job.experiment.features), fold, 0)
        study.set_user_attr(key, scores[search.metric])
    return float(study.user_attrs[key])


def _outcome(
    search: Search, base: Job, trials: list[FrozenTrial], chosen: FrozenTrial, test_score: float
) -> Outcome:
    from bearinglab.reports.figures import score_against_size

    table = pd.DataFrame(
        {
            "trial": t.number,
            **t.params,
            "state": t.state.name.lower(),
            "score": t.user_attrs["score"],
        }
        for t in trials
    )
    complete = [trial for trial in trials if trial.state == TrialState.COMPLETE]
    best = max(complete, key=lambda trial: trial.user_attrs["score"])
    rows = [
        [
            role,
            *map(_short, trial.params.values()),
            Estimate.of(trial.user_attrs["fold_scores"]),
            test,
        ]
        for role, trial, test in [("best", best, ""), ("chosen", chosen, f"{test_score:.3f}")]
    ]
    header = [f"of {len(trials)} trials", *chosen.params, f"validation {search.metric}", "test"]
    (fold,) = validation_folds(base, base.folds[0].train, 1)
    note = " ".join(["Validation folds hold out bearings of the training side.", *fold.notes])
    outcome = Outcome(f"{text_table(header, rows)}\n\n{note}", tables={"trials": table})
    if search.size:
        outcome.figures["score_against_size"] = score_against_size(
            table.rename(columns={search.size: "size"}),
            chosen.number,
            best.user_attrs["score"] - search.tolerance,
            (search.size, f"Validation {search.metric}"),
            base.title,
            note,
        )
    return outcome


def _short(value: object) -> object:
    return f"{value:.4g}" if isinstance(value, float) else value
