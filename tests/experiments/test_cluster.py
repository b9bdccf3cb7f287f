import os

import optuna
import pytest
from helpers import FOREST, SMALL, all_runs, bearinglab, mlflow_server, shell

POSTGRES = os.environ.get("BEARINGLAB_TEST_POSTGRES")
SUBMITIT = "hydra/launcher=submitit_local"


@pytest.mark.skipif(not POSTGRES, reason="set BEARINGLAB_TEST_POSTGRES to a database's URL")
def test_sweep_and_tuning_workers_share_a_server_and_a_database(monkeypatch, tmp_path):
    with mlflow_server() as server:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", server.url)
        shell("bearinglab", "multirun", *SMALL, SUBMITIT, "strategy=entropy,random")
        assert [run.info.status for run in all_runs()] == ["FINISHED"] * 2
        assert "strategy=random" in bearinglab("compare")

        study = f"study-{server.pid}"
        search = [f"search.storage={POSTGRES}", f"search.study={study}", "search.trials=8"]
        shell(
            "bearinglab",
            "tune",
            "-m",
            *SMALL,
            *FOREST,
            SUBMITIT,
            *search,
            "search.worker=0,1",
            "output_dir=out",
        )
        trials = optuna.load_study(study_name=study, storage=POSTGRES).trials
        assert sum(trial.state.name != "FAIL" for trial in trials) == 8
        assert sum("mlflow.parentRunId" in run.data.tags for run in all_runs()) == 8
    assert list(tmp_path.glob("out/*/conf/experiment/tuned.yaml"))
    assert not (tmp_path / "mlflow.db").exists()
