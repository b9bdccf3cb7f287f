import json
import re
import shutil
from pathlib import Path

import pytest
import yaml
from helpers import ROOT, all_runs, bearinglab, error_of, shell

PROJECT = ["conf", "src", ".dvc/config", ".dvc/.gitignore", ".dvcignore", ".gitignore"]
PIPELINE = ["data.dvc", "dvc.yaml", "dvc.lock", "params.yaml", "results"]


@pytest.fixture
def clone(cwru, monkeypatch):
    """The files of the pipeline in a new repository, run by its own code and configs."""
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    listing = ("git", "ls-files", "--cached", "--others", "--exclude-standard")
    for name in shell(*listing, *PROJECT, *PIPELINE, cwd=ROOT).stdout.splitlines():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, name)
    monkeypatch.setenv("PYTHONPATH", str(Path("src").absolute()))
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(Path(".dvc/tmp/site").absolute()))
    shell("git", "init", "-q")
    shell("git", "config", "user.name", "test")
    shell("git", "config", "user.email", "test@example.org")
    commit()


def commit():
    shell("git", "add", "-A")
    shell("git", "commit", "--allow-empty", "-qm", "Save")


def stages_run(*command):
    return set(re.findall("Running stage '(.*)'", shell("dvc", *command).stdout))


def metrics():
    return {path: json.loads(path.read_text()) for path in Path("results").glob("*/metrics.json")}


def test_the_pipeline_from_a_fresh_clone(clone, tmp_path_factory):
    committed, pin = metrics(), Path("data.dvc").read_text()
    bearinglab("fetch")
    assert {"tune", "al_forest", "naive_bayes", "compare"} < stages_run("repro")
    assert len(committed) == 4
    for path, values in metrics().items():
        assert values == pytest.approx(committed[path], abs=0.01)
    assert Path("data.dvc").read_text() == pin
    data_hash = yaml.safe_load(pin)["outs"][0]["md5"]
    assert {run.data.tags["dvc_data_hash"] for run in all_runs()} == {data_hash}
    assert stages_run("repro") == set()
    commit()

    edit = "conf/classifier/count_nb.yaml:n_bins=2"
    # In its temporary folder, the installed conf/ is no longer the experiment's.
    ran = stages_run("exp", "run", "--temp", "--name", "coarse", "-S", edit)
    shell("dvc", "exp", "apply", "coarse")
    rerun = {stage for stage in ran if "resolve" not in stage}
    assert rerun == {"features_naive_bayes", "naive_bayes", "compare"}
    changed = json.loads(shell("dvc", "metrics", "diff", "--json").stdout)
    assert changed["results/naive_bayes/metrics.json"]["count_nb/accuracy"]["diff"] < 0
    shell("dvc", "plots", "show")
    assert "random/confident_accuracy" in Path("dvc_plots/index.html").read_text()

    shell("dvc", "remote", "add", "--default", "--local", "disk", tmp_path_factory.mktemp("remote"))
    shell("dvc", "push")
    for folder in ("data", ".dvc/cache", "results/comparison"):
        shutil.rmtree(folder)
    shell("dvc", "pull")
    assert Path("results/comparison/comparison.html").exists()

    Path("data/270.mat").write_bytes(b"altered, and used by no stage")
    refused = shell("dvc", "repro", check=False)
    assert refused.returncode and "270.mat is truncated or altered" in refused.stderr
    assert Path("data.dvc").read_text() == pin


def test_every_stage_reads_the_configs_beside_it():
    shutil.copytree(ROOT / "conf", "conf")
    forest = Path("conf/classifier/forest.yaml")
    forest.write_text(forest.read_text().replace("max_depth: null", "max_depth: 1"))
    stages = yaml.safe_load((ROOT / "dvc.yaml").read_text())["stages"].values()
    commands = [stage.get("do", stage)["cmd"] for stage in stages]
    composing = [each for each in commands if each.split()[1] not in ("fetch", "compare")]
    assert len(composing) == 7 and all("--config-path conf " in each for each in composing)
    printed = bearinglab("run", "--config-path", "conf", "experiment=al_forest", "--cfg", "job")
    assert yaml.safe_load(printed)["classifier"]["max_depth"] == 1


def test_fetch_refuses_a_stray_file():
    Path("data").mkdir()
    Path("data/notes.txt").touch()
    assert "notes.txt is not one of the pinned records" in error_of("fetch")
