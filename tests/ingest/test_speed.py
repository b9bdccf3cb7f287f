"""Following a varying speed, on simulated machines whose resonance stays where it is."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal

from bearinglab.diagnosis.findings import examine
from bearinglab.domain.bearing import FaultOrders
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Recording
from bearinglab.domain.speed import TACHO, SpeedProfile
from bearinglab.dsp.angle_domain import at_equal_angles
from bearinglab.dsp.speed_shapes import TIME as SHARES
from bearinglab.dsp.speed_traces import Traces
from bearinglab.ingest import speed
from bearinglab.ingest.speed import steadied, track_speed

RATE_HZ, SECONDS = 12000, 3
TIME = np.arange(RATE_HZ * SECONDS) / RATE_HZ
ORDERS = FaultOrders(5.4152, 3.5848, 2.35675, 0.39828)
COURSES = {
    "steady": np.full(len(TIME), 1750.0),
    "ramp": 1750 * (0.7 + 0.2 * TIME),
    "swing": 1750 * (1 + 0.1 * np.sin(2 * np.pi * TIME / 1.5)),
    "up and down": 1750 * (1.15 - 0.2 * np.abs(TIME - 1.5)),
    "wander": 1750 * (1 + 0.02 * np.sin(2 * np.pi * TIME / SECONDS)),
    "from rest": 2400 * np.clip(TIME - 1.6, 0, 1),
}


def machine(course, *, damage=1.0, hum=0.0, tacho=False):
    rng, rpm = np.random.default_rng(0), COURSES[course]
    turns = np.cumsum(rpm) / 60 / RATE_HZ
    impacts = np.diff(np.floor(turns * ORDERS.impacts("outer")), prepend=0)
    ringing = signal.lfilter(*signal.iirpeak(3000, 10, RATE_HZ), impacts)
    samples = rng.standard_normal(len(TIME)) * (1 + hum * np.sin(2 * np.pi * 50 * TIME) ** 8)
    samples += damage * ringing / ringing.std()
    for order in (1, 2, 3):
        samples += np.sin(2 * np.pi * order * turns) / order
        samples += hum * np.sin(2 * np.pi * order * 50 * TIME)
    recording = Recording(
        name=course, samples=samples, rate_hz=RATE_HZ, shaft_rpm=rpm.mean(), orders=ORDERS
    )
    if not tacho:
        return recording
    coarse = SpeedProfile(TIME[::1199], 20 * np.round(rpm[::1199] / 20))
    return replace(recording, speed_profile=coarse, rpm_source=TACHO)


@pytest.mark.parametrize("tacho", [False, True])
@pytest.mark.parametrize("course", ["ramp", "swing", "up and down", "wander"])
def test_a_fault_is_named_at_a_varying_speed(course, tacho):
    finding, rpm = examine(machine(course, tacho=tacho)), COURSES[course]
    assert finding.faults == ["outer"]
    assert finding.rpm_source == ("tacho" if tacho else "measured")
    assert finding.rpm == pytest.approx(rpm.mean(), rel=0.005)
    assert finding.rpm_range == pytest.approx((rpm.min(), rpm.max()), rel=0.03)
    assert "The speed varied" in finding.reason


@pytest.mark.parametrize("damage", [0, 1])
def test_a_steady_recording_is_left_alone(damage):
    recording = machine("steady", damage=damage)
    finding = examine(recording)
    assert steadied(recording) is recording
    assert finding.rpm_range is None
    assert "varied" not in finding.reason


@pytest.mark.parametrize("course", ["ramp", "wander"])
@pytest.mark.parametrize("tacho", [False, True])
def test_hum_near_the_outer_race_frequency_is_no_fault(course, tacho):
    assert examine(machine(course, damage=0, hum=2, tacho=tacho)).faults == []


@pytest.mark.parametrize("stated", [None, 2275])
def test_the_stated_speed_of_a_ramp_may_be_missing_or_its_top(stated):
    finding = examine(replace(machine("ramp"), shaft_rpm=stated))
    assert finding.faults == ["outer"]
    assert finding.rpm == pytest.approx(1750, rel=0.005)


def test_steadying_twice_changes_nothing():
    once = steadied(machine("ramp"))
    assert steadied(once) is once
    assert examine(once).faults == ["outer"]
    assert track_speed(once).at(TIME) == pytest.approx(COURSES["ramp"], rel=0.01)


def test_the_profile_is_cut_with_the_stretches(monkeypatch):
    monkeypatch.setattr(speed, "LONGEST_STRETCH", len(TIME) // 2)
    recording = machine("from rest", tacho=True)
    assert [speed.is_idle(each) for each in speed.stretches(recording)] == [True, False]
    assert examine(recording).faults == ["outer"]
    assert examine(steadied(recording)).faults == ["outer"]


def test_stretches_join_into_one_track(monkeypatch):
    monkeypatch.setattr(speed, "LONGEST_STRETCH", len(TIME) // 2)
    track = track_speed(replace(machine("ramp"), shaft_rpm=None))
    assert track.at(TIME) == pytest.approx(COURSES["ramp"], rel=0.01)


def test_noise_has_no_track():
    noise = np.random.default_rng(0).standard_normal(len(TIME))
    with pytest.raises(BearingLabError, match="Give a rough speed"):
        track_speed(Recording(name="noise", samples=noise, rate_hz=RATE_HZ))


@settings(max_examples=10, deadline=None, derandomize=True)
@given(slope=st.floats(-0.2, 0.2), cycles=st.integers(10, 1700))
def test_resampling_keeps_an_order_up_to_the_top_of_the_band(slope, cycles):
    time = np.arange(4096) / 4096
    angle = time + slope * time * (time - 1) / 2
    found = at_equal_angles(np.sin(2 * np.pi * cycles * angle)[None], 1 + slope * (SHARES - 0.5))
    assert np.abs(found[0] - np.sin(2 * np.pi * cycles * time))[50:-50].max() < 0.06


def test_the_slope_of_the_sharpness_is_its_derivative():
    traces = Traces.of(machine("ramp").signals, 2048)
    ramp, bend = 1 + 0.58 * (SHARES - 0.5), 1e-4 * (SHARES - 0.5)
    change = (traces.sharpness(ramp + bend, 4) - traces.sharpness(ramp - bend, 4)) / 2
    assert traces.sharpness_and_slope(ramp, 4)[1] @ bend == pytest.approx(change, rel=0.2)


def test_a_real_run_up_is_tracked_within_one_percent():
    folder = Path(os.environ.get("BEARINGLAB_TEST_DATA", "missing")) / "runup"
    if not folder.is_dir():
        pytest.skip("needs the run-up recording in BEARINGLAB_TEST_DATA")
    seconds, rpm = np.loadtxt(folder / "speed.csv", delimiter=",", skiprows=1).T
    samples = np.load(folder / "runup.npy")[:, 0]
    track = track_speed(Recording(name="plate", samples=samples, rate_hz=1280, shaft_rpm=1500))
    assert track.at(seconds) == pytest.approx(rpm, rel=0.01)
