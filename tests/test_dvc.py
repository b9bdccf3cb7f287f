import csv
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from background import forked_on_path
from helpers import ROOT, all_runs, bearinglab, error_of, shell

PROJECT = ["conf", "src", ".dvc/config", ".dvc/.gitignore", ".dvcignore", ".gitignore"]
PIPELINE = ["data.dvc", "dvc.yaml", "dvc.lock", "params.yaml", "results"]
MOST_COLUMNS = 40  # leaves room for a few settings added since the base was written
OUTDATED = "The code no longer gives the committed results. docs/dvc.md says how to renew them."


@pytest.fixture
def clone(cwru, monkeypatch):
    """The files of the pipeline in a new repository. The code that runs is this checkout's."""
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    listing = ("git", "ls-files", "--cached", "--others", "--exclude-standard")
    for name in shell(*listing, *PROJECT, *PIPELINE, cwd=ROOT).stdout.splitlines():
        if (ROOT / name).exists():  # git still lists a file that was just deleted
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, name)
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(Path(".dvc/tmp/site").absolute()))
    shell("git", "init", "-q")
    shell("git", "config", "user.name", "test")
    shell("git", "config", "user.email", "test@example.org")
    commit()
    with forked_on_path():
        yield


def commit():
    shell("git", "add", "-A")
    shell("git", "commit", "--allow-empty", "-qm", "Save")


def dvc(*command):
    return shell("dvc", *command).stdout


def stages_run(*command):
    return set(re.findall("Running stage '(.*)'", dvc(*command)))


def results(pattern):
    return {path: json.loads(path.read_text()) for path in Path("results").glob(pattern)}


@pytest.mark.slow
def test_the_pipeline_from_a_fresh_clone(clone, tmp_path_factory):
    """One test, since each step needs the minute's work of the first."""
    pin = Path("data.dvc").read_text()
    check_that_the_committed_results_come_out(pin)
    commit()
    check_that_experiments_show_what_changed()
    check_push_and_pull(tmp_path_factory.mktemp("remote"))

    Path("data/270.mat").write_bytes(b"altered, and used by no stage")
    refused = shell("dvc", "repro", check=False)
    assert refused.returncode and "270.mat is truncated or altered" in refused.stderr
    assert Path("data.dvc").read_text() == pin


def check_that_the_committed_results_come_out(pin):
    """Values are compared, not dvc.lock's hashes, which any edit of the source outdates."""
    scores, metrics = results("scores/*.json"), results("*/metrics.json")
    assert len(scores) == len(metrics) == 4
    bearinglab("fetch")
    assert {"tune", "al_forest", "naive_bayes", "compare"} < stages_run("repro")
    for path, now in results("scores/*.json").items():
        assert now == pytest.approx(scores[path], abs=0.01), OUTDATED
    for path, now in results("*/metrics.json").items():
        still_there = {name: now[name] for name in metrics[path] if name in now}
        committed = {name: metrics[path][name] for name in still_there}
        assert still_there == pytest.approx(committed, abs=0.01), OUTDATED
    assert Path("data.dvc").read_text() == pin
    data_hash = yaml.safe_load(pin)["outs"][0]["md5"]
    assert {run.data.tags["dvc_data_hash"] for run in all_runs()} == {data_hash}


def check_that_experiments_show_what_changed():
    # In their temporary folders, the installed conf/ is not the experiment's.
    stumps = ("-S", "conf/classifier/forest.yaml:max_depth=1", "-S", "repeats=2")
    ran = stages_run("exp", "run", "--temp", "--name", "stumps", *stumps, "al_forest")
    assert ran == {"resolve", "al_forest"}
    coarse = ("-S", "conf/classifier/count_nb.yaml:n_bins=2")
    dvc("exp", "run", "--queue", "--name", "coarse", *coarse, "resolve")
    dvc("exp", "run", "--run-all")

    rows = {
        row["Experiment"]: row for row in csv.DictReader(dvc("exp", "show", "--csv").splitlines())
    }
    assert len(rows["stumps"]) <= MOST_COLUMNS
    assert float(rows["stumps"]["accuracy"]) < 0.95 < float(rows[""]["accuracy"])
    assert rows["coarse"]["naive_bayes.protocol.rivals.count_nb.classifier.n_bins"] == "2"

    dvc("exp", "apply", "stumps")
    assert re.search(r"al_forest.classifier.max_depth +- +1\b", dvc("params", "diff"))
    changed = json.loads(dvc("metrics", "diff", "--json"))
    assert {path: set(scores) for path, scores in changed.items()} == {
        "results/scores/al_forest.json": {"accuracy", "confident", "gain"}
    }
    stale = set(json.loads(dvc("status", "--json")))
    assert stale == {"tune", "al_forest_tuned", "compare"}
    dvc("plots", "show")
    assert "random/confident_accuracy" in Path("dvc_plots/index.html").read_text()


def check_push_and_pull(remote):
    dvc("remote", "add", "--default", "--local", "disk", remote)
    dvc("push")
    for folder in ("data", ".dvc/cache", "results/comparison"):
        shutil.rmtree(folder)
    dvc("pull")
    assert Path("results/comparison/comparison.html").exists()


def test_every_stage_reads_the_configs_beside_it():
    shutil.copytree(ROOT / "conf", "conf")
    forest = Path("conf/classifier/forest.yaml")
    forest.write_text(forest.read_text().replace("max_depth: null", "max_depth: 1"))
    stages = yaml.safe_load((ROOT / "dvc.yaml").read_text())["stages"].values()
    commands = [command for stage in stages for command in np.ravel(stage["cmd"])]
    composing = [each for each in commands if each.split()[1] in ("run", "tune", "features")]
    assert composing and all("--config-path conf " in each for each in composing)
    printed = bearinglab("run", "--config-path", "conf", "experiment=al_forest", "--cfg", "job")
    assert yaml.safe_load(printed)["classifier"]["max_depth"] == 1


def test_fetch_refuses_a_stray_file():
    Path("data").mkdir()
    Path("data/notes.txt").touch()
    assert "notes.txt is not one of the pinned records" in error_of("fetch")
