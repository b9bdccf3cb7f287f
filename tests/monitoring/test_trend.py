"""Grouping, order, restarts, the cache and the command, on simulated noise."""

import json
import shutil
import sqlite3
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import wavfile

import bearinglab
from bearinglab.cli.trend import trend as command
from bearinglab.datasets.files import Entry
from bearinglab.datasets.signal_options import SignalOptions
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Recording
from bearinglab.ingest.listing import find_entries
from bearinglab.monitoring.against_baseline import judge_against
from bearinglab.monitoring.ordering import name_order

STEADY, LOUD = [1] * 30, 20
NOISE = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BEARINGLAB_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def reads(monkeypatch):
    """The names of the files that are measured."""
    names, read_each = [], Entry.read_each
    monkeypatch.setattr(Entry, "read_each", lambda e: names.append(e.path.name) or read_each(e))
    return names


def save(name, gains, first=0, rate_hz=12000):
    """One file for each gain, or for each tuple of its channels' gains."""
    paths = []
    for n, gain in enumerate(gains, first):
        path = Path("plant", name.format(n=n, day=datetime(2024, 1, 1) + timedelta(n)))
        path.parent.mkdir(parents=True, exist_ok=True)
        samples = NOISE.standard_normal((2048, np.size(gain))) * gain
        wavfile.write(path, rate_hz, samples.astype(np.float32))
        paths.append(str(path))
    return paths


def statuses(**options):
    return {each.point: each.status for each in bearinglab.trend("plant", **options)}


@pytest.mark.parametrize(
    "name",
    [
        "run{n}.wav",
        "{day:%Y%m%d}.wav",
        "{day:%d-%m-%Y}.wav",
        "{day:%Y/%m}/fan_{day:%Y-%m-%d}_{n}rpm.wav",
        "{day:%Y-%m-%d}/fan.wav",
        "rec{n}_{day:%Y-%m-%d}.wav",
        "{day:%B}/{day:%d %b %Y}.wav",
        "{day:%d.%m.%Y}/data.wav",
        "route_{day:%Y%m%d}/rec_001.wav",
        "{day:%Y/%m/%d}/14-{n:02}-00.wav",
    ],
)
def test_one_series_is_found_and_ordered_however_it_is_named(name):
    files = save(name, [*STEADY, 1, 1, LOUD])
    (point,) = bearinglab.trend("plant")
    assert point.history.files == files
    assert (point.status, point.first_alarm) == ("danger", files[-1])


@given(st.lists(st.integers(0, 10**6), unique=True))
def test_numbers_in_names_sort_by_value(numbers):
    names = [f"Run {number}.csv" for number in numbers]
    assert sorted(names, key=name_order) == [f"Run {number}.csv" for number in sorted(numbers)]


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("@/acc_{n}.wav", None),
        ("@_{n}.wav", None),
        ("{day:%Y-%m-%d}/@.wav", None),
        ("week {n}/@.wav", None),
        ("@_{day:%Y-%m-%d}/data.wav", None),
        ("{day:%Y-%m-%d}_@.wav", None),
        ("x_@_{day:%Y-%m-%d}.wav", "x_{point}_{time}"),
    ],
)
def test_machines_are_kept_apart_and_the_urgent_one_comes_first(name, pattern):
    save(name.replace("@", "pump1"), [LOUD] * 31)
    save(name.replace("@", "pump2"), [*STEADY, LOUD])
    assert list(statuses(pattern=pattern).items()) == [("pump2", "danger"), ("pump1", "normal")]


def test_a_folder_gives_the_day_and_a_name_the_time_of_day():
    save("{day:%d.%m.%Y}/14-30-{n:02}.wav", STEADY)
    (point,) = bearinglab.trend("plant")
    assert point.latest_time.replace(tzinfo=None) == datetime(2024, 1, 30, 14, 30, 29)


def test_a_folder_for_each_run_is_pointed_out():
    save("run{n}/fan.wav", [1] * 10)
    assert "--pattern '*/{machine}'" in bearinglab.trend("plant").notices[0]
    assert statuses(pattern="*/{machine}") == {"fan": "normal"}


def test_the_two_ends_of_a_machine_hear_each_other_and_restart_together():
    for point, gain in {"pump/DE": LOUD**2, "pump/NDE": LOUD, "fan/DE": LOUD}.items():
        save(point + "/{n}.wav", [*STEADY, gain])
    sources = {each.point: each.source for each in bearinglab.trend("plant")}
    assert sources == {"pump/DE": None, "pump/NDE": "pump/DE", "fan/DE": None}
    assert list(statuses(restart="pump=30.wav").values()) == ["danger", "learning", "learning"]


