"""Levels, zones and exit codes as `diagnose` gives them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import bearinglab, error_of
from signals import machine_signal

import bearinglab as bl
from bearinglab.datasets.manifest import manifest_table, read_manifest
from bearinglab.diagnosis.results import as_json
from bearinglab.reports.tables import write_csv

SIGNAL = ("--rate", 12000, "--rpm", 1800, "--bearing", 6205)
IN_ZONES = ("--units", "mm/s", "--machine-class", "medium-rigid")


def shaking(mm_s, seconds=0.6):
    times = np.arange(int(12000 * seconds)) / 12000
    noise = 0.01 * np.random.default_rng(0).standard_normal(len(times))
    return mm_s * (np.sqrt(2) * np.sin(2 * np.pi * 30 * times) + noise)


def exit_code(*arguments):
    try:
        bearinglab("diagnose", *arguments, *SIGNAL)
    except SystemExit as stop:
        return 1 if isinstance(stop.code, str) else stop.code
    return 0


def test_a_short_recording_keeps_its_error_and_shows_its_levels(capsys):
    from bearinglab.cli.diagnose import diagnose

    np.save("short.npy", 7 + shaking(2, seconds=0.1))
    with pytest.raises(bl.BearingLabError, match="too short"):
        diagnose(["short.npy", *map(str, SIGNAL), "--csv=out.csv"])
    assert "not judged" in capsys.readouterr().out.splitlines()[2]
    (row,) = pd.read_csv("out.csv").itertuples()
    assert (row.status, pd.isna(row.verdict), pd.isna(row.zone)) == ("not_judged", True, True)
    assert [row.rms, row.kurtosis] == pytest.approx([2, 1.5], rel=0.01)


def test_a_manifest_gives_each_row_its_place_units_and_limits():
    for name in "abcd":
        np.save(f"{name}.npy", shaking(3) * 0.004)
    Path("manifest.csv").write_text(
        "file;Machine;point;time;units;sensitivity;Machine class;Velocity limits (mm/s);restart\n"
        "a.npy;fan;DE;2024-03-01 14:30+01:00;V;4 mV/(mm/s);Large flexible;;\n"
        "b.npy;;;;V;4 mV/(mm/s);large-flexible;0,5 / 1 / 2;Yes\n"
        "c.npy;;;;V;4 mV/(mm/s);;;no\n"
        "d.npy;;;;;;;;\n"
    )
    found = json.loads(bearinglab("diagnose", ".", *SIGNAL, *IN_ZONES[2:], "--json"))
    assert [each["levels"]["zone"] for each in found] == ["A", "D", "C", None]
    assert [each["alarm"] for each in found] == ["normal", "danger", "alert", None]
    assert found[0]["levels"]["velocity_mm_s"] == pytest.approx(3, rel=0.005)
    place = [found[0][name] for name in ("machine", "point", "time")]
    assert place == ["fan", "DE", "2024-03-01T14:30:00+01:00"]

    entries = read_manifest(Path("manifest.csv"))
    write_csv(manifest_table(entries, Path.cwd()), Path("again.csv"))
    again = read_manifest(Path("again.csv"))
    assert again == entries
    assert [each.restart for each in again] == [False, True, False, False]


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("machine_class", "II", "medium-rigid"),
        ("velocity_limits (in/s)", "0.1/0.2/0.3", "other than mm/s"),
        ("restart", "soon", "Write yes"),
    ],
)
def test_an_unclear_cell_is_named(column, cell, cause):
    np.save("a.npy", shaking(1))
    Path("manifest.csv").write_text(f"file,{column}\na.npy,{cell}\n")
    assert cause in error_of("diagnose", ".")


def test_python_takes_limits_as_numbers_and_assumes_no_class():
    given = {"rate_hz": 12000, "units": "mm/s"}
    (limited,) = bl.diagnose(shaking(3), **given, machine_class=(1, 4, 8))
    (plain,) = bl.diagnose(shaking(3), **given)
    assert (limited.levels.zone, plain.levels.zone, plain.alarm) == ("B", None, None)


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["outer.npy"], 0),
        (["outer.npy", "--fail-on=suspect"], 3),
        (["healthy.npy", "--fail-on=suspect"], 0),
        (["healthy.npy", "gone.npy", "--fail-on=fault"], 1),
        (["outer.npy", "gone.npy", "--fail-on=fault"], 3),
        (["rough.npy", *IN_ZONES, "--fail-on=danger"], 0),
        (["rough.npy", *IN_ZONES, "--fail-on=alert", "--fail-on=fault"], 3),
        (["rough.npy", "--fail-on=alert"], 1),
        (["rough.npy", *IN_ZONES[2:], "--fail-on=alert"], 1),
    ],
)
def test_exit_codes(arguments, code):
    np.save("rough.npy", shaking(3))
    for label in ("healthy", "outer"):
        np.save(f"{label}.npy", machine_signal(label, seconds=2))
    assert exit_code(*arguments) == code


def test_the_table_fits_the_terminal_and_keeps_the_reasons(monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    folder = Path("the-plant-in-the-north/cooling-water-pumps/march")
    folder.mkdir(parents=True)
    for label in ("healthy", "inner"):
        np.save(folder / f"{label}.npy", machine_signal(label, seconds=2))
    printed = bearinglab("diagnose", folder, *SIGNAL, *IN_ZONES)
    assert max(map(len, printed.splitlines())) <= 100
    assert str(folder) in printed and "inner.npy: Inner race" in printed


def test_json_has_no_nan():
    result = bl.Diagnosis("a.wav", "none", scores={"inner": float("nan"), "outer": -np.inf})
    assert json.loads(as_json([result]))[0]["scores"] == {"inner": None, "outer": None}


def two_axes(seed, gain=1):
    axes = [machine_signal("healthy", seed=2 * seed + axis, seconds=1) for axis in (0, 1)]
    return np.column_stack(axes) * [1, gain]


@pytest.fixture
def known_good():
    Path("good").mkdir()
    for seed in range(4):
        np.save(f"good/{seed}.npy", two_axes(seed))


@pytest.mark.parametrize(
    ("channel", "alarms"),
    [("each", ["normal", "normal", "normal", "danger"]), ("all", ["normal", "danger"])],
)
def test_files_and_arrays_compare_alike_with_a_baseline(known_good, channel, alarms):
    signals = {"same.npy": two_axes(8), "loud.npy": two_axes(9, gain=30)}
    for name, samples in signals.items():
        np.save(name, samples)
    given = {"rate_hz": 12000, "baseline": "good", "channel": channel}
    gone, *from_files = bl.diagnose(["gone.npy", *signals], **given)
    held = [bl.Recording(name="fan", samples=each, rate_hz=12000) for each in signals.values()]
    assert gone.baseline is None
    for found in (from_files, bl.diagnose(held, **given)):
        assert [each.alarm for each in found] == alarms
        assert found[-1].baseline.level_db == pytest.approx(20 * np.log10(30), abs=3)


def test_a_baseline_sets_the_exit_code(known_good):
    np.save("same.npy", two_axes(8))
    np.save("loud.npy", two_axes(9, gain=30))
    np.save("unclear.npy", np.column_stack([two_axes(8), two_axes(9)]))
    names = ("same.npy", "loud.npy", "unclear.npy")
    assert [exit_code(name, "--baseline=good", "--fail-on=alert") for name in names] == [0, 3, 1]
    assert exit_code("same.npy", "--baseline=missing") == 1
