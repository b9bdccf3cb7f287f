"""Runs what the docs show: each page's commands and Python, in order, in a folder of its own."""

import csv
import re
import shlex
import signal
from pathlib import Path

import numpy as np
import pytest
import requests
import yaml
from background import forked
from helpers import ROOT, all_runs, answers, bearinglab, free_port, shell, wait_until
from scipy.io import wavfile
from signals import machine_signal, real_data

from bearinglab import __all__ as PUBLIC_NAMES
from bearinglab.datasets import example_plant

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These pages' commands need a clone or servers, and have tests of their own.
TESTED_ELSEWHERE = {"dvc.md": "test_dvc.py", "cluster.md": "test_cluster.py"}
TESTED_ELSEWHERE |= {page.name: "test_tutorials.py" for page in PAGES if "tutorial" in page.name}
NOT_RUN = (
    *("make ", "pip install", "python benchmarks/", ". .venv"),  # set-up and benchmarks
    *("bearinglab ui", "mlflow models serve"),  # see test_sweeps.py and test_models.py
    "bearing-datasets build",  # downloads
)
# Their configs are only composed. These need recordings that tests do not have,
ONLY_COMPOSED = ("loads_hp=[", "dataset=bearing_datasets")
# and these are run on real ones by test_papers.py, test_labeller.py and test_diagnose.py.
RUN_ELSEWHERE = (
    r"bearinglab run experiment=(al_forest|naive_bayes|label_efficiency|unseen_bearings)"
)
NEEDS_CWRU = {"files.md", "models.md", "papers.md", "results.md"}
NEED_ALL_SPEEDS = {"split.by=speed", "protocol.labeller.unit=recording"}
SWEPT = r"[\w.]+=[\w.-]+,[\w.,-]+"
LABELS = ("healthy", "inner", "outer", "ball")


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.S | re.M)


def commands(block):
    """What follows each prompt, with its continuation lines but not its output."""
    for text in re.split(r"^\$ ", block, flags=re.M)[1:]:
        is_script = text.startswith(("cat ", "{"))
        yield text if is_script else text.replace("\\\n", "").splitlines()[0]


@pytest.fixture
def users_files(page):
    """What the examples take for granted, simulated."""
    if "$ bearinglab example" in page.read_text():
        return  # the page must work as typed, in an empty folder
    np.savetxt("pump3.csv", machine_signal("inner", seed=99))
    for number, label in enumerate(LABELS * 6):
        samples = machine_signal(label, seed=number, seconds=3).astype(np.float32)
        for path in (f"recordings/{label}-{number}.wav", f"rig/{label}/{number}.wav"):
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            wavfile.write(path, 12000, samples)


def true_label(name):
    """From the example plant's table, or else from the start of the file's name."""
    for table in Path().glob("*/truth.csv"):
        for row in csv.DictReader(table.read_text().splitlines()):
            if row["file"] in name:
                return row["label"]
    return name.split("-")[0]


def label_some(words):
    port = free_port()
    with forked(*words[1:], "--no-browser", "--port", port) as server:
        api = f"http://127.0.0.1:{port}/api"
        wait_until(lambda: answers(f"{api}/state"), server)
        for _ in range(8):
            query = requests.get(f"{api}/state").json()["query"]
            answer = {"label": true_label(query["name"])}
            requests.post(f"{api}/recordings/{query['id']}/answer", json=answer).raise_for_status()
        server.send_signal(signal.SIGINT)
        assert server.wait(60) == 0, server.log.read_text()


def first_values(word, count=1):
    return ",".join(word.split(",")[:count]) if re.fullmatch(SWEPT, word) else word


def composed(command, *arguments):
    """The config of the command, or of a sweep's first job."""
    command = "run" if command == "multirun" else command
    return yaml.safe_load(bearinglab(command, *map(first_values, arguments), "--cfg", "job"))


def shortened(arguments):
    """The same experiment on less data and fewer labels. The figures have tests of their own."""
    config = composed(*arguments)
    shorter = ["repeats=2", "hydra/launcher=basic"]
    if "queries" in config["protocol"]:
        shorter.append("protocol.queries=5")
    if "search" in config:
        shorter += ["search.trials=2", "search.folds=2"]
    if "bearings_per_class" in config["dataset"]:
        shorter += ["dataset.bearings_per_class=4", "dataset.seconds=2"]
        if NEED_ALL_SPEEDS.isdisjoint(arguments):
            shorter.append("dataset.speeds_rpm=[1800]")
    if "loads_hp" in config["dataset"]:
        shorter.append(f"dataset.loads_hp={[0, 1] if config['name'] == 'leakage' else [0]}")
    swept = [word for word in arguments if re.fullmatch(SWEPT, word)]
    kept = [first_values(word, 2 if word in swept[-1:] else 1) for word in arguments]  # two jobs
    return [*kept, *shorter]


def run(command):
    if setting := re.match(r"(\w+)=(\S+) bearinglab (.*)", command):
        with forked(*shlex.split(setting[3], comments=True), **{setting[1]: setting[2]}) as process:
            assert process.wait() == 0, process.log.read_text()
        return
    if not command.startswith("bearinglab "):
        shell("bash", "-ec", command)
        return
    words = shlex.split(command, comments=True)
    words = [all_runs()[0].info.run_id if word == "RUN_ID" else word for word in words]
    if any(part in command for part in ONLY_COMPOSED) or re.fullmatch(
        RUN_ELSEWHERE, " ".join(words)
    ):
        assert "_target_" in composed(*words[1:])["dataset"]
    elif words[1] == "label":
        label_some(words)
    elif words[1] in ("run", "multirun"):
        assert "MLflow run" in bearinglab(*shortened(words[1:]))
    elif words[1] in ("tune", "features"):
        assert bearinglab(*shortened(words[1:]))
    else:
        assert bearinglab(*words[1:])


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p) and p.name not in TESTED_ELSEWHERE], ids=lambda p: p.name
)
def test_the_examples_work(page, request, store, users_files, monkeypatch):
    monkeypatch.setattr("bearinglab.cli.score.SIMULATED_MACHINES", 1)
    # test_tutorials.py uses the whole plant.
    damaged = [point for point in example_plant.POINTS if point.growing or point.repaired]
    monkeypatch.setattr(example_plant, "POINTS", damaged)
    monkeypatch.setattr(example_plant, "WEEKS", 12)
    if page.name in NEEDS_CWRU:
        for path in [*request.getfixturevalue("cwru").iterdir(), *real_data().glob("*excerpts/*")]:
            Path(path.name).symlink_to(path)
    namespace = {}
    for language, text in blocks(page):
        if named := re.search(r"^# (\S+\.(?:py|yaml))$", text, re.M):
            Path(named[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(named[1]).write_text(text)
        elif language == "python":
            exec(text, namespace)
        elif language == "console":
            for command in commands(text):
                if not command.startswith(NOT_RUN):
                    run(command)


@pytest.mark.parametrize("name", ["README.md", "CONTRIBUTING.md", "CHANGELOG.md"])
def test_links_outside_the_site_lead_somewhere(name):
    """`make docs` checks those of the site."""
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", (ROOT / name).read_text()):
        target = ROOT / (file or name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_api_reference_has_every_public_name():
    listed = re.findall(r"^::: bearinglab\.(\w+)$", (ROOT / "docs/api.md").read_text(), re.M)
    assert sorted(listed) == sorted(PUBLIC_NAMES)
