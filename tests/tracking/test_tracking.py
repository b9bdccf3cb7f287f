"""Names, pages and addresses of the MLflow store."""

import socket
import time
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import SMALL, all_runs, bearinglab, error_of, free_port, summary
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bearinglab.datasets.simulated import Simulated
from bearinglab.domain.errors import BearingLabError
from bearinglab.tracking import paging, repair
from bearinglab.tracking import store as store_module
from bearinglab.tracking.names import mlflow_name
from bearinglab.tracking.registry import run_of_model
from bearinglab.tracking.run import TrackedRun, tracked_run
from bearinglab.tracking.search import runs_with
from bearinglab.tracking.store import open_store

AWKWARD = ["a+b", "a&b", "a_b", mlflow_name("a+b"), "", ".", "..", "..a", "/a", "a/", "a//b"]
AWKWARD += ["a/./b", "a/../b", "a/..", "a\n", "caf\udce9", "x" * 300, "x" * 301]


def test_any_name_is_logged_and_none_replaces_another(store):
    numbers = {name: float(number) for number, name in enumerate(AWKWARD)}
    with tracked_run(store, "caf\udce9" * 100, dict.fromkeys(AWKWARD, "caf\udce9")) as run:
        run.log_steps({0: numbers})
        run.log_params(numbers)
        run.log_tag("late+tag", "x" * 9000)
        run.log_dataset("caf\udce9" * 200, "abc")
    (logged,) = all_runs()
    assert logged.info.status == "FINISHED" and run.latest == numbers
    for name, number in numbers.items():
        key = mlflow_name(name)
        assert logged.data.metrics[key] == float(logged.data.params[key]) == number
        assert logged.data.tags[key] == r"caf\xe9"


@settings(max_examples=150)
@given(st.text("a./+ ") | st.text())
@example("recall/../..")
def test_mlflow_accepts_every_fitted_name(name):
    from mlflow.utils.validation import path_not_unique, validate_param_and_metric_name

    fitted = mlflow_name(name)
    assert validate_param_and_metric_name(fitted) and not path_not_unique(fitted)
    is_valid = validate_param_and_metric_name(name) and not path_not_unique(name)
    assert (fitted == name) == bool(is_valid)


def test_a_run_with_a_compound_label_finishes(store, monkeypatch):
    plain = Simulated.recordings

    def relabelled(self):
        return (replace(r, label=r.label.replace("ball", "inner+outer")) for r in plain(self))

    monkeypatch.setattr(Simulated, "recordings", relabelled)
    bearinglab(
        "run", *SMALL[:-1], "protocol=yes_no", "~protocol.rivals.published", "output_dir=out"
    )
    (run,) = all_runs()
    area = summary("out")["metrics"]["auroc_inner+outer"]
    assert run.data.metrics[mlflow_name("auroc_inner+outer")] == area
    assert run.info.status == "FINISHED"


def test_searches_read_every_page(store, monkeypatch):
    monkeypatch.setattr(paging, "PAGE_SIZE", 2)
    for name in "abcde":
        (run := TrackedRun(store)).start(name, {"sweep": "one"})
        store.client.create_registered_model(name)
    store.client.create_model_version("e", "model", run.id)
    assert run_of_model(store, "e") == run.id
    assert len(runs_with(store, "sweep", "one")) == 5
    monkeypatch.setattr(repair, "has_died", lambda process: True)
    assert [run.info.status for run in all_runs()] == ["KILLED"] * 5


@pytest.mark.parametrize(
    "uri",
    [
        "sqlite:///mlflow.db?timeout=30",
        "sqlite+pysqlite:///mlflow.db?timeout=30",
        "sqlite:///file:mlflow.db?uri=true&timeout=30",
    ],
)
def test_a_query_is_no_part_of_the_file_name(store, monkeypatch, uri):
    with tracked_run(store, "earlier", {}):
        pass
    before = set(Path().iterdir())
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
    assert [run.info.run_name for run in all_runs()] == ["earlier"]
    assert open_store().uri.endswith("/mlflow.db?timeout=30")
    assert set(Path().iterdir()) == before


@pytest.mark.parametrize(
    ("uri", "expected"),
    [
        ("sqlite:///:memory:", "names no file"),
        ("sqlite:///file:mlflow.db?uri=true&mode=ro", "'mode'. Choose from: timeout"),
        ("sqlite:///mlflow.db?timeout=long", "bad option"),
        ("sqlite:///old.db?timeout=5", "Rename that file to old.db"),
    ],
)
def test_a_sqlite_uri_that_cannot_be_followed_is_refused(store, monkeypatch, uri, expected):
    Path("old.db?timeout=5").write_text("as release 0.1.0 named it")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
    with pytest.raises(BearingLabError, match=expected):
        open_store()


@pytest.mark.parametrize("kind", ["postgresql", "sqlite"])
def test_a_database_that_is_down_is_reported_without_retries(monkeypatch, kind):
    if kind == "postgresql":
        pytest.importorskip("psycopg")
        uri = f"postgresql+psycopg://user:secret@127.0.0.1:{free_port()}/runs"
    else:
        Path("folder/inside").mkdir(parents=True)
        uri = "sqlite:///folder"
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
    monkeypatch.setattr(time, "sleep", lambda seconds: pytest.fail("waited to try again"))
    message = error_of("run", *SMALL)
    assert "Cannot use the MLflow store" in message and "secret" not in message


def test_a_server_that_hangs_is_reported(monkeypatch):
    monkeypatch.setattr(store_module, "SERVER_PATIENCE_S", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{silent.getsockname()[1]}")
        with pytest.raises(BearingLabError, match="does not answer"):
            open_store()
