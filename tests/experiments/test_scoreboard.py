"""The scoreboard's own arithmetic, files and disturbances, on simulated recordings."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import all_runs, bearinglab, error_of
from hypothesis import given
from hypothesis import strategies as st

from bearinglab import Recording, score
from bearinglab.datasets.simulated_rig import Scenario
from bearinglab.experiments.scoreboard.disturbances import DISTURBANCES, Ramp
from bearinglab.experiments.scoreboard.measures import Verdict, outcomes

SECONDS = np.arange(4000) / 4000
TONE = Recording(name="tone", samples=np.sin(400 * np.pi * SECONDS), rate_hz=4000, shaft_rpm=1200)


def manifest(*rows, name="pumps.csv"):
    """Each row is what the signal holds, and the label that it is given."""
    for number, (fault, _) in enumerate(rows):
        scenario = Scenario(fault, seed=number, rpm=1800, bearing_type="6205", seconds=2)
        np.save(f"{number}.npy", scenario.read().samples)
    table = pd.DataFrame([(f"{n}.npy", label) for n, (_, label) in enumerate(rows)])
    table.columns = ["file", "label"]
    table.assign(rate=12000, rpm=1800, bearing_type=6205).to_csv(name, index=False)
    return name


def test_the_command_counts_writes_and_logs(store):
    true = [(label, label) for label in ("inner", "outer", "healthy")]
    path = manifest(*true, ("outer", "ball"), ("inner", "healthy"), ("inner", ""))
    printed = bearinglab("score", path, "--disturbances", "speed_4_off,two_faults")
    scores = pd.read_csv("outputs/scoreboard/scores.csv")
    counts = {(row[1], row[3]): (row[4], row[5]) for row in scores.itertuples()}
    assert set(scores["rig"]) == {"pumps"}
    assert counts["as_recorded", "race_found"] == (2, 2)
    assert counts["as_recorded", "wrong_part"] == (1, 3)
    assert counts["as_recorded", "false_fault"] == (1, 2)
    assert counts["speed_4_off", "race_kept"] == (4, 4)
    assert counts["two_faults", "both_named"] == (1, 1)
    assert "want of a label: 1" in printed
    (run,) = all_runs()
    assert run.data.metrics["as_recorded/pumps/false_fault"] == 0.5

    Path("outputs/scoreboard/scores.csv").write_text("my notes")
    assert "would overwrite" in error_of("score", path)


def test_bad_input_is_refused_before_any_work():
    path = manifest(("inner", "inner"))
    assert "nothing to score" in error_of("score")
    assert "no disturbance" in error_of("score", path, "--disturbances", "rain")
    assert "listed 2 times" in error_of("score", path, path)
    assert "'worn'" in error_of("score", manifest(("inner", "worn")))
    assert not Path("outputs").exists()


@pytest.mark.parametrize(
    ("label", "status", "faults", "hits"),
    [
        ("inner", "fault", "inner", {"race_found", "race_kept", "same_finding"}),
        ("inner", "fault", "inner+outer", {"wrong_part"}),
        ("inner", "fault", "bearing", set()),
        ("inner", "not_judged", "", set()),
        ("inner+outer", "fault", "outer", set()),
        ("inner+outer", "fault", "outer+inner", {"both_named"}),
        ("healthy", "fault", "bearing", {"false_fault"}),
        ("healthy", "suspect", "", {"false_suspect"}),
    ],
)
def test_what_each_verdict_counts_for(label, status, faults, hits):
    baseline = Verdict("rig", "a", "as_recorded", "", label, "fault", "inner", "", None, "")
    verdict = replace(baseline, disturbance="replayed", status=status, faults=faults)
    assert {name for name, hit in outcomes(verdict, baseline).items() if hit} == hits


@given(name=st.sampled_from(list(DISTURBANCES)), seed=st.integers(0, 99))
def test_a_disturbance_is_seeded_and_leaves_the_recording_alone(name, seed):
    before = TONE.samples.copy()
    first, again = (DISTURBANCES[name](TONE, np.random.default_rng(seed)) for _ in range(2))
    assert np.array_equal(TONE.samples, before)
    assert first.keys() == again.keys()
    assert all(np.array_equal(first[key].samples, again[key].samples) for key in first)


@given(seed=st.integers(0, 9))
def test_a_warped_tone_keeps_its_order_against_the_tacho(seed):
    (warped,) = Ramp(tacho=True)(TONE, np.random.default_rng(seed)).values()
    profile, seconds = warped.speed_profile, np.arange(len(warped.samples)) / warped.rate_hz
    turns = (profile.rpm[0] + np.interp(seconds, profile.seconds, profile.rpm)) / 120 * seconds
    assert sorted(profile.rpm) == pytest.approx([840, 1560])
    assert np.abs(warped.samples - np.sin(2 * np.pi * 10 * turns))[50:-50].max() < 0.01


def test_the_simulated_rig_is_judged_rightly():
    verdicts = score(simulated=1, disturbances=[]).verdicts
    assert verdicts["race_found"].sum() == 2
    assert not verdicts["false_fault"].any()
    assert not verdicts["wrong_part"].any()
