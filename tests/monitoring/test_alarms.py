import tarfile
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from signals import real_data

from bearinglab import trend
from bearinglab.datasets.simulated_history import History
from bearinglab.domain.bearing import SKF_6205, FaultOrders
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Recording
from bearinglab.monitoring.course import follow
from bearinglab.monitoring.known_good import judge
from bearinglab.monitoring.naming import name_fault
from bearinglab.monitoring.snapshot import FLOOR, LINE_DEPTH, LINE_HZ, measure
from bearinglab.monitoring.sources import find_sources

RATE_HZ = 12000
SECONDS = np.arange(RATE_HZ) / RATE_HZ
SMALL, LARGE = 2.5, 20


def pump(seed, *, impacts=0.0, order=SKF_6205.bpfo, gain=1.0, rpm=1800, **known):
    """White noise and a shaft tone, with perfectly regular impacts that ring at 3 kHz."""
    noise = np.random.default_rng(seed).standard_normal(RATE_HZ)
    since = SECONDS % (60 / (order * rpm))
    ringing = np.exp(-800 * since) * np.sin(2 * np.pi * 3000 * since)
    samples = gain * (noise + np.sin(2 * np.pi * rpm / 60 * SECONDS) + impacts * ringing)
    return Recording(name="pump", samples=samples, rate_hz=RATE_HZ, **known)


@cache
def spell(count, **options):
    return np.array([measure(pump([count, seed], **options)) for seed in range(count)])


def series(*spells):
    return np.vstack([spell(12), *spells])


def letters(snapshots, **options):
    return "".join(status[0] for status in follow(snapshots, **options).statuses)


@cache
def history(seed, fault=None, **options):
    recordings = History(seed, fault, count=60, **options).recordings()
    return np.array([measure(each) for each in recordings])


def test_a_snapshot_gives_a_known_modulation_and_gain():
    noise = np.random.default_rng(0).standard_normal(RATE_HZ)
    samples = noise * (1 + 0.5 * np.cos(2 * np.pi * 107 * SECONDS))
    quiet, loud = (measure(Recording(name="a", samples=g * samples, rate_hz=12e3)) for g in (1, 10))
    assert quiet[LINE_HZ][5] == 107
    assert 10 ** (quiet[LINE_DEPTH][5] / 20) == pytest.approx(0.5, abs=0.06)
    assert (loud - quiet)[FLOOR][5] == pytest.approx(20, abs=0.01)


@pytest.mark.parametrize("length, rate_hz", [(5000, 12000), (300_000, 12000), (48000, 48000)])
def test_a_band_level_depends_on_neither_length_nor_rate(length, rate_hz):
    samples = np.random.default_rng(0).standard_normal(length) * np.sqrt(rate_hz / RATE_HZ)
    level = measure(Recording(name="a", samples=samples, rate_hz=rate_hz))[FLOOR][5]
    assert level == pytest.approx(spell(12)[0, FLOOR][5], abs=0.6)


def test_too_few_samples_are_refused():
    with pytest.raises(BearingLabError, match="Record 256 or more"):
        measure(Recording(name="a", samples=np.arange(100.0), rate_hz=RATE_HZ))


def test_a_small_rise_must_persist_and_a_jump_alarms_at_once():
    assert letters(series(spell(1, impacts=SMALL), spell(4)))[8:] == "n" * 9
    assert letters(series(spell(4, impacts=SMALL)))[12:] == "naaa"
    assert letters(series(spell(1, impacts=LARGE)))[12:] == "d"
    assert letters(series(spell(1, gain=10)))[12:] == "d"


def test_danger_outlasts_a_lull_but_one_jump_does_not_last():
    lull = series(spell(8, impacts=LARGE), spell(3), spell(2, impacts=SMALL))
    assert set(letters(lull)[12:]) == {"d"}
    course = follow(series(spell(1, impacts=LARGE), spell(4)))
    assert (course.status, course.first_alarm, course.onset) == ("normal", 12, None)


@pytest.mark.parametrize("change", [{"gain": 3}, {"gain": 0.3}, {"gain": 6, "rpm": 3600}])
def test_an_unstated_change_of_duty_is_no_alarm(change):
    assert set(letters(series(spell(6, **change)))[8:]) == {"n"}


def test_a_stated_speed_explains_a_rise_but_hides_no_damage():
    slow = spell(12, rpm=600, shaft_rpm=600)
    assert letters(np.vstack([slow, spell(4, gain=9, shaft_rpm=1800)]))[12:] == "nnnn"
    assert follow(np.vstack([slow, spell(4, gain=9, impacts=5, shaft_rpm=1800)])).is_alarmed


@pytest.mark.parametrize("stops", [3, 7, 12])
def test_a_series_may_begin_and_end_with_stops(stops):
    noises = 0.01 * np.random.default_rng(0).standard_normal((stops, RATE_HZ))
    idle = [measure(Recording(name="a", samples=noise, rate_hz=RATE_HZ)) for noise in noises]
    course = follow(np.vstack([idle, spell(12), spell(1, gain=0), idle]))
    assert (course.status, course.first_alarm, course.latest) == ("normal", None, stops + 11)


