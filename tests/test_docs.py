"""Runs what the docs show: each page's commands and Python, in order, in a folder of its own."""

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

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These pages' commands need a clone or servers, and have tests of their own.
TESTED_ELSEWHERE = {"dvc.md": "test_dvc.py", "cluster.md": "test_cluster.py"}
NOT_RUN = (
    *("make ", "pip install", "python benchmarks/", ". .venv"),  # set-up and benchmarks
    *("bearinglab ui", "mlflow models serve"),  # see test_sweeps.py and test_models.py
    "bearing-datasets build",  # downloads
)
# They need recordings that tests do not have, so their config is only composed.
ONLY_COMPOSED = ("loads_hp=[", "dataset=bearing_datasets")
NEEDS_CWRU = {
    "README.md",
    "diagnosis.md",
    "models.md",
    "files.md",
    "papers.md",
    "results.md",
    "strategies.md",
}
LABELS = ("healthy", "inner", "outer", "ball")


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.S | re.M)


def commands(block):
    """What follows each prompt, with its continuation lines but not its output."""
    for text in re.split(r"^\$ ", block, flags=re.M)[1:]:
        is_script = text.startswith(("cat ", "{"))
        yield text if is_script else text.replace("\\\n", "").splitlines()[0]


@pytest.fixture
def users_files():
    """What the examples take for granted, simulated."""
    np.savetxt("pump3.csv", machine_signal("inner", seed=99))
    for number, label in enumerate(LABELS * 6):
        samples = machine_signal(label, seed=number, seconds=3).astype(np.float32)
        for path in (f"recordings/{label}-{number}.wav", f"rig/{label}/{number}.wav"):
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            wavfile.write(path, 12000, samples)


def label_some(words):
    port = free_port()
    with forked(*words[1:], "--no-browser", "--port", port) as server:
        api = f"http://127.0.0.1:{port}/api"
        wait_until(lambda: answers(f"{api}/state"), server)
        for _ in range(8):
            query = requests.get(f"{api}/state").json()["query"]
            answer = {"label": query["name"].split("-")[0]}
            requests.post(f"{api}/recordings/{query['id']}/answer", json=answer).raise_for_status()
        server.send_signal(signal.SIGINT)
        assert server.wait(60) == 0, server.log.read_text()


def shortened(arguments):
    """The same experiment on fewer repeats and labels. The figures have tests of their own."""
    first_values = [re.sub(r"^(\w+=\w+),[\w,]+$", r"\1", word) for word in arguments[1:]]
    config = yaml.safe_load(bearinglab("run", *first_values, "--cfg", "job"))
    shorter = ["repeats=2", "hydra/launcher=basic"]
    if "queries" in config["protocol"]:
        shorter.append("protocol.queries=5")
    if "bearings_per_class" in config["dataset"] and "held_out" not in config:
        shorter += ["dataset.bearings_per_class=3", "dataset.seconds=2"]
    return [*arguments, *shorter]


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
    if any(part in command for part in ONLY_COMPOSED):
        assert "_target_" in bearinglab(*words[1:], "--cfg", "job")
    elif words[1] == "label":
        label_some(words)
    elif words[1] in ("run", "multirun"):
        assert "MLflow run" in bearinglab(*shortened(words[1:]))
    else:
        assert bearinglab(*words[1:])


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p) and p.name not in TESTED_ELSEWHERE], ids=lambda p: p.name
)
def test_the_examples_work(page, request, store, users_files):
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


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
