"""Races and interrupts in the MLflow and Optuna databases, each forced to its worst moment."""

import contextlib
import signal
import sqlite3
import threading

import optuna
import pytest
from helpers import FEW_TREES, FOREST, SMALL, all_runs, bearinglab, error_of
from sqlalchemy import Engine, event

from bearinglab.tracking.run import tracked_run

TUNE = ("tune", *SMALL, *FOREST, *FEW_TREES, "search.folds=2")


@contextlib.contextmanager
def once(moment, words, action):
    """Act inside the first statement of this thread that holds these words."""
    waiting = [action]

    def listener(connection, cursor, statement, *more):
        if waiting and words in statement and threading.current_thread() is threading.main_thread():
            waiting.pop()()

    event.listen(Engine, moment, listener)
    try:
        yield
    finally:
        event.remove(Engine, moment, listener)
    assert not waiting


def test_two_jobs_log_the_same_new_dataset_at_once(store):
    with tracked_run(store, "slow", {}) as slow, tracked_run(store, "quick", {}) as quick:
        overtake = lambda: quick.log_dataset("pumps", "abc")  # noqa: E731
        with once("before_cursor_execute", "INSERT INTO datasets", overtake):
            slow.log_dataset("pumps", "abc")
    linked = [[each.dataset.name for each in run.inputs.dataset_inputs] for run in all_runs()]
    assert linked == [["pumps"], ["pumps"]]


@pytest.mark.parametrize("words", ["FROM latest_metrics", "FROM trial_params"])
def test_an_interrupt_inside_a_query_leaves_stores_that_open(store, words):
    terminate = lambda: signal.raise_signal(signal.SIGTERM)  # noqa: E731
    # A notebook keeps the traceback, and `stopped` does the same here.
    with once("after_cursor_execute", words, terminate), pytest.raises(SystemExit) as stopped:
        bearinglab(*TUNE, "search.trials=500", "search.storage='sqlite:///optuna.db?timeout=1'")
    for database in ("mlflow.db", "optuna.db"):
        with contextlib.closing(sqlite3.connect(database, timeout=0)) as connection:
            connection.execute("BEGIN EXCLUSIVE")
    assert stopped.value.code == 130 and all_runs()[0].info.status == "KILLED"


def test_a_study_storage_that_fails_midway_gives_one_plain_error(store, monkeypatch):
    def fail(*arguments, **options):
        raise optuna.exceptions.StorageInternalError("disk I/O error")

    crashes = []
    monkeypatch.setattr(threading, "excepthook", crashes.append)
    monkeypatch.setattr(optuna.storages.RDBStorage, "record_heartbeat", fail)
    monkeypatch.setattr(optuna.storages.RDBStorage, "set_trial_state_values", fail)
    assert "study storage optuna.db: disk I/O error" in error_of(*TUNE, "search.trials=1")
    assert all_runs()[0].info.status == "FAILED" and not crashes
