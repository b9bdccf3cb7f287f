import contextlib
import re
from pathlib import Path

import pandas as pd
import pytest
from background import forked
from helpers import (
    FOREST,
    SMALL,
    all_runs,
    answers,
    bearinglab,
    error_of,
    free_port,
    shell,
    summary,
    wait_until,
)

from bearinglab.config.command_line import read_command_line

IN_PROCESS = "hydra/launcher=basic"


@pytest.mark.slow
def test_a_parallel_sweep_survives_a_failing_job(store):
    swept = ["strategy=entropy,random", "window.samples=999999,4096"]
    # Workers must find a user's own module too.
    Path("own.py").write_text("from bearinglab.features.windowing import Windowing")
    given = [*SMALL, *FOREST, "features=statistics", "window._target_=own.Windowing"]
    done = shell("bearinglab", "multirun", *given, *swept, "output_dir=out", check=False)
    assert done.returncode == 1 and "Traceback" not in done.stderr

    runs = {run.info.run_name: run for run in all_runs()}
    assert len(runs) == 4 and len({run.data.params["sweep"] for run in runs.values()}) == 1
    for strategy in ("entropy", "random"):
        good = runs[f"{strategy} samples=4096"]
        assert (good.info.status, good.data.params["strategy"]) == ("FINISHED", strategy)
        bad = runs[f"{strategy} samples=999999"]
        assert bad.info.status == "FAILED" and "one window needs" in bad.data.tags["failure"]
        assert good.info.run_id in [summary(f"out/{job}")["run_id"] for job in (2, 3)]
    assert bearinglab("compare").count("Left out") == 2


@pytest.mark.slow
def test_four_runs_at_once_on_an_empty_store():
    quick = ("run", *SMALL, "features=statistics", "classifier=gaussian_nb")
    with contextlib.ExitStack() as stack:
        runs = [stack.enter_context(forked(*quick, f"seed={seed}")) for seed in range(4)]
        for run in runs:
            assert run.wait() == 0, run.log.read_text()
    assert [run.info.status for run in all_runs()] == ["FINISHED"] * 4


@pytest.mark.slow
def test_only_jobs_with_the_same_config_and_data_are_skipped(store):
    def sweep(*more):
        return bearinglab("multirun", *SMALL, IN_PROCESS, "skip_finished=true", *more)

    bearinglab("run", *SMALL, "strategy=entropy", "output_dir=first")
    printed = sweep("strategy=entropy,random", "output_dir=second")
    assert printed.count("skipped") == 1 and len(all_runs()) == 2
    assert summary("second/0") == summary("first") and Path("second/0/model/model.json").exists()
    bearinglab("compare", "--sweep", printed.split()[-1])
    assert len(pd.read_csv("outputs/comparison/comparison.csv")) == 2
    assert "skipped" not in sweep("strategy=entropy", "dataset.seed=1", "output_dir=second")
    assert "Left out: second/1 (from an earlier command)" in bearinglab("compare", "second")
    assert len(pd.read_csv("outputs/comparison/comparison.csv")) == 1
    assert "latest are: 2" in error_of("compare", "--sweep", "nothing")


def test_hydras_chdir_does_not_scatter_the_stores(store):
    bearinglab("multirun", *SMALL, IN_PROCESS, "hydra.job.chdir=true", "output_dir=out")
    assert list(Path().rglob("mlflow.db")) == [Path("mlflow.db")]
    assert [run.info.run_id for run in all_runs()] == [summary("out/0")["run_id"]]


def test_a_job_that_cannot_be_composed_is_named():
    message = error_of("multirun", "classifier=forest,svm", "classifier.n_estimators=5")
    assert "the one with classifier=svm:" in message and "n_estimators" in message


def test_flags_and_overrides_come_in_any_order():
    printed = bearinglab("run", "seed=7", "--cfg", "job", "repeats=3", "--resolve", "name=x")
    assert {"seed: 7", "repeats: 3", "name: x"} <= set(printed.splitlines())


def test_every_flag_that_hydra_lists_is_taken():
    with forked("run", "--hydra-help") as process:
        assert process.wait() == 0
        listed = re.findall(r"^(--[\w-]+)", process.log.read_text(), re.M)
    assert "--multirun" in listed
    for flag in listed:
        read_command_line("run", [flag, "job"])


def test_an_experiment_without_its_header_is_named():
    Path("conf/experiment").mkdir(parents=True)
    Path("conf/experiment/mine.yaml").write_text("defaults: [{override /features: raw}]")
    message = error_of("run", "--config-dir", "conf", "experiment=mine")
    assert "mine.yaml must be: # @package _global_" in message


def test_compare_without_a_sweep_says_how_to_start_one(store):
    assert "No sweep has been run here" in error_of("compare")


@pytest.mark.slow
def test_compare_ranks_only_what_is_comparable(store):
    swept = ["features=raw,wavelet_packet", "split=bearing,random", "name='=<b>x</b>'"]
    bearinglab("multirun", *SMALL, *FOREST, IN_PROCESS, *swept, "output_dir=out")
    assert "by split" in bearinglab("compare", "out", "--output-dir", "report")

    table = pd.read_csv("report/comparison.csv")
    assert table.name.str.startswith("'=").all()
    for _, group in table.groupby("group"):
        assert group.name.str.extract("split=(.*)")[0].nunique() == 1
        assert list(group["rank"]) == [1, 2] and group.area.is_monotonic_decreasing
    html = Path("report/comparison.html").read_text()
    assert "<b>" not in html and not re.search("(src|href)=.(?!data:)", html)
    assert "neither a folder nor a run id" in error_of("compare", "nothing")


@pytest.mark.slow
def test_the_ui_shows_the_runs_in_a_browser(store, page):
    bearinglab("run", *SMALL, "name=visible")
    port = free_port()
    with forked("ui", "--port", port) as ui:
        wait_until(lambda: "http://" in ui.log.read_text(), ui)
        page.goto(re.search(r"http://127\S+", ui.log.read_text())[0])
        page.get_by_text("visible bearings_per_class").first.wait_for()
        page.get_by_text("Learning curves").wait_for()
        page.locator(".scatterlayer .js-line").first.wait_for(state="attached")
        assert "Cannot listen" in error_of("ui", "--port", port)
        ui.terminate()
        ui.wait(60)
        assert not answers(f"http://127.0.0.1:{port}/health")


def test_a_bare_mlflow_sees_the_same_runs(store):
    bearinglab("run", *SMALL, "output_dir=out")
    with forked("runs", "list", "--experiment-id", store.experiment_id, program="mlflow") as bare:
        assert bare.wait() == 0 and summary("out")["run_id"] in bare.log.read_text()
