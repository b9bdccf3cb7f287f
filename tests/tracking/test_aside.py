"""The run that a second process writes."""

from contextlib import closing
from pathlib import Path

import pytest

from bearinglab.tracking.aside import RunAside
from bearinglab.tracking.store import TrackingError, open_store

pytestmark = pytest.mark.slow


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
