"""Follows both tutorials in an empty folder, and checks the output that they show."""

import json
import re
import shlex
import signal
from pathlib import Path

import pandas as pd
import pytest
import requests
from background import forked
from helpers import ROOT, answers, bearinglab, free_port, shell, wait_until
from tutorial_notebook import NOTEBOOK, PAGE, notebook

NUMBER = re.compile(r"\d+\.\d+")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def assert_shows(shown, printed):
    """`...` stands for any text. A last digit may differ between processors."""
    shown, printed = (" ".join(text.split()) for text in (shown, printed))
    pieces = (map(re.escape, NUMBER.split(piece.strip())) for piece in shown.split("..."))
    match = re.fullmatch(".*".join(f"({NUMBER.pattern})".join(each) for each in pieces), printed)
    assert match, printed
    expected = [float(number) for number in NUMBER.findall(shown)]
    assert list(map(float, match.groups())) == pytest.approx(expected, abs=0.011), printed


def label_eight(arguments):
    truth = pd.read_csv("recordings/truth.csv", index_col="file")["label"]
    port = free_port()
    api = f"http://127.0.0.1:{port}/api"
    with forked(*arguments, "--no-browser", "--port", port) as server:
        wait_until(lambda: answers(f"{api}/state"), server)
        for _ in range(8):
            query = requests.get(f"{api}/state").json()["query"]
            answer = {"label": truth[query["name"]]}
            requests.post(f"{api}/recordings/{query['id']}/answer", json=answer).raise_for_status()
        server.send_signal(signal.SIGINT)
        assert server.wait() == 0, server.log.read_text()
        return server.log.read_text()


def output_of(command):
    program, *arguments = shlex.split(command)
    if program != "bearinglab":
        return shell(program, *arguments).stdout
    return label_eight(arguments) if arguments[0] == "label" else bearinglab(*arguments)


@pytest.mark.slow
def test_the_engineer_sees_what_the_tutorial_shows(store, monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", "120")
    session = "".join(blocks(ROOT / "docs" / "tutorial-engineer.md", "console"))
    for step in re.split(r"^\$ ", session, flags=re.M)[1:]:
        command, _, shown = step.partition("\n")
        assert_shows(shown, output_of(command) + capsys.readouterr().err)
    for report in ("diagnosis.html", "trend.html"):
        assert "Outer race damage" in Path(report).read_text("utf-8")
    assert "conveyor-DE-1" not in set(pd.read_csv("recordings/.bearinglab/labels.csv").bearing_id)


def test_the_notebook_is_the_tutorial_without_output():
    assert json.loads(NOTEBOOK.read_text()) == notebook(), "Run tests/tutorial_notebook.py"


@pytest.mark.slow
def test_the_notebook_prints_what_the_tutorial_shows(capsys):
    namespace = {}
    for cell in json.loads(NOTEBOOK.read_text())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), namespace)
    assert_shows("".join(blocks(PAGE, "text")), capsys.readouterr().out)
    assert "spectrum" in Path("table/comparison.tex").read_text()
