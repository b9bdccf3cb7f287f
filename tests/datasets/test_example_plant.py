"""The simulated plant, and whether the answers on it agree with its truth."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from helpers import bearinglab, composed, error_of

from bearinglab import BearingLabError, diagnose, example, score, trend


@pytest.fixture(scope="module")
def plant(tmp_path_factory):
    return example(tmp_path_factory.mktemp("plant"))


@pytest.fixture(scope="module")
def truth(plant):
    return pd.read_csv(plant / "truth.csv")


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("[!.]*.*")}


def test_the_manifest_lists_every_file_and_gives_no_answer_away(plant, truth):
    assert pd.read_csv(plant / "manifest.csv").equals(truth.drop(columns="label"))
    assert {plant / name for name in truth["file"]} == set(plant.rglob("*.wav"))
    assert truth["label"].value_counts().to_dict() == {"healthy": 140, "outer": 12, "inner": 8}
    assert truth["machine"].str.startswith("simulated").all()


def test_it_is_the_same_each_time_and_keeps_a_changed_file(plant):
    example("again")
    assert contents(example("again")) == contents(plant)
    Path("again/manifest.csv").write_text("mine")
    with pytest.raises(BearingLabError, match=r"manifest\.csv"):
        example("again")
    assert Path("again/manifest.csv").read_text() == "mine"


@pytest.mark.parametrize("mine", ["recordings", "recordings/pump.wav"])
def test_it_stays_out_of_a_users_files(mine):
    Path(mine).parent.mkdir(exist_ok=True)
    Path(mine).write_text("mine")
    assert "Name a new folder" in error_of("example")
    assert [path for path in Path().rglob("*") if path.is_file()] == [Path(mine)]


def test_the_printed_commands_suit_an_awkward_folder_name():
    folder = "Jo's plant, 2"
    lines = bearinglab("example", folder).splitlines()
    *on_folder, run = (shlex.split(line) for line in lines if line.startswith("  bearinglab"))
    assert [words[2] for words in on_folder] == [folder] * 3
    assert composed(*run[2:]).dataset.path == f"{folder}/truth.csv"


@pytest.mark.slow
def test_diagnose_finds_each_damaged_bearing_and_blames_no_sound_one(plant, truth):
    found = truth.assign(verdict=[each.verdict for each in diagnose(plant)])
    named = found[found["verdict"] != "none"]
    assert named["verdict"].tolist() == named["label"].tolist()
    assert set(named["bearing_id"]) == set(truth.query("label != 'healthy'")["bearing_id"])


def test_one_file_is_judged_with_its_row_of_the_manifest(plant):
    (result,) = diagnose(plant / "pump/DE/2025-05-19.wav")
    assert (result.verdict, result.point, result.levels.units) == ("outer", "DE", "g")


def test_the_report_dates_the_damage_though_hints_come_and_go(plant):
    weeks = [plant / f"pump/DE/2025-{day}.wav" for day in ("04-07", "04-21", "05-19")]
    assert "Hint of gear" in bearinglab("diagnose", *weeks, "--report")
    machines = re.search(r"<table.*?</table>", Path("diagnosis.html").read_text("utf-8"), re.S)
    assert "2025-04-21" in machines[0]


@pytest.mark.slow
def test_trend_raises_one_alarm_after_the_damage_began(plant, truth):
    (alarmed,) = trend(plant).table.query("status != 'normal'").itertuples()
    assert (alarmed.point, alarmed.fault) == ("simulated pump/DE", "outer")
    damaged = truth.query("machine == 'simulated pump' and label == 'outer'")
    assert Path(alarmed.first_alarm).stem in set(damaged["time"])


@pytest.mark.slow
def test_the_truth_can_be_scored(plant):
    board = str(score(plant / "truth.csv", disturbances=["as_recorded"]))
    (fan,) = (line.split() for line in board.splitlines() if line.startswith("simulated fan"))
    assert fan[2:] == ["4/4", "4/4", "0/4", "0/36", "0/36"]