def test_recordings_in_memory_are_judged_as_their_files_are():
    save("fan/{day:%Y-%m-%d}.wav", [*STEADY, LOUD])
    save("pump/{day:%Y-%m-%d}.wav", STEADY)
    columns = ["point", "status", "first_alarm_time", "level_db"]
    held = bearinglab.trend(bearinglab.load("plant")).table[columns]
    pd.testing.assert_frame_equal(held, bearinglab.trend("plant").table[columns])


@pytest.mark.parametrize("source", [None, [], np.ones((9, 999)), "missing.wav"])
def test_nothing_to_follow_is_an_error_and_no_empty_list(source):
    with pytest.raises(BearingLabError):
        bearinglab.trend(source)


def test_machines_are_kept_apart_on_their_first_day():
    for machine in ("fan", "mill", "pump"):
        save(machine + "_2024-01-01.wav", [1])
    assert list(statuses()) == ["fan", "mill", "pump"]


def test_many_files_are_measured_in_forks_as_in_one_process(monkeypatch):
    save("{n}.wav", [*STEADY, LOUD])
    alone = bearinglab.trend("plant")
    shutil.rmtree("cache")
    monkeypatch.setattr("bearinglab.ingest.parallel.BYTES_WORTH_A_FORK", 1)
    assert bearinglab.trend("plant") == alone


def test_each_channel_is_a_point_unless_all_are_axes_of_one():
    save("{n}.wav", [(1, 1)] * 30 + [(1, LOUD)])
    loud, quiet = bearinglab.trend("plant")
    assert (loud.status, quiet.status) == ("danger", "normal")
    assert loud.point == loud.channel != quiet.point
    assert loud.latest_entry.read().samples.std() == pytest.approx(LOUD, rel=0.1)
    assert {each.point for each in bearinglab.trend("plant", channel="all")} == {"plant"}


def test_copies_and_bad_files_are_reported_and_stop_nothing():
    files = save("fan_{n}.wav", STEADY)
    shutil.copy(files[3], "plant/fan_3 - Copy.wav")
    Path("plant/fan_99.wav").write_text("broken")
    trends = bearinglab.trend("plant")
    assert [each.history.files for each in trends] == [files]
    assert [each.entry.path.name for each in trends.problems] == ["fan_99.wav"]
    assert "fan_3 - Copy.wav (of plant/fan_3.wav)" in trends._repr_html_()


def test_a_change_of_rate_is_no_damage_and_clears_no_alarm():
    save("fan/{n}.wav", STEADY)
    save("fan/{n}.wav", [LOUD] * 30, first=30, rate_hz=24000)
    save("pump/{n}.wav", [*STEADY, LOUD])
    save("pump/{n}.wav", [LOUD] * 30, first=31, rate_hz=24000)
    assert statuses() == {"pump": "danger", "fan": "normal"}
    assert statuses(restart="pump=31.wav")["pump"] == "normal"


def test_a_restart_concerns_only_what_it_names():
    for machine in ("fan", "pump"):
        files = save(machine + "/{day:%Y-%m-%d}.wav", [*STEADY, LOUD, LOUD, LOUD])
    for restart in ("Pump=2024-02-01", files[-2]):
        assert statuses(restart=restart) == {"fan": "danger", "pump": "learning"}
    for restart, cause in [("2024-02-01", "several machines"), ("mill=2024-02-01", "no machine")]:
        with pytest.raises(BearingLabError, match=cause):
            statuses(restart=restart)


def test_a_manifest_gives_times_points_and_restarts():
    files = [Path(each).name for each in save("{n}.wav", [LOUD, LOUD, *STEADY])]
    times = pd.date_range("2024-01-01", periods=len(files))[::-1]
    table = pd.DataFrame({"file": files, "time": times, "machine": "fan", "point": "DE"})
    table.to_csv("plant/manifest.csv", index=False)
    assert statuses() == {"DE": "danger"}
    table.assign(restart=["", "yes", *[""] * 30]).to_csv("plant/manifest.csv", index=False)
    assert statuses() == {"DE": "learning"}


