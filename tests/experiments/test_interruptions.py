import contextlib
import os
import signal
import sqlite3
import time
from pathlib import Path

import psutil
import pytest
from background import forked, mlflow_server
from helpers import (
    FOREST,
    SMALL,
    all_runs,
    bearinglab,
    error_of,
    free_port,
    shell,
    started,
    summary,
    wait_until,
)

from bearinglab.tracking.registry import download_model
from bearinglab.tracking.store import open_store

TUNE = ("tune", *SMALL, *FOREST)
QUICK = ("features=statistics", "classifier=gaussian_nb")
LONG = (
    "run",
    *FOREST,
    "dataset.bearings_per_class=3",
    "dataset.speeds_rpm=[1800]",
    "window.samples=1024",
    "repeats=20",
    "protocol.queries=150",
    "features=statistics",
    "output_dir=out",
)


def rows(database, table):
    with contextlib.suppress(sqlite3.Error):
        connection = sqlite3.connect(f"file:{database}?mode=ro", uri=True)
        with contextlib.closing(connection):
            return connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0]
    return 0


def assert_ended(processes):
    def is_alive(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 60
    while alive := list(filter(is_alive, processes)):
        assert time.monotonic() < deadline, alive
        time.sleep(0.05)


PHASES = {
    "store creation": (LONG, lambda: list(Path().glob(".partial-*.db"))),
    "feature caching": (
        ("run", *SMALL, "features=eemd", "feature_cache=cache"),
        lambda: list(Path().glob("cache/*.npy")),
    ),
    "loop": (LONG, lambda: rows("mlflow.db", "metrics")),
    "tuning": (
        (*TUNE, "search.trials=500"),
        lambda: rows("optuna.db", "trial_intermediate_values") > 3,
    ),
}


# SIGINT and SIGTERM share a handler, so they take turns.
@pytest.mark.parametrize(
    ("phase", "stop"),
    [
        *zip(PHASES, [signal.SIGINT, signal.SIGTERM] * 2, strict=True),
        *((phase, signal.SIGKILL) for phase in PHASES),
    ],
)
@pytest.mark.slow
def test_an_interrupted_command_leaves_a_usable_project(phase, stop, request):
    if phase != "store creation":
        request.getfixturevalue("store")
    command, has_begun = PHASES[phase]
    with forked(*command) as process:
        wait_until(has_begun, process)
        workers = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(stop)
        assert process.wait() == (-stop if stop == signal.SIGKILL else 130)
        assert_ended(workers)
        printed = process.log.read_text()
    assert stop == signal.SIGKILL or printed.endswith("Stopped.\n")

    runs = all_runs()
    assert "RUNNING" not in [run.info.status for run in runs]
    assert [run.info.status for run in runs[:1]] == (
        [] if phase == "store creation" else ["KILLED"]
    )
    if phase == "loop":
        assert "accuracy" in runs[0].data.metrics and not Path("out/summary.json").exists()
        assert Path("out/curves.partial.csv").exists() == (stop != signal.SIGKILL)
    if phase == "tuning":
        total = rows("optuna.db", "trials") + 1
        assert f"of {total} trials" in bearinglab(*TUNE, f"search.trials={total}")
    else:
        assert "MLflow run" in bearinglab("run", *SMALL, *QUICK, "feature_cache=cache")


@pytest.mark.slow
def test_ctrl_c_on_a_sweep_leaves_no_run_running(store):
    with started("bearinglab", *LONG, "-m", "hydra.launcher.n_jobs=2") as sweep:
        wait_until(lambda: rows("mlflow.db", "params"), sweep)
        workers = psutil.Process(sweep.pid).children(recursive=True)
        os.killpg(sweep.pid, signal.SIGINT)
        assert sweep.wait() == 130
        assert_ended(workers)
    # Opening the store again would itself end an abandoned run.
    assert [run.info.status for run in store.client.search_runs([store.experiment_id])] == [
        "KILLED"
    ]


def test_workers_end_with_a_killed_parent():
    script = """
import time, joblib
from bearinglab.support.process import tie_workers_to_this_process
tie_workers_to_this_process()
job = lambda: (print("begun", flush=True), time.sleep(600))
joblib.Parallel(2, backend="loky")([joblib.delayed(job)()])  # one worker stays idle
"""
    with started("python", "-c", script) as parent:
        wait_until(lambda: "begun" in parent.log.read_text(), parent)
        workers = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
        assert len(workers) >= 2
        assert_ended(workers)


def test_an_interrupt_that_lands_in_a_finaliser_still_stops_the_command():
    script = """
import signal, time, weakref
from bearinglab.support.interrupts import stop_on_signals
stop_on_signals()
try:
    weakref.finalize(set(), signal.raise_signal, signal.SIGTERM)
    for _ in range(3000):
        time.sleep(0.01)
except KeyboardInterrupt:
    print("stopped")
"""
    done = shell("python", "-c", script)
    assert (done.stdout, done.stderr) == ("stopped\n", "")


def test_an_interrupt_that_breaks_a_librarys_clean_up_still_reads_as_a_stop(monkeypatch, capsys):
    def cut_short(arguments):
        try:
            raise KeyboardInterrupt
        finally:
            raise AttributeError("half-built")

    monkeypatch.setattr("bearinglab.cli.run.run", cut_short)
    with pytest.raises(SystemExit, match="130"):
        bearinglab("run")
    assert capsys.readouterr().err == "Stopped.\n"


@pytest.mark.slow
def test_results_survive_a_tracking_server_that_goes_away(monkeypatch, empty_database):
    monkeypatch.setenv("MLFLOW_EXPERIMENT_NAME", "served")  # whose files go through the server
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    with (
        mlflow_server(empty_database) as server,
        forked(*LONG, "repeats=3", MLFLOW_TRACKING_URI=server.url) as run,
    ):
        wait_until(lambda: rows("server.db", "metrics"), run)
        os.killpg(server.pid, signal.SIGKILL)
        assert run.wait() == 1
        printed = run.log.read_text()
    assert "results are safe in out" in printed and "Traceback" not in printed
    assert "gain/accuracy" in summary("out")["metrics"] and Path("out/model/model.json").exists()

    monkeypatch.setenv("MLFLOW_TRACKING_URI", "sqlite:///server.db")
    (logged,) = all_runs()
    assert logged.info.status == "KILLED" and "accuracy" in logged.data.metrics


@pytest.mark.parametrize(
    ("uri", "expected"),
    [
        ("http://user:secret@{}", "does not answer"),
        ("http://{}?token=secret", "does not answer"),
        ("htp://user:secret@{}", "unsupported URI"),
        ("http://user:secret/2@{}", "not a valid URL"),
        ("postgresql://user:a@secret@{}/runs", "not a valid URL"),
        ("user:secret@{}", "not a valid URL"),
    ],
)
def test_a_bad_server_is_reported_before_the_work_without_its_password(
    uri, expected, monkeypatch, capsys
):
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri.format(f"127.0.0.1:{free_port()}"))
    message = error_of("run", *SMALL)
    assert expected in message and "secret" not in message + capsys.readouterr().err
    assert not list(Path().iterdir())


