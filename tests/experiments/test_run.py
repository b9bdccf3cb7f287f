import contextlib
import os
import pty
import subprocess
import termios
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from background import forked
from helpers import BIN, FOREST, SMALL, bearinglab, composed, error_of, options, shell, summary

from bearinglab import run
from bearinglab.config.build import build_part
from bearinglab.model.folder import load_model
from bearinglab.tracking.store import open_store


@pytest.mark.draws
@pytest.mark.slow
def test_a_run_leaves_its_whole_record():
    printed = bearinglab("run", *SMALL, "output_dir=out")
    assert "simulated" in printed and "share no bearing" in printed and "bearinglab ui" in printed

    curves, client = pd.read_csv("out/curves.csv"), open_store().client
    assert list(curves) == ["arm", "repeat", "labels", "accuracy", "confident_accuracy", "macro_f1"]
    stored = client.get_run(summary("out")["run_id"])
    assert stored.info.status == "FINISHED"
    assert stored.data.metrics.items() < summary("out")["metrics"].items()
    assert len(stored.data.metrics) < 40 and "gain/accuracy" in stored.data.metrics
    assert summary("out")["settings"]["protocol.queries"] == 4
    final = pd.read_csv("out/final_scores.csv").groupby("arm").macro_auroc.mean()
    assert final["random"] == pytest.approx(summary("out")["metrics"]["random/macro_auroc"])
    assert stored.data.params["protocol.queries"] == "4"
    assert stored.data.tags["dataset_digest"] == summary("out")["dataset_digest"]
    assert stored.data.tags["shares_bearing"] == "False"
    for arm, prefix in {"active": "", "random": "random/", "naive_bayes": "naive_bayes/"}.items():
        history = client.get_metric_history(stored.info.run_id, f"{prefix}macro_f1")
        means = curves[curves.arm == arm].groupby("labels").macro_f1.mean()
        assert {point.step: point.value for point in history} == pytest.approx(means.to_dict())
        assert list(means.index) == [8, 9, 10, 11, 12]
    artifacts = {artifact.path for artifact in client.list_artifacts(stored.info.run_id)}
    assert {"config.yaml", "queries.csv", "learning_curve.png", "confusion_matrix.png"} < artifacts


def test_arms_share_their_start_and_never_query_a_test_window():
    tables = run(*SMALL, *FOREST).tables
    queries = tables["queries"].query("repeat == 0")
    windows = queries.groupby("arm").window.apply(list)
    assert windows["active"][:8] == windows["random"][:8] != windows["active"][-8:]
    assert windows["random"] == windows["naive_bayes"]
    assert not set(queries.recording) & set(tables["predictions"].recording)


def test_one_or_two_workers_give_identical_results():
    one, two = (
        run(*SMALL, *FOREST, "features=emd", f"workers={n}", f"feature_cache=cache{n}").tables
        for n in (1, 2)
    )
    for name in ("curves", "queries"):
        assert one[name].equals(two[name])


def test_the_git_commit_is_recorded(store):
    shell("git", "init", "-q")
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    shell("git", *identity, "commit", "--allow-empty", "-m", "Start")
    bearinglab("run", *SMALL, "output_dir=out")
    tags = open_store().client.get_run(summary("out")["run_id"]).data.tags
    assert tags["mlflow.source.git.commit"] == shell("git", "rev-parse", "HEAD").stdout.strip()


@pytest.mark.parametrize(
    "group", ["dataset", "features", "classifier", "strategy", "split", "protocol", "experiment"]
)
def test_every_config_builds(group):
    np.savez("mine.npz", X=[[0.0]], y=["a"], groups=[1])
    for option in options(group):
        config = composed(f"{group}={option}", *["dataset.path=mine.npz"] * (option == "arrays"))
        for key in ("dataset", "window", "features", "classifier", "strategy", "split", "protocol"):
            assert type(build_part(config, key)).__name__ == config[key]._target_.split(".")[-1]


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ("repaets=3", "repaets"),
        ("+repaets=3", "Unknown key repaets"),
        ("classifier.n_trees=3", "n_trees"),
        ("classifier=forest +classifier.n_trees=3", "n_trees"),
        ("features=emdd", "wavelet_packet"),
        ("seed=[", "Cannot read the override"),
        ("repeats=0", "repeats is 0"),
        ("classifier=forest classifier.n_estimators=-1", "n_estimators"),
        ("features=emd features.n_imfs=many", "features.n_imfs is 'many'"),
        ("protocol.queries=5000", "larger than the pool"),
        ("protocol.initial_per_class=500", "initial_per_class is 500"),
        ("window.samples=100000", "one window needs 100000"),
        ("dataset=cwru dataset.loads_hp=[7]", "Choose from: 0, 1, 2, 3"),
        ("experiment=al_forest dataset.loads_hp=[2]", "99.mat, 107.mat, 120.mat, 132.mat"),
    ],
)
def test_bad_input_is_refused_before_any_work(overrides, expected, monkeypatch):
    monkeypatch.setenv("BEARINGLAB_CACHE", "cache")
    assert expected in error_of("run", *overrides.split())
    assert not list(Path().iterdir())


