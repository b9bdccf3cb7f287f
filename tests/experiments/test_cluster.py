import os

import optuna
import pytest
from background import forked, mlflow_server
from helpers import FEW_TREES, FOREST, SMALL, all_runs, bearinglab

POSTGRES = os.environ.get("BEARINGLAB_TEST_POSTGRES")


def submit(*arguments):
    with forked(*arguments, "-m", *SMALL, "hydra/launcher=submitit_local") as waiting:
        assert waiting.wait() == 0, waiting.log.read_text()
        return waiting.log.read_text()


@pytest.mark.skipif(not POSTGRES, reason="set BEARINGLAB_TEST_POSTGRES to a database's URL")
@pytest.mark.slow
def test_sweep_and_tuning_workers_share_a_server_and_a_database(
    monkeypatch, tmp_path, empty_database
):
    with mlflow_server(empty_database) as server:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", server.url)
        monkeypatch.setenv("MLFLOW_EXPERIMENT_NAME", "served")
        sweep = submit("run", "features=statistics", "classifier=gaussian_nb").split()[-1]
        assert [(run.info.status, run.data.params["sweep"]) for run in all_runs()] == [
            ("FINISHED", sweep)
        ]
        assert f"from sweep {sweep}" in bearinglab("compare")

        study = f"study-{server.pid}"
        search = [f"search.storage={POSTGRES}", f"search.study={study}", "search.trials=8"]
        submit("tune", *FOREST, *FEW_TREES, *search, "search.worker=0,1", "output_dir=out")
        trials = optuna.load_study(study_name=study, storage=POSTGRES).trials
        assert sum(trial.state.name != "FAIL" for trial in trials) == 8
        parent, *trials = all_runs()[1:]
        assert [run.data.tags["mlflow.parentRunId"] for run in trials] == [parent.info.run_id] * 8
        assert parent.info.status == "FINISHED"
    assert list(tmp_path.glob("out/*/conf/experiment/tuned.yaml"))
    assert not (tmp_path / "mlflow.db").exists()
