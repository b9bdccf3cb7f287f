"""File names that are not UTF-8, or that hold a terminal's escape codes."""

import json
import os
import re
from pathlib import Path

import pandas as pd
import pytest
import requests
from helpers import SMALL, all_runs, bearinglab, error_of
from hypothesis import given
from hypothesis import strategies as st
from label_helpers import opened, served, simulated, tell, write_wav

from bearinglab.support.text import encodable, printable, with_raw_bytes

LATIN, SPELT = os.fsdecode(b"caf\xe9"), r"caf\xe9"
ESCAPES = "\x1b]0;title\x07\x9b2J"
SIGNAL = ("--rpm=1800", "--bearing=6205")


@pytest.fixture
def rig():
    """A folder of simulated recordings in which the folder, a class and every file are odd."""
    try:
        Path(LATIN).mkdir()
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    for label, folder in {"healthy": "healthy", "inner": LATIN}.items():
        for number, each in enumerate([r for r in simulated() if r.label == label][:3]):
            write_wav(f"{LATIN}/{folder}/{LATIN}{ESCAPES}{number}.wav", each.samples)
    return LATIN


def assert_plain(text):
    assert SPELT in text and not re.search("[\x1b\x07\x9b\r\udce9]", text)


@given(st.binary())
def test_any_name_can_be_printed_stored_and_found_again(raw):
    name = os.fsdecode(raw.replace(b"\\", b""))
    assert not re.search(b"[\x00-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]", printable(name).encode())
    assert with_raw_bytes(encodable(name).encode().decode()) == name


def test_diagnose(rig):
    Path(rig, f"{LATIN}{ESCAPES}\r.wav").write_text("broken")
    assert_plain(error_of("diagnose", rig, *SIGNAL, f"--csv={LATIN}.csv", "--report"))
    assert pd.read_csv(f"{LATIN}.csv").file.str.contains(SPELT, regex=False).tolist() == [True] * 7
    assert SPELT in Path("diagnosis.html").read_text()
    assert_plain(bearinglab("diagnose", f"{rig}/healthy", *SIGNAL))
    assert_plain(error_of("diagnose", f"{LATIN}{ESCAPES}.mat", *SIGNAL))
    found = json.loads(bearinglab("diagnose", f"{rig}/healthy", *SIGNAL, "--json"))
    assert [Path(with_raw_bytes(each["file"])).is_file() for each in found] == [True] * 3


def test_a_drafted_manifest_leads_back_to_the_files_and_runs(rig, store):
    assert_plain(bearinglab("manifest", rig, *SIGNAL))
    assert_plain(bearinglab("manifest", rig))
    data = ("dataset=files", f"dataset.path='{rig}'", "protocol=holdout", "repeats=1", "workers=1")
    assert_plain(bearinglab("run", *data, f"output_dir='out {LATIN}'"))
    (run,) = all_runs()
    assert (run.info.status, run.data.params["dataset.path"]) == ("FINISHED", SPELT)
    assert_plain(bearinglab("compare", f"out {LATIN}", f"--output-dir=ranked {LATIN}"))


def test_labelling(rig):
    with opened(rig) as session, served(session) as url:
        tell(session, session.names[0], "healthy")
        assert SPELT in session.log.events()[-1].name
        for route in ("state", "recordings", "doubts"):
            assert requests.get(f"{url.rstrip('/')}/api/{route}", timeout=30).ok
    assert_plain(bearinglab("label", rig, *SIGNAL, "--export", "workers=1"))
    assert_plain(bearinglab("manifest", f"{rig}/.bearinglab/labels.csv"))  # fails on a lost file


def test_a_working_folder_that_mlflow_cannot_name_is_explained(rig, monkeypatch):
    monkeypatch.chdir(rig)
    message = error_of("run", *SMALL)
    assert_plain(message)
    assert "Rename" in message
