import shlex
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import optuna
import pandas as pd
import pytest
import yaml
from helpers import FEW_TREES, FOREST, SMALL, all_runs, bearinglab, error_of, shell, summary

from bearinglab import tune
from bearinglab.experiments.learning_curve import LearningCurve
from bearinglab.experiments.tuning import trials
from bearinglab.experiments.tuning.search import Search

SEARCH = (*FEW_TREES, "search.folds=3")
TUNE = ("tune", *SMALL, *FOREST, "dataset.bearings_per_class=4", *SEARCH, "output_dir=out")


def stored_trials():
    return optuna.load_study(study_name=None, storage="sqlite:///optuna.db").trials


def test_the_smallest_forest_within_the_tolerance_is_chosen():
    search = Search(
        {"n": None, "classifier": {"n": {"low": 1, "high": 99}}}, "classifier.n", tolerance=0.02
    )
    trials = [
        optuna.create_trial(
            value=0,
            params={"classifier.n": size},
            distributions=search.distributions,
            user_attrs={"score": score},
        )
        for size, score in {5: 0.87, 20: 0.88, 40: 0.87, 99: 0.9}.items()
    ]
    assert search.choose(trials).params == {"classifier.n": 20}


@pytest.mark.draws
@pytest.mark.slow
def test_a_search_resumes_and_gives_a_config_that_runs(store):
    bearinglab(*TUNE, "search.trials=3")
    bearinglab(*TUNE, "search.trials=5")
    assert len(stored_trials()) == len(pd.read_csv("out/trials.csv")) == 5
    result = summary("out")
    parents = [run.data.tags.get("mlflow.parentRunId") for run in all_runs()]
    assert parents == [None, *[result["run_id"]] * 5]
    (chosen,) = [run.data.params for run in all_runs() if "(chosen)" in run.info.run_name]
    assert chosen["window.samples"] == "4096"
    assert (
        int(chosen["classifier.n_estimators"])
        == result["metrics"]["chosen/classifier.n_estimators"]
    )
    assert Path("out/score_against_size.png").exists()

    bearinglab("run", "experiment=tuned", "--config-dir", "out/conf", "output_dir=again")
    params = store.client.get_run(summary("again")["run_id"]).data.params
    assert (
        int(params["classifier.n_estimators"])
        == result["metrics"]["chosen/classifier.n_estimators"]
    )
    assert summary("again")["dataset_digest"] == result["dataset_digest"]
    shown = store.client.get_run(result["run_id"]).data.params
    assert shown["classifier.n_estimators"] == params["classifier.n_estimators"] != "100"


@pytest.fixture
def scored(monkeypatch):
    """Stands in for the learning curve: lists its calls, and scores with `answer(job)`."""
    calls = SimpleNamespace(jobs=[], folds=[], answer=lambda job: 0.5)

    def score(self, job, table, fold, repeat):
        calls.jobs.append(job)
        calls.folds.append(fold)
        return {"accuracy": calls.answer(job)}

    monkeypatch.setattr(LearningCurve, "score", score)
    return calls


def choices(*sizes):
    listed = ",".join(map(str, sizes))
    return (
        *("search.size=null", "search.space.classifier.n_estimators=null", "search.folds=1"),
        f"+search.space.classifier.max_depth={{choices:[{listed}]}}",
    )


