"""The run that a second process writes."""

from contextlib import closing
from pathlib import Path

import pytest
from helpers import SMALL, all_runs, shell, summary

from bearinglab.tracking.aside import RunAside
from bearinglab.tracking.registry import download_model
from bearinglab.tracking.store import TrackingError, open_store

pytestmark = pytest.mark.slow


def test_the_installed_command_leaves_a_whole_run(store):
    """Only a process that has not imported MLflow yet starts a second one."""
    shell("bearinglab", "run", *SMALL, "output_dir=out")
    (run,) = all_runs()
    assert (run.info.run_id, run.info.status) == (summary("out")["run_id"], "FINISHED")
    assert run.data.metrics["accuracy"] == summary("out")["metrics"]["accuracy"]
    assert (run.data.params["repeats"], len(run.inputs.dataset_inputs)) == ("2", 1)
    assert "curves.csv" in [each.path for each in store.client.list_artifacts(run.info.run_id)]
    assert (download_model(store, run.info.run_id, Path()) / "model.json").exists()


def test_a_failure_reaches_the_store_with_what_was_logged_before_it():
    with closing(RunAside()) as run, pytest.raises(ValueError, match="odd"):
        run.open()
        run.shows = lambda name: name != "detail"
        with run.running("trial", {"kind": "test"}):
            run.log_steps({1: {"accuracy": 0.5, "detail": 2}})
            run_id = run.id
            raise ValueError("an odd answer")
    stored = open_store().client.get_run(run_id)
    assert (stored.info.status, stored.data.tags["failure"]) == ("FAILED", "an odd answer")
    assert (stored.data.metrics, run.latest["detail"]) == ({"accuracy": 0.5}, 2)


def test_a_damaged_store_is_refused_before_the_work():
    Path("mlflow.db").write_text("no database")
    with closing(RunAside()) as run, pytest.raises(TrackingError, match=r"mlflow\.db"):
        run.open()
