from dataclasses import replace

import numpy as np
import pytest
from helpers import noise, surveyed
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import loadmat

from bearinglab.datasets.simulated import Simulated
from bearinglab.domain.errors import BearingLabError
from bearinglab.dsp.quality import quality_flags
from bearinglab.ingest import survey as survey_module

RATE_HZ = 12000


@pytest.fixture(scope="module")
def running():
    simulated = Simulated(bearings_per_class=2, speeds_rpm=[1800], seconds=2)
    return [each.samples / each.samples.std() for each in simulated.recordings()]


def flags(samples):
    return " ".join(quality_flags(samples, rate_hz=RATE_HZ))


def names(recordings):
    return [info.name for info in surveyed(recordings, samples=100).windows.recordings]


@pytest.mark.parametrize("levels_per_rms", [3, 30, 3000])
def test_sound_signals_get_no_flag_however_coarse(running, levels_per_rms):
    assert {flags(np.round(levels_per_rms * x)) for x in running} == {""}


def test_a_pure_tone_is_not_clipped():
    assert not flags(np.round(30000 * np.sin(0.051 * np.arange(24000))))


def test_each_defect_is_flagged(running):
    x = running[0]
    seconds = np.arange(len(x)) / RATE_HZ
    assert f"clipped in {np.sum(x >= 2.5)} samples" in flags(np.minimum(x, 2.5))
    assert "dead" in flags(np.full(5000, 2.5))
    assert "stands still at 1.00 s" in flags(np.where((seconds >= 1) & (seconds < 1.02), 0, x))
    assert "silent for 25%" in flags(np.where(seconds < 1.5, x, x / 100))
    assert "at rest" in flags(noise("sensor", n=len(x)).samples)
    assert "at rest" in flags(np.round(x / 2))


def test_only_the_clipped_real_channels_are_flagged(cwru):
    found = {
        name: flags(samples.ravel())
        for number in (97, 105, 118, 130, 200, 236, 237, 302, 3005)
        for name, samples in loadmat(cwru / f"{number}.mat").items()
        if name.endswith("_time")
    }
    clipped = {"X200_DE_time", "X236_DE_time", "X237_DE_time", "X302_FE_time"}
    assert {name for name in found if found[name]} == clipped
    assert all(found[name].startswith("is clipped") for name in clipped)


@given(
    n=st.integers(100, 3000),
    scale=st.floats(1e-6, 1e6),
    offset=st.floats(-100, 100),
    levels_per_rms=st.integers(500, 30000),
)
def test_scale_offset_and_rounding_hide_no_copy(n, scale, offset, levels_per_rms):
    first, other = noise("first", n=n), noise("other", n=n)
    stored = scale * np.round((first.samples + offset) * levels_per_rms)
    copy = replace(first, name="copy", samples=stored.astype(np.float32))
    assert names([first, other, copy]) == ["first", "other"]


def test_a_few_impacts_or_a_little_noise_make_another_recording():
    tone = np.sin(0.2 * np.arange(2000))
    quiet = [replace(noise(name), samples=tone + 0.01 * noise(name).samples) for name in "ab"]
    struck = replace(quiet[0], name="c", samples=quiet[0].samples + (np.arange(2000) == 777))
    assert names([*quiet, struck]) == ["a", "b", "c"]


@pytest.mark.parametrize("kept_bytes", [0, 2**20])
def test_the_labelled_copy_stays_and_says_so(monkeypatch, kept_bytes):
    monkeypatch.setattr(survey_module, "KEPT_BYTES", kept_bytes)
    survey = surveyed([noise("x", None, seed=1), noise("y"), noise("z", seed=1)], samples=100)
    assert [each.name for each in survey.recordings()] == ["y", "z"]
    assert survey.positions == [1, 2]
    assert "same samples as x" in survey.windows.recordings[1].flags[0]


def test_conflicting_copies_and_dead_channels_are_refused_together():
    dead = replace(noise("flat"), samples=np.ones(2000))
    with pytest.raises(BearingLabError, match=r"(?s)flat is constant.*x \(a\) and y \(b\)"):
        names([noise("x", "a", seed=1), noise("y", "b", seed=1), dead])


@pytest.mark.slow
def test_speeds_measured_ahead_in_other_processes_are_the_same(monkeypatch):
    def findings(survey):
        measured = (survey.at_measured_speed(*each) for each in enumerate(survey.recordings()))
        return [(each.rpm_source, each.shaft_rpm, each.signs) for each in measured]

    recordings = list(Simulated(bearings_per_class=1, speeds_rpm=[1800], seconds=2).recordings())
    expected, survey = findings(surveyed(recordings)), surveyed(recordings)
    monkeypatch.setattr("bearinglab.ingest.parallel.SEARCHES_WORTH_PROCESSES", 2)
    survey.measure_speeds(range(len(recordings)), workers=2)
    monkeypatch.setattr("bearinglab.ingest.measuring.at_measured_speed", None)  # not needed now
    assert findings(survey) == expected and expected[0][0] == "measured"