@pytest.mark.slow
def test_the_tuned_experiment_is_tested_only_on_what_tuning_never_saw(store, scored, monkeypatch):
    bearinglab(*TUNE, "seed=3", "search.trials=1")
    bearings = scored.jobs[0].windows.column(lambda info: info.bearing)
    seen = {name for f in scored.folds[:-1] for name in bearings[np.r_[f.train, f.test]]}
    jobs = []
    monkeypatch.setattr(
        "bearinglab.experiments.runner.run_job", lambda job, *_, **__: jobs.append(job)
    )
    tuned = ("run", "experiment=tuned", "--config-dir", "out/conf")

    def share_seen(*overrides):
        bearinglab(*tuned, *overrides)
        tested = np.concatenate([fold.test for fold in jobs[-1].folds])
        names = jobs[-1].windows.column(lambda info: info.bearing)[tested]
        return np.mean([name in seen for name in names])

    assert share_seen() == share_seen("seed=8", "repeats=9", "window.overlap=0.5") == 0
    assert share_seen("held_out=null", "repeats=9") > 0.5
    assert "tuning saw" in error_of(*tuned, "split=time", "split.gap_s=0")
    assert "tuning saw" in error_of(*tuned, "dataset.bearings_per_class=5")

    # As release 0.1.0 wrote it.
    path = Path("out/conf/experiment/tuned.yaml")
    content = yaml.safe_load(path.read_text())
    del content["held_out"]
    path.write_text("# @package _global_\n" + yaml.safe_dump(content))
    assert share_seen("repeats=9") == 0
    assert "with another seed" in error_of(*tuned, "seed=8")


def test_a_trial_without_a_score_costs_only_itself_and_no_setting_is_scored_twice(store, scored):
    scored.answer = lambda job: {1: np.nan, 2: 0.7}[job.experiment.classifier.max_depth]
    printed = bearinglab(*TUNE, *choices(1, 2), "search.trials=5")
    table = pd.read_csv("out/trials.csv")
    outcomes = set(zip(table["classifier.max_depth"], table.state, strict=True))
    assert len(table) == 5 and outcomes == {(1, "failed"), (2, "complete")}
    assert "accuracy is nan" in printed
    assert summary("out")["metrics"]["chosen/classifier.max_depth"] == 2
    assert len(scored.jobs) == 3  # each depth once, then the test side
    assert "None of the 1 trials" in error_of(*TUNE, *choices(1), "search.trials=1")


@pytest.mark.parametrize("moment", ["while scoring", "before its result is stored"])
def test_a_trial_that_another_worker_took_for_dead_is_made_up_for(
    moment, store, scored, monkeypatch
):
    def fail_the_first(*arguments):
        study = optuna.load_study(study_name=None, storage="sqlite:///optuna.db")
        study.tell(0, state=optuna.trial.TrialState.FAIL, skip_if_finished=True)
        return 0.5

    if moment == "while scoring":
        scored.answer = fail_the_first
    else:
        monkeypatch.setattr(Search, "objective", fail_the_first)
    bearinglab(
        *TUNE, *choices(1), "search.trials=1", "search.storage='sqlite:///optuna.db?timeout=5'"
    )
    assert [trial.state.name for trial in stored_trials()] == ["FAIL", "COMPLETE"]


def test_the_test_side_is_scored_once_and_last(monkeypatch):
    folds, score = [], LearningCurve.score

    def spy(self, job, table, fold, repeat):
        folds.append([set(job.windows.bearing[side]) for side in (fold.train, fold.test)])
        return score(self, job, table, fold, repeat)

    monkeypatch.setattr(LearningCurve, "score", spy)
    space = "+search.space.window.samples={choices:[2048,4096]}"
    for _ in range(2):
        tune(*TUNE[1:-1], "features=statistics", space, "search.trials=3", "search.study=kept")
    *validation, (_, test_bearings) = folds
    assert len(validation) >= 6
    for train, held_out in validation:
        assert not train & held_out and not (train | held_out) & test_bearings


@pytest.mark.slow
def test_other_keys_are_searched_and_hopeless_trials_pruned(store):
    easy = [
        "dataset.severity=[5,5]",
        "dataset.bearings_per_class=6",
        "protocol.initial_per_class=9",
    ]
    space = "+search.space.features={choices:[wavelet_packet,raw]}"
    bearinglab(*TUNE, *easy, space, "search.trials=6")
    trials = pd.read_csv("out/trials.csv")
    assert set(trials[trials.state == "pruned"].features) >= {"raw"}
    assert (
        "override /features: wavelet_packet" in Path("out/conf/experiment/tuned.yaml").read_text()
    )
    shown = store.client.get_run(summary("out")["run_id"]).data.params
    assert shown["features"] == "wavelet_packet" and "Wavelet" in shown["features._target_"]


