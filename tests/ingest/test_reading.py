"""The one way in: `load`, and that every command reads a file alike."""

import json
import os
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import bearinglab
from scipy.io import savemat, wavfile
from signals import machine_signal

from bearinglab.datasets.files import Entry, Files
from bearinglab.datasets.signal_options import SignalOptions
from bearinglab.diagnosis import diagnose
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Recording
from bearinglab.domain.speed import SpeedProfile
from bearinglab.features.windowing import Windowing
from bearinglab.ingest import parallel
from bearinglab.ingest.listing import find_entries
from bearinglab.ingest.loading import Recordings, load
from bearinglab.ingest.reading import read_all
from bearinglab.ingest.survey import Survey
from bearinglab.labelling.screening import Screening

KNOWN = {"rate_hz": 12000, "rpm": 1800, "bearing_type": "6205"}


def save(name, *columns):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    wavfile.write(name, 12000, np.column_stack(columns).astype(np.float32))


def noise(seed=0):
    return np.random.default_rng(seed).standard_normal(2000)


@pytest.fixture(scope="module")
def sensors():
    return pd.DataFrame({name: machine_signal(name, seconds=2) for name in ("healthy", "outer")})


def test_a_file_gives_the_same_answer_alone_and_in_its_folder(sensors):
    Path("plant").mkdir()
    savemat("plant/a.mat", {"acc": sensors.outer.to_numpy(), "rpm": 2700})
    (alone,) = diagnose("plant/a.mat", **KNOWN)
    assert diagnose("plant", **KNOWN) == [alone]
    assert alone.verdict == "outer" and "the file states 2700 rpm" in alone.flags[0]


def test_a_measured_speed_gives_way_only_to_a_conflicting_one():
    profile = SpeedProfile(np.array([0.0, 1.0]), np.array([900.0, 1100.0]))
    found = Recording(
        name="a", samples=noise(), rate_hz=2000, shaft_rpm=1000, speed_profile=profile
    )

    def outcome(**stated):
        used = Entry(Path("a"), "a", **stated).describe(found)
        return used.shaft_rpm, used.speed_profile.mean_rpm, len(used.flags)

    assert outcome(shaft_rpm=1010) == (1000, 1000, 0)
    assert outcome(shaft_rpm=500) == (500, 500, 1)
    assert outcome(shaft_rpm=500, tacho="pulses") == (1000, 1000, 1)


def test_nothing_in_a_folder_goes_uncounted(capsys):
    save("plant/a.wav", noise())
    for name in ("empty.wav", "photo.jpg", ".hidden"):
        Path("plant", name).touch()
    found = load("plant")
    assert [each.name for each in found] == ["plant/a.wav"]
    assert [each.entry.name for each in found.problems] == ["plant/empty.wav"]
    assert found.passed_over == ["plant/photo.jpg"] and "photo.jpg" in found._repr_html_()
    assert diagnose(found).table.file.tolist() == ["plant/a.wav", "plant/empty.wav"]
    assert "photo.jpg" in bearinglab("manifest", "plant")
    assert "photo.jpg" in Survey(Files("plant"), Windowing(samples=100)).notices[0]
    assert capsys.readouterr().out == ""


def test_a_pattern_spans_folders_and_survives_in_a_draft():
    save("plant/fan/drive end/2024-03-01_1430.wav", noise())
    save("plant/fan/drive end/spare.wav", noise(1))
    pattern = "{machine}/{point}/{time}"
    found = load("plant", pattern=pattern, units="mV", sensitivity="100 mV/g")
    assert "does not fit the pattern" in found.problems[0].message
    bearinglab("manifest", "plant", "--pattern", pattern, "--units=mV", "--sensitivity=0.1V/g")
    for (each,) in (found, load("plant/manifest.csv")):
        assert (each.machine, each.point, each.label, each.units) == ("fan", "drive end", None, "g")
        assert each.time == datetime(2024, 3, 1, 14, 30).astimezone()
        np.testing.assert_allclose(each.samples, noise() / 100, rtol=1e-6)


def test_a_sensitivity_never_guesses_the_stored_units():
    save("a.wav", noise())
    with pytest.raises(BearingLabError, match="V or mV"):
        load("a.wav", sensitivity="100 mV/g")
    Path("rig.csv").write_text("file,Units,Sensitivity (mV/g)\na.wav,Volts,50\n")
    np.testing.assert_allclose(load("rig.csv")[0].samples, noise() * 20, rtol=1e-6)


def test_channels_are_judged_one_by_one_or_together(sensors):
    sensors.assign(dead=0.5).to_csv("pump.csv", index=False)
    for source in ("pump.csv", sensors):
        each = diagnose(source, **KNOWN)
        assert [(r.channel, r.verdict) for r in each[:2]] == [("healthy", "none"), ("outer",) * 2]
        (together,) = diagnose(source, channel="all", **KNOWN)
        assert (together.channel, together.verdict) == ("healthy,outer", "outer")
    flags = ("--rate=12000", "--rpm=1800", "--bearing=6205", "--json", "--csv=out.csv")
    sensors.to_csv("pump.csv", index=False)
    for _ in range(2):  # the table of the first time may be replaced
        printed = json.loads(bearinglab("diagnose", "pump.csv", *flags))
    assert [(r["file"], r["channel"]) for r in printed] == [("pump.csv", c) for c in sensors]


def test_a_dead_channel_spoils_no_other():
    save("a.wav", noise(), 0 * noise(), noise(1))
    assert load("a.wav", channel="all")[0].samples.shape == (2000, 2)
    each = load("a.wav")
    assert len(each) == 2 and "dead" in each.problems[0].message


def test_channels_share_a_take_and_a_bearing_in_experiments_and_labelling():
    save("rig/a.wav", noise(0), noise(1))
    save("rig/b.wav", noise(2), noise(3))
    files, windowing = Files("rig", channel="all"), Windowing(samples=2000)
    screening = Screening(files.entries(), answered=())
    for dataset in (files, Recordings(load("rig", channel="all")), screening):
        survey = Survey(dataset, windowing)
        assert survey.windows.take.tolist() == survey.windows.bearing.tolist() == [0, 0, 1, 1]
        for seed, recording in enumerate(survey.recordings()):
            np.testing.assert_allclose(recording.samples, noise(seed), rtol=1e-6)


def test_results_show_names_as_text():
    found = diagnose(Recording(name="<b>", samples=noise(), rate_hz=12000))
    assert "&lt;b&gt;" in found._repr_html_() and "<b>" not in found._repr_html_()


def test_many_files_go_to_other_processes_and_keep_their_order(monkeypatch):
    monkeypatch.setattr(parallel, "FILES_WORTH_PROCESSES", 2)
    monkeypatch.setattr(parallel, "FILES_PER_ROUND", 3)
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)
    for number in range(5):
        save(f"{number}.wav", noise(number))
    entries = find_entries(".", SignalOptions()).entries
    outcomes = read_all(entries, lambda recording: (recording.name, os.getpid()))
    names, processes = zip(*(each.result for each in outcomes), strict=True)
    assert names == tuple(f"{number}.wav" for number in range(5)) and os.getpid() not in processes
