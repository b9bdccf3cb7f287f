"""Text tables as people, spreadsheets and loggers save them."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bearinglab.datasets.readers import list_channels, read_recording, text_rows
from bearinglab.domain.errors import BearingLabError

N = 600
DE, FE = np.random.default_rng(0).normal(size=(2, N)).round(5)
TIME = np.arange(N) / 12_800
ROWS = [f"{t:.8f},{de:.5f},{fe:.5f}" for t, de, fe in zip(TIME, DE, FE, strict=True)]
HEADER = "time,DE,FE"
CLEAN = "\n".join([HEADER, *ROWS, ""])


def save(content, name="pump.csv"):
    if not isinstance(content, str | bytes):
        content = "\n".join(content) + "\n"
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(name)


def timed(stamps, heading="time"):
    return save(
        [
            f"{heading};x",
            *(f"{t};{x}" for t, x in zip(stamps, np.resize(DE, len(stamps)), strict=True)),
        ]
    )


SPELLINGS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "aligned": "  " + CLEAN.replace(",", "    ").replace("\n", " \n  "),
    "padded": CLEAN.replace(",", " , "),
    "quoted commas": '"' + CLEAN.replace(",", '","').replace(".", ",").replace("\n", '"\n"')[:-1],
    "trailing delimiter": CLEAN.replace("\n", ",\n"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.replace("DE", "DE [m/s²]").encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.strip(),
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n"),
    "empty rows": [HEADER, ",,", *ROWS[:99], ",,", *ROWS[99:], ",,"],
    "titles and units": ["Pump 3, north", "Gain,10,10", "", HEADER, "s,g,m/s2", *ROWS],
    "settings table": ["Gain,Range,Channels", "10,5,2", "", HEADER, *ROWS],
    "analyser rows": ["Legend,time,DE,FE", "On/Off,ON,ON,ON", "Data", *ROWS],
    "spaced names": ["Time (s)  DE acc  FE acc", *(row.replace(",", " ") for row in ROWS)],
    "comments": ["# rig 2", f"# {HEADER}", *ROWS[:50], f"#{ROWS[0]}", *ROWS[50:]],
    "repeated header": [HEADER, *ROWS[:300], HEADER, *ROWS[300:]],
    "footer": [HEADER, *ROWS, "Total,1.5,2.5", "Exported by Logger 2"],
    "long first row": [HEADER, ROWS[0] + ",0.8,0.9", *ROWS[1:]],
    "text column": [f"state,{HEADER}", *(f"ok,{row}" for row in ROWS)],
    "index column": [f",{HEADER}", *(f"{i},{row}" for i, row in enumerate(ROWS))],
    "minus signs": CLEAN.replace("-", "\N{MINUS SIGN}"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_recording(spelling):
    recording = read_recording(save(SPELLINGS[spelling]), channel="de")
    np.testing.assert_array_equal(recording.samples, DE)
    assert (recording.rate_hz, recording.flags, recording.name) == (12_800, (), "pump.csv")


@given(
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), (" ", "."), ("|", ".")]),
    st.sampled_from(["{:.3f}", "{:.6e}", "{!r}"]),
    st.integers(1, 4),
    st.booleans(),
    st.integers(0, 999),
)
def test_any_table_of_noise_comes_back(dialect, spelling, width, header, seed):
    delimiter, decimal = dialect
    table = np.random.default_rng(seed).normal(size=(200, width)).tolist()
    cells = [[spelling.format(value) for value in row] for row in table]
    lines = [delimiter.join(cell.replace(".", decimal) for cell in row) for row in cells]
    path = save([delimiter.join("wxyz"[:width])] * header + lines)
    recording = read_recording(path, channel=str(width - 1), rate_hz=1000)
    assert recording.samples.tolist() == [float(row[-1]) for row in cells]


def test_blocks_join_without_loss(monkeypatch):
    monkeypatch.setattr(text_rows, "BLOCK_CHARS", 1000)
    recording = read_recording(save(SPELLINGS["footer"]), channel="FE")
    np.testing.assert_array_equal(recording.samples, FE)
    assert (recording.rate_hz, recording.flags) == (12_800, ())


@pytest.mark.parametrize(
    "lines",
    [
        [f"{x}".replace(".", ",") for x in DE],
        [",0", *(f"{i},{x}" for i, x in enumerate(DE))],
        ["n,acc,label,rpm", *(f"{i % 256},{x},2,1797" for i, x in enumerate(DE))],
        ["a,b", *(f"{x},{i * 10}" for i, x in enumerate(DE))],
        [",".join(map(str, DE))],
        ["Pump 3", '""', "DE", *map(str, DE)],
    ],
    ids=[
        "decimal comma",
        "pandas",
        "counter and settings",
        "index by tens",
        "one long line",
        "title",
    ],
)
def test_the_only_vibration_column_needs_no_choice(lines):
    np.testing.assert_array_equal(read_recording(save(lines), rate_hz=777).samples, DE)


def test_two_columns_of_counts_are_not_one_with_a_decimal_comma():
    counts = (2048 + 300 * np.array([DE, FE])).astype(int)
    path = save([f"{a},{b}" for a, b in counts.T])
    np.testing.assert_array_equal(read_recording(path, channel="1", rate_hz=1).samples, counts[1])


def test_a_slow_sine_and_a_dead_sensor_are_channels():
    sine = np.sin(2 * np.pi * 10 * np.arange(5000) / 48_000)
    assert [c.name for c in list_channels(save(["a,b", *(f"{x},0" for x in sine)]))] == ["a", "b"]


def test_another_quantity_is_read_only_when_asked_for():
    path = save(["time,Temperature", *(row.rsplit(",", 1)[0] for row in ROWS)])
    with pytest.raises(BearingLabError, match="holds no vibration"):
        read_recording(path)
    np.testing.assert_array_equal(read_recording(path, channel="temp").samples, DE)
    assert set(read_recording(save(["x", *["2048"] * N]), rate_hz=1000).samples) == {2048}


def test_a_shorter_column_ends_early():
    path = save([HEADER, *ROWS[:500], *(row.rsplit(",", 1)[0] + "," for row in ROWS[500:])])
    np.testing.assert_array_equal(read_recording(path, channel="FE").samples, FE[:500])


@pytest.mark.parametrize(
    ("channel", "message"),
    [
        (None, r"2 channels \(1: DE, 2: FE\).*--channel"),
        ("e", "2 channels that match 'e'"),
        ("BA", "no channel 'BA'"),
        ("7", "no channel '7'"),
        ("0", "is a time column"),
        ("Time", "is a time column"),
    ],
)
def test_an_unclear_channel_is_refused(channel, message):
    with pytest.raises(BearingLabError, match=message):
        read_recording(save(CLEAN), channel=channel)


@pytest.mark.parametrize("header", ["time,x,x", "time,2,1", "time,x,X", "time,x,x2", "time,,"])
def test_listed_names_select_their_own_column(header):
    path = save([header, *ROWS])
    for info, expected in zip(list_channels(path), (DE, FE), strict=True):
        np.testing.assert_array_equal(read_recording(path, channel=info.name).samples, expected)


def test_accents_of_an_old_code_page_still_match():
    path = save(CLEAN.replace("FE", "Lager außen é").encode("cp1252"))
    np.testing.assert_array_equal(read_recording(path, channel="außen").samples, FE)


@pytest.mark.parametrize(
    ("heading", "stamps", "rate_hz"),
    [
        ("t", [f"{i / 12_000:.4f}" for i in range(24_000)], 12_000),
        ("t", [f"{i / 48_828:.5f}" for i in range(50_000)], 48_828),
        ("t", [f"{i / 25_600:.5g}" for i in range(50_000)], 25_600),
        ("t", [i / 1000 for i in range(20)], 1000),
        ("Time (ms)", TIME * 1000, 12_800),
        ("time_us", (TIME * 1e6).astype(int), 12_800),
        ("time", 45_000.5 + TIME / 86_400, 12_800),
        ("stamp", 1.7e9 + TIME, 12_800),
        ("timestamp", 1_700_000_000_000 + np.arange(N), 1000),
        ("at", np.datetime64("2024-03-05T23:59:59.99") + (TIME * 1e6).astype("m8[us]"), 12_800),
        ("at", [f"5 Mar 2024 10:00:{t:09.6f}" for t in TIME], 12_800),
    ],
)
def test_the_rate_comes_from_the_time_column(heading, stamps, rate_hz):
    recording = read_recording(timed(stamps, heading))
    assert recording.rate_hz == pytest.approx(rate_hz, rel=1e-4)
    assert recording.flags == ()
    assert read_recording(Path("pump.csv"), rate_hz=rate_hz).rate_hz == rate_hz
    with pytest.raises(BearingLabError, match="contradicts"):
        read_recording(Path("pump.csv"), rate_hz=rate_hz * 1.02)


@pytest.mark.parametrize(
    "stamps", [TIME * 1000, [f"10:00:{i // 12_800:02}" for i in range(40_000)], np.arange(N)]
)
def test_stamps_that_leave_the_rate_open_need_one(stamps):
    with pytest.raises(BearingLabError, match="--rate"):
        read_recording(timed(stamps))
    assert read_recording(Path("pump.csv"), rate_hz=12_800).rate_hz == 12_800


def test_newest_first_is_refused():
    with pytest.raises(BearingLabError, match="runs backwards"):
        read_recording(timed(TIME[::-1]), rate_hz=12_800)


def test_gaps_and_jitter_are_flagged_and_leave_the_rate_alone():
    gap = read_recording(timed(np.delete(TIME, [200, *range(400, 450)])))
    assert gap.rate_hz == 12_800
    assert gap.flags == ("has 2 gaps in its time column, from sample 200",)
    shaky = read_recording(timed(TIME + FE / 12_800 / 10))
    assert shaky.rate_hz == pytest.approx(12_800, rel=1e-3)
    assert "jitter" in shaky.flags[0]


@pytest.mark.parametrize(
    ("title", "rate_hz", "shaft_rpm"),
    [
        ("# Sample rate: 25.6 kHz", 25_600, None),
        ("Sampling Frequency (Hz),12000,12000", 12_000, None),
        ("fs = 48,000 Hz", 48_000, None),
        ("Speed: 1797 rpm", None, 1797),
        ("Shaft RPM,1750.5", None, 1750.5),
        ("Analyser SR 785", None, None),
    ],
)
def test_title_rows_may_state_rate_and_speed(title, rate_hz, shaft_rpm):
    info = list_channels(save([title, "DE,FE", *(row.split(",", 1)[1] for row in ROWS)]))[0]
    assert (info.name, info.n_samples, info.rate_hz, info.shaft_rpm) == (
        "DE",
        N,
        rate_hz,
        shaft_rpm,
    )


def test_a_title_that_contradicts_the_time_column_is_not_trusted():
    with pytest.raises(BearingLabError, match="states 5000 Hz, but its time column gives 12800"):
        read_recording(save("Sample rate: 5000\n" + CLEAN), channel="DE")


@pytest.mark.parametrize("start_s", [0.425, 3599.95, 9 * 3600 + 59.999, 86_399.95])
def test_a_clock_split_over_four_columns(start_s):
    lines = []
    for i, x in enumerate(np.resize(DE, 2560)):
        seconds, micros = divmod(round((start_s + i / 25_600) * 1e6), 10**6)
        lines.append(f"{seconds // 3600 % 24};{seconds // 60 % 60};{seconds % 60};{micros:.5g};{x}")
    recording = read_recording(save(lines))
    assert (recording.tags["channel"], recording.rate_hz, recording.flags) == (
        "column 4",
        25_600,
        (),
    )


def labview(step, x_columns, delimiter="\t", decimal=","):
    segment = ["Channels|2||", f"Samples|{N // 2}|{N // 2}|", f"Delta_X|{step}|{step}|"]
    segment += ["***End_of_Header***|||", "X_Value|DE|FE|Comment"]
    stamps = [f"{t:.6f}" if x_columns == "One" else "" for t in TIME]
    rows = [f"{t}|{de}|{fe}" for t, de, fe in zip(stamps, DE, FE, strict=True)]
    lines = ["LabVIEW Measurement|", "Decimal_Separator|.", f"X_Columns|{x_columns}"]
    lines += ["***End_of_Header***|", "|", *segment, rows[0] + "|start", *rows[1 : N // 2]]
    lines += ["|", *(line.replace("300", "301") for line in segment), *rows[N // 2 :]]
    return save([line.replace(".", decimal).replace("|", delimiter) for line in lines], "a.lvm")


@pytest.mark.parametrize(
    "settings", [("7.812500E-5", "No"), ("0.000078", "No"), ("0.000078", "One", ",", ".")]
)
def test_labview_segments_are_joined(settings):
    recording = read_recording(labview(*settings), channel="FE")
    np.testing.assert_array_equal(recording.samples, FE)
    assert recording.rate_hz == 12_800


def test_a_rounded_labview_step_that_fits_two_rates_needs_one():
    path = labview("0.000020", "No")
    with pytest.raises(BearingLabError, match="fits 50000 or 51200 Hz"):
        read_recording(path, channel="DE")
    assert read_recording(path, channel="DE", rate_hz=51_200).rate_hz == 51_200


@pytest.mark.parametrize(
    ("row", "line", "message"),
    [
        (300, "0.5,NaN,1", "Line 302 .* 'NaN'"),
        (300, "0.5,,1", "Line 302 .* no value"),
        (300, "0.5,1,2,3", "Line 302 .* 4 values"),
        (300, "sensor lost", "Line 302 .* 'sensor lost'"),
        (300, "#N/A,1,1", "Line 302 .* '#N/A'"),
        (0, "n/a,1,1", "Line 2 .* 'n/a'"),
        (N - 1, "0.5,1.2", "Line 601 .* truncated"),
    ],
)
def test_a_bad_line_is_named(row, line, message):
    with pytest.raises(BearingLabError, match=message):
        read_recording(save([HEADER, *ROWS[:row], line, *ROWS[row + 1 :]]), channel="DE")


@pytest.mark.parametrize("row", [0, 10])
def test_a_missing_value_in_a_single_column_is_not_a_blank_line(row):
    with pytest.raises(BearingLabError, match=f"Line {row + 2} .* no value"):
        read_recording(save(["x", *map(str, DE[:row]), '""', *map(str, DE[row:])]), rate_hz=1000)


def test_a_channel_with_units_in_its_cells_is_not_passed_over():
    path = save([HEADER, *(f"{t},{de:.5f} g,{fe}" for t, de, fe in zip(TIME, DE, FE, strict=True))])
    with pytest.raises(BearingLabError, match="2 channels"):
        read_recording(path)
    with pytest.raises(BearingLabError, match=r"Line 2 .* g' in place of a number"):
        read_recording(path, channel="DE")
    np.testing.assert_array_equal(read_recording(path, channel="FE").samples, FE)


def test_thousands_separators_are_read_or_refused_but_never_misread():
    counts = (DE * 3000).astype(int)
    lines = [f"{i};{count:,}" for i, count in enumerate(counts)]
    spaced = read_recording(save([line.replace(",", " ") for line in lines]), rate_hz=1000)
    np.testing.assert_array_equal(spaced.samples, counts)
    with pytest.raises(BearingLabError, match="thousands"):
        read_recording(save(lines), rate_hz=1000)