def test_the_installed_command_fails_without_a_traceback():
    done = shell("bearinglab", "run", "repaets=3", check=False)
    assert done.returncode == 1 and "repaets" in done.stderr and "Traceback" not in done.stderr


def test_an_unknown_option_gets_the_list_of_options_and_no_more():
    message = error_of("run", "features=emdd")
    assert all(option in message for option in options("features"))
    assert "search path" not in message and "provider=" not in message


def test_a_closed_pipe_ends_the_command_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    command = [BIN / "bearinglab", "run", "--cfg", "job"]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in Path(folder).rglob("*")}


@pytest.mark.slow
def test_a_reused_folder_loses_the_earlier_runs_files_and_no_others(store):
    bearinglab("run", *SMALL, *FOREST, "output_dir=out")
    own = {"notes.csv", "scores.png"}
    for name in own:
        Path("out", name).write_text("mine")
    for folder in ("out", "fresh"):
        bearinglab("tune", *SMALL, *FOREST, "search.trials=1", f"output_dir={folder}")
    assert files_in("out") == files_in("fresh") | own and "model" not in files_in("out")


@pytest.mark.parametrize(
    ("content", "expected"), [("[]", "list of written files"), ('{"format_version": 9}', "Upgrade")]
)
def test_an_unreadable_list_of_written_files_is_left_alone(content, expected, store):
    Path("written.json").write_text(content)
    assert expected in error_of("run", *SMALL, "output_dir=.")
    assert Path("written.json").read_text() == content


def test_a_config_that_would_be_silently_ignored_is_refused():
    Path("mine/features").mkdir(parents=True)
    Path("mine/features/emd.yaml").write_text("n_imfs: 2")
    assert "name of a bundled config" in error_of("run", "--config-dir", "mine")


def test_any_scikit_learn_classifier_works_from_the_users_folder(store):
    Path("mine/classifier").mkdir(parents=True)
    Path("mine/classifier/knn.yaml").write_text("_target_: sklearn.neighbors.KNeighborsClassifier")
    bearinglab("run", *SMALL, "classifier=knn", "output_dir=out", "--config-dir", "mine")
    assert type(load_model(Path("out/model")).classifier).__name__ == "KNeighborsClassifier"


def test_a_folder_name_with_a_question_mark_and_a_deleted_experiment(monkeypatch):
    Path("why? 100% é").mkdir()
    monkeypatch.chdir("why? 100% é")
    store = open_store()
    store.client.delete_experiment(store.experiment_id)
    bearinglab("run", *SMALL, "output_dir=out")
    assert open_store().client.get_run(summary("out")["run_id"]).info.status == "FINISHED"
    assert [path.name for path in Path("..").iterdir()] == ["why? 100% é"]


@pytest.mark.parametrize("override", ["split=bearing", "dataset=simulated", "protocol=holdout"])
def test_a_group_override_replaces_a_papers_choice(override):
    group = override.split("=")[0]
    assert composed("experiment=al_forest", override)[group] == composed(override)[group]


@pytest.mark.slow
def test_a_terminal_gets_a_clock_and_a_file_does_not(store, monkeypatch):
    monkeypatch.delenv("BEARINGLAB_QUIET", raising=False)
    reader, writer = pty.openpty()
    termios.tcsetwinsize(writer, (24, 80))
    shown = b""
    with subprocess.Popen([BIN / "bearinglab", "compare"], stderr=writer):
        os.close(writer)
        with contextlib.suppress(OSError):  # how Linux reports a terminal's end
            while more := os.read(reader, 2**16):  # an unread terminal would block the command
                shown += more
    assert b"Comparing" in shown
    with forked("compare") as redirected:
        redirected.wait()
        printed = redirected.log.read_text()
    assert "No sweep" in printed and "Comparing" not in printed


def test_features_need_neither_labels_nor_a_split():
    Path("loose").mkdir()
    np.save("loose/a.npy", np.random.default_rng(0).standard_normal(3000))
    given = ("dataset=files", "dataset.path=loose", "dataset.rate_hz=1000", "features=spectrum")
    assert "3 windows, 64 features" in bearinglab("features", *given)
