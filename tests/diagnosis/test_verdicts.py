"""Findings from the lines alone, on simulated signals. The scoreboard's tests use real ones."""

import json

import numpy as np
import pytest
from helpers import bearinglab
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal
from signals import machine_signal

from bearinglab.diagnosis import diagnose_signal
from bearinglab.domain.bearing import CATALOGUE, FAULTS
from bearinglab.domain.errors import BearingLabError

RATE_HZ, SECONDS = 12000, np.arange(48000) / 12000
NOISE = np.random.default_rng(1).standard_normal(48000)
SKF = CATALOGUE["6205"]


def judged(samples, rate_hz=RATE_HZ, rpm=1800, bearing_type="6205"):
    return diagnose_signal(samples, rate_hz=rate_hz, rpm=rpm, bearing_type=bearing_type)


def running(shaft_hz=30):
    """A sound machine whose speed is exact."""
    return NOISE + sum(np.sin(2 * np.pi * k * shaft_hz * SECONDS + k) / k for k in range(1, 5))


def strikes(hz, ringing_hz=3000, load_hz=0):
    """Perfectly regular impacts, twice as strong as `NOISE`."""
    pulses = np.diff(np.floor(hz * SECONDS), prepend=0)
    pulses *= 0.15 + np.cos(2 * np.pi * load_hz * SECONDS).clip(0)
    rung = signal.lfilter(*signal.iirpeak(ringing_hz, 10, RATE_HZ), pulses)
    return 2 * rung / rung.std()


@given(
    fault=st.sampled_from(FAULTS),
    rate_hz=st.sampled_from([12000, 25600]),
    rpm=st.integers(900, 3000),
    speed_error=st.floats(-0.07, 0.07),
    scale=st.sampled_from([1e-6, 1, 9810]),
)
def test_a_fault_is_named_and_the_speed_measured(fault, rate_hz, rpm, speed_error, scale):
    samples = scale * machine_signal(fault, rpm=rpm, rate_hz=rate_hz)
    found = judged(samples, rate_hz, rpm * (1 + speed_error))
    assert found.ranking[0] == fault
    # Above that speed each simulated strike still rings at the next, so the lines are shallow.
    assert found.faults == [fault] or (rpm > 2200 and found.status == "suspect")
    assert (found.rpm, found.rpm_source) == (pytest.approx(rpm, rel=0.004), "measured")


@given(rpm=st.integers(300, 20000))
def test_the_finding_is_the_same_at_any_replay_speed(rpm):
    assert judged(machine_signal("inner"), RATE_HZ * rpm / 1800, rpm).faults == ["inner"]


@given(places=st.lists(st.integers(0, 47999), min_size=1, max_size=5), height=st.floats(50, 1e6))
def test_a_few_bad_samples_are_flagged_and_change_nothing(places, height):
    for label, status in {"outer": "fault", "healthy": "no_evidence"}.items():
        samples = machine_signal(label)
        samples[places] = height * samples.std()
        found = judged(samples)
        assert found.status == status
        assert any("spike" in flag for flag in found.flags)


def test_the_evidence_is_given_as_numbers():
    found = judged(running() + strikes(30 * SKF.bpfi, load_hz=30))
    inner = next(family for family in found.families if family.source == "inner")
    assert (inner.order, inner.sideband_hz) == pytest.approx((SKF.bpfi, 30), rel=0.001)
    assert inner.harmonics >= 5 and inner.sidebands >= 6 and inner.depth == found.depths["inner"]
    assert inner.band_hz[0] <= 3000 <= inner.band_hz[1]


@pytest.mark.parametrize("parts", [("inner", "outer"), ("outer", "ball"), ("cage",)])
def test_every_damaged_part_is_reported(parts):
    load_hz = {"inner": 30, "ball": 30 * SKF.ftf}
    samples = running() + sum(
        strikes(30 * SKF.impacts(part), 2000 + 2000 * position, load_hz.get(part, 0))
        for position, part in enumerate(parts)
    )
    assert set(judged(samples).faults) == set(parts)


def test_channels_are_judged_together():
    inner, outer = machine_signal("inner"), machine_signal("outer")
    found = judged(np.column_stack([NOISE, inner, outer]))
    channels = {family.source: family.channel for family in found.families}
    assert set(found.faults) == {"inner", "outer"}
    assert (channels["inner"], channels["outer"]) == (1, 2)


@pytest.mark.parametrize("fault", ["inner", "outer"])
def test_a_race_is_named_without_the_speed_or_without_the_bearing(fault):
    samples = machine_signal(fault, rpm=1450)
    no_speed, no_bearing = judged(samples, rpm=None), judged(samples, rpm=1500, bearing_type=None)
    assert (no_speed.verdict, no_speed.rpm) == (fault, pytest.approx(1450, rel=0.004))
    assert (no_bearing.verdict, no_bearing.likely_balls) == (fault, 9)


def test_impacts_with_no_shaft_to_go_by_name_no_part():
    found = judged(NOISE + strikes(107.5), rpm=None)
    assert (found.status, found.verdict) == ("suspect", "none")
    assert "--rpm" in found.reason


def test_an_order_that_fits_either_race_is_just_the_bearing():
    found = judged(running() + strikes(30 * 7.25, load_hz=30), bearing_type=None)
    assert (found.status, found.verdict) == ("fault", "bearing")


