"""A real `mlflow server` that keeps its runs in PostgreSQL."""

import os
import uuid

import pytest
import sqlalchemy
from background import mlflow_server
from helpers import FOREST, SMALL, all_runs, bearinglab, summary

from bearinglab.diagnosis import diagnose_signal
from bearinglab.tracking.colours import COLOUR_TAG
from bearinglab.tracking.run import PARENT_TAG

POSTGRES = os.environ.get("BEARINGLAB_TEST_POSTGRES")


@pytest.fixture
def new_database():
    """MLflow cannot share one with Optuna, whose table of migrations has the same name."""
    if not POSTGRES:
        pytest.skip("set BEARINGLAB_TEST_POSTGRES to a database's URL")
    name = f"runs_{uuid.uuid4().hex}"
    engine = sqlalchemy.create_engine(POSTGRES, isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        yield engine.url.set(database=name).render_as_string(hide_password=False)
        connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    engine.dispose()


@pytest.mark.slow
def test_a_sweep_a_model_and_a_study_go_through_the_server(new_database, monkeypatch, tmp_path):
    small = (*SMALL, *FOREST, "classifier.n_estimators=5", "repeats=1")
    with mlflow_server(new_database) as server:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", server.url)
        sweep = ("hydra/launcher=basic", "seed=0,1", "skip_finished=true", "output_dir=out")
        bearinglab("multirun", *small, *sweep)
        runs = all_runs()
        assert [(run.info.run_name, run.info.status) for run in runs] == [
            ("seed=0", "FINISHED"),
            ("seed=1", "FINISHED"),
        ]
        assert runs[0].data.tags[COLOUR_TAG] != runs[1].data.tags[COLOUR_TAG]
        assert runs[0].data.metrics["accuracy"] == summary("out/0")["metrics"]["accuracy"]
        assert bearinglab("multirun", *small, *sweep).count("skipped") == 2
        assert f"{server.url}/#/experiments/" in bearinglab("ui")

        assert bearinglab("register", runs[0].info.run_id, "pumps").strip() == "models:/pumps/1"
        signal = {"rate_hz": 12000, "rpm": 1800, "bearing_type": "6205"}
        samples = [(-1) ** n * (n % 97) for n in range(8192)]
        by_name, by_folder = (
            diagnose_signal(samples, model=model, **signal).scores for model in ("pumps", "out/0")
        )
        assert by_name == by_folder != {}

        study = (f"search.storage={POSTGRES}", f"search.study={uuid.uuid4().hex}", "search.folds=1")
        for trials in (1, 2):
            bearinglab("tune", *small, *study, f"search.trials={trials}", "output_dir=tuned")
        parents = [run.data.tags.get(PARENT_TAG) for run in all_runs()[2:]]
        assert parents.count(None) == 1 and parents.count(summary("tuned")["run_id"]) == 2
    assert not (tmp_path / "mlflow.db").exists()
