"""A file keeps its manifest's row, however it is named."""

from pathlib import Path

import pytest

from bearinglab.datasets.signal_options import SignalOptions
from bearinglab.ingest.listing import find_entries


@pytest.fixture(autouse=True)
def plant(in_empty_folder):
    Path("plant/fan").mkdir(parents=True)
    for name in ("listed", "new", "two"):
        Path(f"plant/fan/{name}.wav").write_bytes(b"RIFF")
    rows = ["file,channel,rpm", "fan/listed.wav,,1480", "fan/two.wav,0,990", "fan/two.wav,1,990"]
    Path("plant/manifest.csv").write_text("\n".join(rows))


def speeds(path, **options):
    entries = find_entries(path, SignalOptions(**options)).entries
    return {Path(each.name).as_posix(): each.shaft_rpm for each in entries}


def test_a_subfolder_is_described_as_the_whole_folder_is():
    assert speeds("plant/fan", rpm=600) == speeds("plant", rpm=600)
    assert speeds("plant/fan", rpm=600) == {
        "plant/fan/listed.wav": 1480,
        "plant/fan/new.wav": 600,
        "plant/fan/two.wav:0": 990,
        "plant/fan/two.wav:1": 990,
    }


def test_a_file_keeps_the_name_that_it_was_given(monkeypatch):
    monkeypatch.chdir("plant/fan")
    assert speeds("listed.wav") == {"listed.wav": 1480}
    assert speeds("../fan/listed.wav") == {"../fan/listed.wav": 1480}


def test_the_nearest_manifest_that_lists_a_file_wins():
    Path("plant/fan/manifest.csv").write_text("file,rpm\ntwo.wav,750")
    assert list(speeds(["plant/fan/two.wav", "plant/fan/listed.wav"]).values()) == [750, 1480]


def test_another_programs_manifest_is_passed_over():
    Path("plant/manifest.csv").write_text("parcel,weight\n1,20")
    assert speeds("plant/fan/listed.wav", rpm=600) == {"plant/fan/listed.wav": 600}


def test_a_chosen_channel_is_never_swapped_for_the_manifests():
    assert speeds("plant/fan/two.wav", channel="1") == {"plant/fan/two.wav:1": 990}
    assert speeds("plant/fan/listed.wav", channel="1") == {"plant/fan/listed.wav": 1480}
    (entry,) = find_entries("plant/fan/two.wav", SignalOptions(channel="2")).entries
    assert (entry.channel, entry.shaft_rpm) == ("2", None)