@pytest.mark.parametrize(
    ("fault", "changes", "advice"),
    [
        ("inner", {"rpm": 1800 * SKF.bpfi / SKF.bpfo}, "at 1800 rpm"),
        ("outer", {"rpm": 1800 * SKF.bpfo / SKF.bpfi}, "at 1800 rpm"),
        ("outer", {"rate_hz": 1.5 * RATE_HZ}, "at 2700 rpm"),
        ("outer", {"bearing_type": "ZA2115"}, "check the bearing"),
    ],
)
def test_a_speed_or_bearing_that_does_not_fit_names_no_part(fault, changes, advice):
    impacts = strikes(30 * SKF.impacts(fault), load_hz=30 * SKF.modulation(fault))
    found = judged(running() + impacts, **changes)
    assert (found.status, found.verdict) == ("suspect", "none")
    assert advice in found.reason


SHAFT_HZ = 24.9
ANGLE = 2 * np.pi * SHAFT_HZ * SECONDS
SUPPLY_HZ = 2 * SHAFT_HZ * 1.02
TROUBLES = {
    "none": (0, None),
    "imbalance": (30 * np.sin(ANGLE), "imbalance"),
    "misalignment": (5 * np.sin(2 * ANGLE), "misalignment"),
    "looseness": (sum(2 * np.sin(k * ANGLE + k * k) for k in range(1, 16)), "looseness"),
    "knocks": (strikes(SHAFT_HZ), "knocks"),
    "rub": (strikes(SHAFT_HZ / 2), "rub"),
    "gear": (4 * (1 + 0.6 * np.cos(ANGLE)) * np.sin(23 * ANGLE), "gear"),
    "vanes": (strikes(7 * SHAFT_HZ), None),
    "hum": (4 * NOISE[::-1] * np.sin(2 * np.pi * 50 * SECONDS) ** 8, None),
    "drive": (
        sum(np.sin(2 * np.pi * (4000 + k * SUPPLY_HZ) * SECONDS) for k in (-4, -2, 0, 2)),
        None,
    ),
}


@pytest.mark.parametrize("trouble", TROUBLES)
@pytest.mark.slow
def test_a_good_bearing_in_a_troubled_machine_is_no_fault(trouble):
    added, hint = TROUBLES[trouble]
    for bearing_type in [*CATALOGUE, None]:
        found = judged(running(SHAFT_HZ) + added, rpm=1500, bearing_type=bearing_type)
        assert not found.faults, (bearing_type, found.reason)
        assert hint is None or hint in [each.kind for each in found.hints]


def test_impacts_at_no_steady_rate_are_suspect():
    rng = np.random.default_rng(0)
    knocks = np.convolve(rng.random(48000) < 0.002, np.exp(-np.arange(40) / 10), "same")
    assert judged(running() + 15 * knocks * NOISE[::-1]).status == "suspect"


@pytest.mark.parametrize("seconds", [0.8, 30])
def test_a_sensors_own_noise_is_a_machine_that_stands_still(seconds):
    for noise in np.random.default_rng(0).standard_normal((5, int(seconds * RATE_HZ))):
        found = judged(noise)
        assert (found.status, found.verdict) == ("not_judged", "none")
        assert "stands still" in found.reason


@given(tones_hz=st.lists(st.floats(20, 5000), min_size=1, max_size=5), rpm=st.integers(900, 3000))
@pytest.mark.slow
def test_tones_without_any_noise_are_no_fault(tones_hz, rpm):
    angles = 2 * np.pi * np.outer(tones_hz, SECONDS)
    assert judged(np.sin(angles + 1).sum(axis=0), rpm=rpm).verdict == "none"


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"rpm": 30}, "rpm, not Hz"),
        ({"rpm": None, "samples": NOISE[:2000]}, "too short"),
        ({"rate_hz": 500}, "too low"),
        ({"samples": np.ones(48000)}, "dead"),
    ],
)
def test_what_cannot_be_judged_says_why(changes, cause):
    with pytest.raises(BearingLabError, match=cause):
        judged(**{"samples": machine_signal("inner")} | changes)


def test_the_command_needs_only_the_rate_and_prints_the_fields():
    np.save("pump.npy", machine_signal("inner"))
    (found,) = json.loads(bearinglab("diagnose", "pump.npy", "--rate", RATE_HZ, "--json"))
    assert (found["status"], found["faults"], found["rpm_source"]) == (
        "fault",
        ["inner"],
        "measured",
    )
    assert found["families"][0].keys() >= {"order", "harmonics", "sidebands", "depth"}


def test_a_shaft_that_is_heard_outweighs_a_stated_speed_that_fits_another_part():
    # At two thirds of the speed, the outer race's lines lie where the inner race's would.
    samples = NOISE + 2 * np.sin(2 * np.pi * 30 * SECONDS) + strikes(107.5)
    assert judged(samples[:12000], rpm=1800).faults == ["outer"]
    found = judged(samples[:12000], rpm=1200)
    assert (found.status, found.faults) == ("suspect", [])


def test_no_order_is_given_without_a_speed():
    found = judged(NOISE + strikes(107.5), rpm=None, bearing_type=None)
    assert found.rpm is None
    assert [family.order for family in found.families] == [None]