@pytest.mark.slow
def test_parallel_workers_share_one_study(store):
    printed = shell("bearinglab", *TUNE, "-m", "search.worker=0,1", "search.trials=6").stdout
    assert np.sum([trial.state.name != "FAIL" for trial in stored_trials()]) == 6
    assert "To use the result" in printed
    parent, *nested = all_runs()
    assert [run.data.tags["mlflow.parentRunId"] for run in nested] == [parent.info.run_id] * 6
    assert parent.info.status == "FINISHED"


def begun_elsewhere():
    """A trial that a worker on another machine is running."""
    study = optuna.load_study(study_name=None, storage="sqlite:///optuna.db")
    trial = study.ask()
    trial.set_user_attr("process", "elsewhere/1/1.0")
    return study, trial


def test_a_worker_makes_up_for_another_whose_trial_fails(store, monkeypatch):
    bearinglab(*TUNE, "search.trials=1")
    study, trial = begun_elsewhere()
    fail = lambda seconds: study.tell(trial, state=optuna.trial.TrialState.FAIL)  # noqa: E731
    monkeypatch.setattr(trials, "time", SimpleNamespace(sleep=fail))
    assert "of 2 trials" in bearinglab(*TUNE, "search.trials=2")
    assert [trial.state.name == "FAIL" for trial in stored_trials()] == [False, True, False]


def test_the_result_is_left_to_the_worker_with_the_last_trial(store, monkeypatch):
    bearinglab(*TUNE, "search.trials=1")
    study, trial = begun_elsewhere()
    monkeypatch.setattr(trials, "time", SimpleNamespace(sleep=lambda seconds: study.tell(trial, 0)))
    assert "Worker 0 is done" in bearinglab(*TUNE, "search.trials=2")


def test_another_workers_surplus_trial_does_not_hold_back_the_result(store):
    bearinglab(*TUNE, "search.trials=1")
    begun_elsewhere()
    assert "of 1 trials" in bearinglab(*TUNE, "search.trials=1")


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ("+search.space.classifier.trees={low:1,high:5}", "trees"),
        ("search.space.classifier.n_estimators=5", "Give {low"),
        ("+search.space.dataset.seed={low:1,high:5}", "search.space.dataset.seed"),
        ("classifier=svm", "has no n_estimators. Its settings are: C, kernel, gamma"),
        ("split=random +search.space.window.samples={choices:[8192]}", "whole recordings"),
    ],
)
def test_a_bad_search_is_refused_before_any_trial(overrides, expected):
    assert expected in error_of(*TUNE, *overrides.split())
    assert not list(Path().iterdir())


def test_the_remedy_for_a_classifier_without_trees_works():
    remedy = error_of(*TUNE, "classifier=svm").split("one of those: ")[1].replace("SETTING", "C")
    result = tune(*TUNE[1:-1], "classifier=svm", "search.trials=1", *shlex.split(remedy))
    assert 1 <= result.params["classifier.C"] <= 9


@pytest.mark.parametrize(
    "arguments",
    [
        "search.storage=postgresql://lab:hunter2@127.0.0.1:1/db",
        "-m search.worker=0,1 search.storage=postgresql://lab:a/hunter2@127.0.0.1:1/db",
        "search.storage=postgresql://127.0.0.1:1/db?password=hunter2",
        "search.storge=postgresql://lab:hunter2@127.0.0.1:1/db",
        "search.storage=${oc.env:STUDY_URL}",
    ],
)
def test_a_password_in_the_storage_url_is_refused_unseen(arguments, monkeypatch, capsys):
    monkeypatch.setenv("STUDY_URL", "postgresql://lab:hunter2@127.0.0.1:1/db")
    message = error_of(*TUNE, *arguments.split())
    assert "~/.pgpass" in message and "PGPASSWORD" in message
    assert "hunter2" not in message + capsys.readouterr().err
    assert not list(Path().iterdir())


def test_a_named_study_refuses_other_settings(store):
    bearinglab(*TUNE, "search.study=mine", "search.trials=1")
    assert "other settings" in error_of(*TUNE, "search.study=mine", "search.metric=macro_f1")