@pytest.mark.slow
def test_sigterm_stops_a_job_under_submitit(store):
    with forked(*TUNE, "search.trials=500", "hydra/launcher=submitit_local", "-m") as waiting:
        wait_until(lambda: rows("mlflow.db", "metrics"), waiting)
        job_pid = int(all_runs()[0].data.tags["process"].split("/")[1])
        os.kill(job_pid, signal.SIGTERM)
        assert waiting.wait() == 1
        printed = waiting.log.read_text()
    assert "Job 0 was stopped" in printed and "Traceback" not in printed
    run = all_runs()[0]
    assert (run.info.status, run.data.tags["failure"]) == ("KILLED", "KeyboardInterrupt()")


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs Linux's resource limits")
@pytest.mark.parametrize(("room", "results_fit"), [(600_000, True), (3000, False)])
@pytest.mark.slow
def test_a_full_disk(store, room, results_fit):
    """A limit on file size makes writes fail as a full disk does, and needs no privileges."""
    with forked(*LONG, "repeats=2", "workers=1") as run:
        wait_until(lambda: rows("mlflow.db", "metrics"), run)
        psutil.Process(run.pid).rlimit(psutil.RLIMIT_FSIZE, (room, room))
        assert run.wait() == 1
        printed = run.log.read_text()
    assert "disk space" in printed and "Traceback" not in printed
    assert Path("out/summary.json").exists() == results_fit
    assert not list(Path().rglob(".partial-*"))
    bearinglab("run", *SMALL)
    broken, later = all_runs()
    assert broken.info.status in ("FAILED", "KILLED") and later.info.status == "FINISHED"


@pytest.mark.slow
def test_a_moved_project_keeps_its_artifacts_and_models(monkeypatch, tmp_path):
    Path("old é").mkdir()
    monkeypatch.chdir("old é")
    bearinglab("run", *SMALL, "output_dir=out")
    bearinglab("register", summary("out")["run_id"], "pumps")
    monkeypatch.chdir((tmp_path / "old é").rename(tmp_path / "new"))

    bearinglab("run", *SMALL)
    store = open_store()
    assert (download_model(store, summary("out")["run_id"], Path()) / "model.json").exists()
    assert "/new/mlruns/" in store.client.get_model_version_download_uri("pumps", "1")
    assert not (tmp_path / "old é").exists()
