"""Several channels at once, and the speed from an rpm or tacho channel."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from bearinglab.datasets.readers import read_recording, read_recordings
from bearinglab.datasets.readers.speed_channels import profile_from_pulses
from bearinglab.domain.errors import BearingLabError

RATE = 4000
TIME = np.arange(2 * RATE) / RATE
X, Y, Z = np.random.default_rng(0).normal(size=(3, len(TIME)))
RUN_UP_RPM = 1200 + 300 * TIME
TURNS = (1200 * TIME + 150 * TIME**2) / 60


def saved(**arrays):
    np.savez("a.npz", **{"fs": RATE} | arrays)
    return Path("a.npz")


def test_channels_are_read_together_or_each_alone():
    path = saved(x=X, y=Y, z=Z, units="m/s²", machine="Pump 3")
    whole = read_recording(path, channel="all")
    np.testing.assert_array_equal(whole.signals, [X, Y, Z])
    assert (whole.channels, whole.units, whole.machine) == (("x", "y", "z"), "m/s2", "Pump 3")
    np.testing.assert_array_equal(read_recording(path, channel="z, 0").signals, [Z, X])
    each = read_recordings(path)
    np.testing.assert_array_equal([r.samples for r in each], [X, Y, Z])
    assert {r.take for r in each} == {"a.npz"}


def test_channels_of_unequal_length_are_not_one_recording():
    path = saved(x=X, y=Y[:5000])
    assert [len(r.samples) for r in read_recordings(path)] == [8000, 5000]
    with pytest.raises(BearingLabError, match=r"8,000 and 5,000 samples.*--channel each"):
        read_recording(path, channel="all")


@pytest.mark.parametrize(
    ("channel", "pulses_per_turn"),
    [
        ({"rpm": RUN_UP_RPM}, 1),
        ({"speed_hz": RUN_UP_RPM / 60}, 1),
        ({"rpm": np.where(np.arange(len(TIME)) % 40, np.nan, RUN_UP_RPM)}, 1),
        ({"tacho": np.sin(2 * np.pi * TURNS) + 0.03 * Y}, 1),
        ({"rpm": 5.0 * (TURNS % 1 < 0.05)}, 1),
        ({"keyphasor": -10 - 8.0 * (TURNS % 1 < 0.05)}, 1),
        ({"tacho": 5.0 * (6 * TURNS % 1 < 0.5)}, 6),
        ({"tacho": 5.0 * (TURNS % 1 < 0.1) * (TURNS // 1 != 20)}, 1),
    ],
    ids=["rpm", "hz", "sparse", "sine", "pulses as rpm", "notch", "six marks", "lost pulse"],
)
def test_a_speed_channel_gives_a_profile(channel, pulses_per_turn):
    recording = read_recording(saved(x=X, **channel), pulses_per_turn=pulses_per_turn)
    profile = recording.speed_profile
    np.testing.assert_allclose(profile.rpm, 1200 + 300 * profile.seconds, rtol=0.02)
    assert recording.shaft_rpm == pytest.approx(1500, rel=0.01)
    assert (recording.rpm_source, recording.flags) == ("tacho", ())


def test_an_rpm_column_counts_to_its_end():
    pd.DataFrame({"time": TIME, "acc": X, "rpm": np.where(TIME < 1, 1000, 2000)}).to_csv("a.csv")
    assert read_recording(Path("a.csv")).shaft_rpm == pytest.approx(1500, rel=0.01)
    steady = read_recording(saved(x=X, rpm=np.full(len(X), 1797)))
    assert (steady.shaft_rpm, steady.rpm_source, steady.speed_profile) == (1797, "stated", None)


def test_a_named_tacho_is_no_vibration_channel():
    soundfile.write("a.wav", np.column_stack([X / 9, np.sin(2 * np.pi * TURNS) / 2]), RATE)
    (recording,) = read_recordings(Path("a.wav"), tacho="right")
    assert (recording.channels, round(recording.shaft_rpm, -1)) == (("left",), 1500)
    with pytest.raises(BearingLabError, match=r"no channels that match 'key'.*--tacho"):
        read_recording(Path("a.wav"), tacho="key")


@pytest.mark.parametrize(
    ("channels", "rpm", "flag"),
    [
        ({"tacho": Y}, None, "no usable speed in tacho"),
        ({"rpm": 0 * Y}, None, "no usable speed in rpm"),
        ({"tacho": np.sin(8 * np.pi * TURNS), "rpm": 1500}, 1500, "--pulses-per-turn"),
        ({"motor_rpm": 2 * RUN_UP_RPM, "shaft_rpm": RUN_UP_RPM}, None, "--tacho"),
    ],
)
def test_a_doubtful_speed_channel_is_flagged_and_not_used(channels, rpm, flag):
    recording = read_recording(saved(x=X, **channels))
    assert recording.shaft_rpm == rpm
    assert flag in recording.flags[0]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.floats(300, 3000), st.integers(1, 4), st.floats(0.1, 0.9), st.floats(-20, 20))
def test_pulses_of_any_width_and_level_give_the_speed(rpm, pulses_per_turn, duty, offset):
    pulses = offset + (pulses_per_turn * rpm / 60 * TIME % 1 < duty)
    assert profile_from_pulses(pulses, RATE, pulses_per_turn).mean_rpm == pytest.approx(rpm, 0.005)


def test_a_real_run_up():
    folder = Path(os.environ.get("BEARINGLAB_TEST_DATA", "unset")) / "runup"
    if not folder.is_dir():
        pytest.skip("needs real recordings: set BEARINGLAB_TEST_DATA")
    profile = read_recording(folder / "runup.npy", tacho="1", rate_hz=1280).speed_profile
    seconds, rpm = np.loadtxt(folder / "speed.csv", delimiter=",", skiprows=1).T
    np.testing.assert_allclose(np.interp(seconds, profile.seconds, profile.rpm), rpm, rtol=0.005)