def test_a_restart_forgets_the_old_bearing():
    course = follow(series(spell(3, impacts=LARGE), spell(10, gain=10)), restarts=[15])
    assert course.statuses[14:16] == ["danger", "learning"]
    assert (course.status, course.first_alarm) == ("normal", None)


def test_growth_is_the_slope_since_the_onset():
    rising = [spell(1, impacts=LARGE, gain=10 ** (step / 20)) for step in range(6)]
    course = follow(series(*rising), days=np.arange(18) / 2)
    assert (course.onset, course.line_hz) == (12, pytest.approx(107.5, abs=0.5))
    assert course.growth_db_per_day == pytest.approx(2, abs=0.1)
    assert course.level_db[-1] > course.danger_db[-1] >= course.alert_db[-1]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 2), st.integers(1, 60))
def test_later_recordings_change_no_earlier_status(seed, count):
    snapshots = history(seed, "outer")
    assert follow(snapshots[:count]).statuses == follow(snapshots).statuses[:count]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("density", [1, 8])
def test_simulated_points_alarm_only_once_damaged(seed, density):
    assert follow(history(seed, is_duty_stated=False).repeat(density, axis=0)).first_alarm is None
    damaged = follow(history(seed, "outer").repeat(density, axis=0))
    assert damaged.first_alarm >= 36 * density
    assert damaged.status == "danger"


def test_the_source_is_told_from_a_hearer_and_from_a_second_fault():
    courses = {
        "hearer": follow(series(spell(5, impacts=SMALL, gain=1.5))),
        "source": follow(series(spell(5, impacts=LARGE))),
        "other fault": follow(series(spell(5, impacts=SMALL, order=4.4))),
        "sound": follow(series(spell(5))),
    }
    assert courses["other fault"].is_alarmed
    assert find_sources(courses, dict.fromkeys(courses, np.arange(17))) == {"hearer": "source"}


@pytest.mark.parametrize("rpm, part", [(1800, "outer"), (1830, "outer"), (None, "bearing")])
def test_the_part_is_named_if_speed_and_bearing_are_known(rpm, part):
    recording = pump(0, impacts=5, shaft_rpm=rpm, orders=rpm and SKF_6205)
    assert name_fault(follow(series(spell(3, impacts=5))), lambda _: recording) == part
    assert name_fault(follow(series()), lambda _: recording) == "none"


@pytest.mark.parametrize("known", [1, 12])
def test_one_recording_is_judged_against_known_good_ones(known):
    cases = [{}, {"gain": 2}, {"impacts": 3}, {"impacts": LARGE}, {"gain": 0.01}]
    statuses = [judge(spell(2, **case)[0], spell(known)).status for case in cases]
    assert statuses == ["normal", "normal", "alert", "danger", "stopped"]


@pytest.mark.slow
def test_ims_alarms_at_its_onset_and_blames_the_first_bearing():
    with tarfile.open(real_data() / "ims.tar.xz") as archive:
        tables = {
            each.name[-19:]: pd.read_csv(archive.extractfile(each), sep="\t", header=None)
            for each in archive
            if each.isfile()
        }
    names = sorted(tables)
    recordings = [
        [Recording(name=name, samples=tables[name][column], rate_hz=20480) for name in names]
        for column in range(4)
    ]
    snapshots = [np.array([measure(each) for each in column]) for column in recordings]
    onset = names.index("2004.02.16.03.32.39")
    for count in [onset, *range(onset + 3, len(names), 6), len(names)]:
        courses = dict(enumerate(follow(each[:count]) for each in snapshots))
        sources = find_sources(courses, dict.fromkeys(courses, np.arange(count)))
        blamed = {key for key, course in courses.items() if course.first_alarm} - set(sources)
        assert blamed == ({0} if count > onset else set())
    assert set(courses[0].statuses[-25:-1]) == {"danger"}
    assert "normal" not in courses[0].statuses[onset + 2 :]
    known = {"shaft_rpm": 2000, "orders": FaultOrders.parse("ZA2115")}
    assert name_fault(courses[0], lambda at: replace(recordings[0][at], **known)) == "outer"


@pytest.mark.parametrize("at", [100, 3900, 7000])
@pytest.mark.parametrize(("height", "decay_s"), [(1e5, 1e-6), (300, 0.004), (20, 0.05)])
def test_one_bad_sample_or_one_knock_changes_nothing(at, height, decay_s):
    recording, since = pump(99), SECONDS[:-at]
    knock = height * np.exp(-since / decay_s) * np.cos(2 * np.pi * 2500 * since)
    knocked = replace(recording, samples=recording.samples + np.append(np.zeros(at), knock))
    assert follow(series(measure(knocked))).statuses[-1] == "normal"


def test_damage_that_the_baseline_holds_counts_as_an_alert():
    for impacts, expected in [(LARGE, ("outer", "alert")), (0, (None, "normal"))]:
        recordings = [pump(seed, impacts=impacts) for seed in range(9)]
        (point,) = trend(recordings, rpm=1800, bearing_type="6205")
        assert point.status == "normal"
        assert (point.old_damage, point.severity) == expected
        assert ("damage to the outer race" in point.reason) == bool(impacts)
