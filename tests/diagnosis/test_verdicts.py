"""Verdicts from fault lines alone."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from signals import machine_signal, other_rigs, real_data

from bearinglab.datasets.cwru import Cwru
from bearinglab.diagnosis import diagnose, diagnose_signal
from bearinglab.diagnosis.by_lines import judge_by_lines
from bearinglab.domain.bearing import CATALOGUE, FAULTS
from bearinglab.domain.errors import BearingLabError


def verdict(samples, rate_hz=12000, rpm=1800, bearing_type="6205"):
    return diagnose_signal(samples, rate_hz=rate_hz, rpm=rpm, bearing_type=bearing_type).verdict


@given(
    fault=st.sampled_from(FAULTS),
    rate_hz=st.sampled_from([12000, 25600, 51200]),
    rpm=st.integers(900, 3000),
    speed_error=st.floats(-0.01, 0.01),
    scale=st.sampled_from([1e-6, 1, 9810]),
)
def test_a_simulated_fault_is_named_in_any_units(fault, rate_hz, rpm, speed_error, scale):
    samples = scale * machine_signal(fault, rpm=rpm, rate_hz=rate_hz)
    assert verdict(samples, rate_hz, rpm * (1 + speed_error)) == fault


@pytest.mark.parametrize("bearing_type", CATALOGUE)
@pytest.mark.parametrize("trouble", ["none", "imbalance", "misalignment", "knock", "mains"])
def test_a_good_bearing_in_a_troubled_machine_is_no_fault(bearing_type, trouble):
    rpm, seconds = 1490, np.arange(48000) / 12000
    angle, rng = 2 * np.pi * 1.004 * rpm / 60 * seconds, np.random.default_rng(1)
    added = {
        "none": 0,
        "imbalance": 30 * np.sin(angle),
        "misalignment": sum(10 / k * np.sin(k * angle + k * k) for k in range(1, 16)),
        "knock": 8 * rng.standard_normal(48000) * np.exp(-3 * (angle % (2 * np.pi))),
        "mains": 4 * rng.standard_normal(48000) * np.sin(2 * np.pi * 50 * seconds) ** 8,
    }[trouble]
    samples = machine_signal("healthy", rpm=rpm) + added
    assert verdict(samples, rpm=rpm, bearing_type=bearing_type) == "none"


@pytest.mark.parametrize("seconds", [0.4, 2, 30])
def test_noise_of_any_length_is_no_fault(seconds):
    noises = np.random.default_rng(0).standard_normal((10, int(seconds * 12000)))
    assert {verdict(each) for each in noises} == {"none"}


@given(tones_hz=st.lists(st.floats(20, 5000), min_size=1, max_size=5), rpm=st.integers(900, 3000))
def test_tones_without_any_noise_are_no_fault(tones_hz, rpm):
    angles = np.outer(tones_hz, np.arange(48000)) * 2 * np.pi / 12000
    assert verdict(np.sin(angles + 1).sum(axis=0), rpm=rpm) == "none"


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"rpm": 30}, "rpm, not Hz"),
        ({"rpm": None}, "--rpm"),
        ({"bearing_type": None}, "--bearing"),
        ({"rate_hz": 500}, "too low"),
        ({"samples": np.ones(48000)}, "dead"),
    ],
)
def test_what_cannot_be_judged_says_why(changes, cause):
    with pytest.raises(BearingLabError, match=cause):
        verdict(**{"samples": machine_signal("inner")} | changes)


def test_cwru_drive_end(cwru):
    dataset = Cwru(
        faults=FAULTS, diameters_mil=[7, 14, 21, 28], loads_hp=[0, 1, 2, 3], every_clock=True
    )
    results = {
        int(r.name.split(".")[0]): (r.label, judge_by_lines(r)) for r in dataset.recordings()
    }
    rated = pd.read_csv(real_data() / "cwru-records.csv").set_index("record")["smith_randall"]
    clear = [pair for record, pair in results.items() if rated[record] == "clear"]
    assert (len(results), len(clear)) == (60, 44)
    assert sum(found.ranking[0] == label for label, found in clear) >= 42
    assert sum(found.verdict not in (label, "none") for label, found in results.values()) <= 2
    healthy = diagnose(cwru / "97.mat", rate_hz=48000, rpm=1797, bearing_type=6205, channel="DE")
    assert healthy[0].verdict == "none"


def test_other_rigs():
    manifest, labels = other_rigs()
    assert [each.verdict for each in diagnose(manifest)] == [
        label.replace("healthy", "none") for label in labels
    ]