def test_a_file_that_has_gone_from_a_manifest_hides_no_alarm():
    files = save("{n}.wav", [*STEADY, LOUD])
    pd.DataFrame({"file": files}).to_csv("manifest.csv", index=False)
    Path(files[3]).unlink()
    trends = bearinglab.trend("manifest.csv")
    assert trends[0].status == "danger"
    assert [each.entry.row for each in trends.problems] == [5]
    shutil.rmtree("plant")
    with pytest.raises(BearingLabError, match="Row 2: There is no file"):
        bearinglab.trend("manifest.csv")


def test_only_new_or_changed_files_are_read(reads):
    files = save("{n}.wav", STEADY)
    cold = bearinglab.trend("plant")
    reads.clear()
    assert bearinglab.trend("plant") == cold
    assert bearinglab.trend(Path("plant").absolute())[0].latest == str(Path(files[-1]).absolute())
    assert not reads
    save("{n}.wav", [1, LOUD], first=29)
    assert (statuses(), sorted(reads)) == ({"plant": "danger"}, ["29.wav", "30.wav"])
    assert bearinglab.trend("plant", units="g")[0].units == "g"
    assert len(list(Path("plant").iterdir())) == 31


@pytest.mark.parametrize("harm", ["rows", "file", "lock", "folder"])
def test_a_harmed_cache_changes_no_result(harm, monkeypatch):
    save("{n}.wav", [*STEADY, LOUD])
    cold = bearinglab.trend("plant")
    (path,) = Path("cache/trend").iterdir()
    other = sqlite3.connect(path, isolation_level=None)
    if harm == "rows":
        other.execute("UPDATE files SET content = (SELECT content FROM files LIMIT 1)")
    elif harm == "lock":
        monkeypatch.setattr("bearinglab.ingest.file_cache.LOCK_WAIT_S", 0)
        other.execute("BEGIN EXCLUSIVE")
    elif harm == "file":
        path.write_bytes(b"not a database" * 100)
    else:
        monkeypatch.setenv("BEARINGLAB_CACHE", str(path))
    assert bearinglab.trend("plant") == cold
    other.close()


def test_the_command_gives_json_csv_and_exit_codes(capsys):
    files = save("{day:%Y-%m-%d}.wav", [*STEADY, LOUD])
    for _ in range(2):  # its own table is no recording, and is replaced
        command(["plant", "--json", "--csv", "plant/out.csv"])
        (point,) = json.loads(capsys.readouterr().out)
    assert list(point)[:6] == ["point", "channel", "status", "first_alarm", "fault", "source"]
    assert (point["first_alarm"], point["source"]) == (files[-1], None)
    table = pd.read_csv("plant/out.csv")
    assert table.file.tolist() == files
    assert table.rms.tolist() == pytest.approx([*STEADY, LOUD], rel=0.1)
    assert table.level_db.dtype == float
    Path("plant/2025-01-01.wav").write_text("broken")
    with pytest.raises(BearingLabError, match="2025-01-01"):
        command(["plant"])
    with pytest.raises(SystemExit, match="3"):
        command(["plant", "--fail-on", "alert"])
    assert "danger" in capsys.readouterr().out


def test_a_machine_that_was_always_rough_alarms_by_its_zone():
    save("{n}.wav", STEADY[:10], rate_hz=4000)
    (point,) = bearinglab.trend("plant", units="g")
    assert (point.status, point.severity) == ("normal", "normal")
    velocity = point.levels["velocity_mm_s"]
    zone_c = ["plant", "--velocity-limits", f"{velocity / 4:f}/{velocity / 2:f}/{velocity * 2:f}"]
    command([*zone_c, "--units", "g", "--fail-on", "danger", "--report", "page.html"])
    assert "Vibration in zone C" in Path("page.html").read_text(encoding="utf-8")
    with pytest.raises(SystemExit, match="3"):
        command([*zone_c, "--units", "g", "--fail-on", "alert"])
    with pytest.raises(BearingLabError, match="has no zone"):
        command([*zone_c, "--fail-on", "alert"])


def test_a_recording_is_compared_with_its_own_machine():
    save("good/fan/{n}.wav", [1] * 5)
    save("good/pump/{n}.wav", [LOUD] * 5)
    today = [save(f"today/{machine}/0.wav", [LOUD])[0] for machine in ("fan", "pump", "mill")]
    in_memory = Recording(name="x", samples=NOISE.normal(size=2048), rate_hz=12000, machine="fan")
    sources = [*find_entries(today, SignalOptions()).entries, in_memory]
    fan, pump, mill, array = (r for _, r in judge_against(sources, "plant/good", SignalOptions()))
    assert (fan.status, pump.status, array.status) == ("danger", "normal", "normal")
    assert "could belong to" in mill.message
