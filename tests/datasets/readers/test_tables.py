"""What headers, headings and segments say about a table, in text and in workbooks."""

import gzip
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bearinglab.datasets.readers import (
    is_recording_file,
    list_channels,
    read_recording,
    read_recordings,
    text,
)
from bearinglab.datasets.readers.stated import moment_of
from bearinglab.domain.errors import BearingLabError

N = 400
X, Y = np.random.default_rng(1).normal(size=(2, N)).round(5)
START = datetime(2024, 3, 5, 10, 30)
TIME = np.arange(N) / 8000


def rows(*columns, delimiter=","):
    return [delimiter.join(map(str, row)) for row in zip(*columns, strict=True)]


def save(*lines, name="pump.csv"):
    Path(name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return Path(name)


def assert_is_x(recording, rate_hz=8000):
    np.testing.assert_array_equal(recording.samples, X)
    assert recording.rate_hz == rate_hz


def test_a_table_of_events_is_not_the_samples():
    events = ["No\tEvent\tAt", *(f"{n}\tmarker set\t0.{n}" for n in range(30)), ""]
    recording = read_recording(save(*events, "Time (s)\tAI (g)", *rows(TIME, X, delimiter="\t")))
    assert_is_x(recording)
    assert (recording.channels, recording.units) == (("AI (g)",), "g")


def test_rows_of_names_and_units_may_start_with_a_label():
    header = ['"Y_UNITS","S","mV"', '"TITLE","Time","Pump"', '"DATA"']
    recording = read_recording(save(*header, *rows(TIME, X)))
    assert_is_x(recording)
    assert (recording.channels, recording.units) == (("Pump",), "mV")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-8-sig", "utf-32", "cp1252"])
def test_gzipped_text_in_any_encoding(encoding):
    path = Path("pump.csv.gz")
    path.write_bytes(gzip.compress("\n".join(["t,außen [m/s²]", *rows(TIME, X)]).encode(encoding)))
    recording = read_recording(path)
    assert_is_x(recording)
    assert (recording.channels, recording.units) == (("außen [m/s²]",), "m/s2")
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(BearingLabError, match="truncated"):
        read_recording(path)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_with_no_byte_order_mark_is_refused_with_the_remedy(encoding):
    Path("pump.csv").write_text("\n".join(["t,außen", *rows(TIME, X)]), encoding)
    with pytest.raises(BearingLabError, match=r"no byte-order mark.*UTF-8"):
        read_recording(Path("pump.csv"))


@pytest.mark.parametrize("encoding", ["shift_jis", "cp1251", "gbk"])
def test_other_code_pages_give_the_same_numbers(encoding):
    Path("pump.csv").write_text("\n".join(["t,Ускорение…", *rows(TIME, X)]), encoding)
    assert_is_x(read_recording(Path("pump.csv")))


@pytest.mark.parametrize("head_bytes", range(500, 512))
def test_a_head_that_ends_within_a_character_loses_no_sample(monkeypatch, head_bytes):
    monkeypatch.setattr(text, "_HEAD_BYTES", head_bytes)
    lines = "\n".join(map(str, -abs(X))).replace("-", "\N{MINUS SIGN}")
    Path("pump.csv").write_text(lines, "utf-8-sig")
    np.testing.assert_array_equal(read_recording(Path("pump.csv"), rate_hz=1).samples, -abs(X))


def test_which_packed_files_are_recordings():
    yes = ["a.csv.gz", "a.TXT.GZ", "2004.02.12.10.32.39.gz", "a.xlsx"]
    no = ["a.tar.gz", "a.wav.gz", "manifest.xlsx", "labels.xlsx", "~$a.xlsx"]
    assert [name for name in yes + no if is_recording_file(Path(name))] == yes


def test_a_workbook_is_read_from_its_one_sheet_of_samples():
    book = openpyxl.Workbook()
    book.active.append(["Gain", 10])
    sheet = book.create_sheet("Run 1")
    for row in [("Machine", "Pump 3"), (), ("time", "acc (g)"), *zip(TIME, X, strict=True)]:
        sheet.append(row)
    sheet["XFD2000"] = "stray"
    book.save("pump.xlsx")
    recording = read_recording(Path("pump.xlsx"))
    assert_is_x(recording)
    assert (recording.machine, recording.units) == ("Pump 3", "g")

    del sheet["XFD2000"]
    book.copy_worksheet(sheet).title = "Run 2"
    book.save("pump.xlsx")
    with pytest.raises(BearingLabError, match="each of the sheets Run 1, Run 2"):
        read_recording(Path("pump.xlsx"))


def test_a_space_in_a_workbooks_cell_does_not_split_it():
    book = openpyxl.Workbook()
    for row in [("t", "x", "note"), *zip(TIME, X, ["1 2 3"] * N, strict=True)]:
        book.active.append(row)
    book.save("pump.xlsx")
    assert [channel.name for channel in list_channels(Path("pump.xlsx"))] == ["x"]


@pytest.mark.parametrize(("name", "step"), [("Revolutions", 1 / 1024), ("Weg", 0.00234)])
def test_a_rising_column_of_another_quantity_gives_no_rate(name, step):
    path = save(f"{name},x", *rows(np.arange(N) * step, X))
    assert_is_x(read_recording(path, rate_hz=8000))
    with pytest.raises(BearingLabError, match="--rate"):
        read_recording(path)


def test_time_in_another_language_is_known_by_its_usual_rate():
    assert_is_x(read_recording(save("aika,x", *rows(TIME, X))))


@pytest.mark.parametrize(
    "header",
    [
        ["Frequency (Hz),Amplitude"],
        ["f,X"],
        ["Orders,Amplitude"],
        ["X,Y", "Hz,g"],
        ["Data type: Autospectrum", "X,Y"],
        ["bin,PSD"],
    ],
)
def test_a_spectrum_is_refused(header):
    with pytest.raises(BearingLabError, match="spectrum"):
        read_recording(save(*header, *rows(np.arange(N) / 2, abs(X))), rate_hz=8000)


def test_a_drive_frequency_beside_time_is_no_spectrum():
    header = ["Type: Frequency converter", "time,Frequency (Hz),x"]
    assert_is_x(read_recording(save(*header, *rows(TIME, 20 + TIME, X))))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Keyphasor", Y),
        ("ch2", 5.0 * (np.arange(N) % 100 < 4) + Y / 100),
        ("Motor current", Y),
        ("Temp 1 (°C)", 40 + Y),
        ("Max speed (rpm)", 3000 + Y),
        ("packet", np.arange(N) // 4),
    ],
)
def test_other_columns_are_not_channels(name, values):
    assert [c.name for c in list_channels(save(f"t,{name},x", *rows(TIME, values, X)))] == ["x"]


@pytest.mark.parametrize("name", ["DE 1797 rpm", "acc_rpm1797", "Speed (mm/s)"])
def test_vibration_may_have_speed_in_its_name(name):
    assert_is_x(read_recording(save(f"t,{name}", *rows(TIME, X))))


@pytest.mark.parametrize("every", [1, 10])
def test_a_speed_column_is_read_to_its_end(every):
    seconds = np.arange(8001) / 8000
    speeds = [1200 + 600 * t if n % every == 0 else "" for n, t in enumerate(seconds)]
    recording = read_recording(save("t,x,rpm", *rows(seconds, np.resize(X, 8001), speeds)))
    assert len(recording.samples) == 8001
    assert recording.shaft_rpm == pytest.approx(1500, rel=0.01)
    assert recording.speed_profile.rpm[-1] == pytest.approx(1800, rel=0.03)


@pytest.mark.parametrize(
    ("titles", "shaft_rpm"),
    [
        (["Rated speed: 3000 rpm"], None),
        (["Max_RPM,3000"], None),
        (["Speed: 3000 rpm (nominal)"], None),
        (["Speed: 1480 rpm", "Maximum speed: 3000 rpm"], 1480),
        (["Rated speed 1500 rpm, actual speed 1480 rpm"], 1480),
    ],
)
def test_only_the_shafts_speed_counts(titles, shaft_rpm):
    assert read_recording(save(*titles, "t,x", *rows(TIME, X))).shaft_rpm == shaft_rpm


def test_two_stated_speeds_are_reported_and_neither_counts():
    found = read_recording(save("Shaft RPM,900", "Motor speed: 1480 rpm", "t,x", *rows(TIME, X)))
    assert found.shaft_rpm is None
    assert found.flags == ("states several speeds (900, 1480 rpm), so none counts",)


def test_a_header_gives_place_time_and_unit():
    titles = ["Machine: Pump 3", "Measuring point,DE,", "Date,05.03.2024", "Time,10:30:00"]
    found = read_recording(save(*titles, "# Unit = mm/s", "t,x", *rows(TIME, X)))
    assert (found.machine, found.point, found.units) == ("Pump 3", "DE", "mm/s")
    assert found.time == START.astimezone()
    assert read_recording(save("point,x", *rows(range(N), X)), rate_hz=8000).point is None


@pytest.mark.parametrize(
    ("stamps", "zone"),
    [
        ([f"2024-03-05T11:30:{t:09.6f}+01:00" for t in TIME], UTC),
        ([f"2024/03/05,10:30:{t:09.6f}" for t in TIME], None),
        (1_709_634_600 + TIME, UTC),
    ],
    ids=["zone", "date column", "unix"],
)
def test_the_first_stamp_is_the_time_of_acquisition(stamps, zone):
    assert read_recording(save(*rows(stamps, X))).time == START.replace(tzinfo=zone).astimezone()


@given(
    st.datetimes(datetime(1990, 1, 1), datetime(2060, 1, 1)).map(lambda t: t.replace(microsecond=0))
)
def test_a_date_is_read_rightly_or_left_open(moment):
    for spelling in ("%Y-%m-%d", "%d.%m.%Y", "%d %b %Y"):
        assert moment_of(f"{moment:{spelling} %H:%M:%S}") == moment.astimezone()
    is_clear = moment.day > 12 or moment.day == moment.month
    for spelling in ("%d/%m/%Y", "%m/%d/%Y"):
        assert moment_of(f"{moment:{spelling} %H:%M:%S}") == (
            moment.astimezone() if is_clear else None
        )
    assert moment_of(f"{moment:%B %Y}") is None


@pytest.mark.parametrize("small_bytes", [text.SMALL_BYTES, 1000], ids=["in one go", "in blocks"])
def test_all_channels_come_from_one_read(monkeypatch, small_bytes):
    monkeypatch.setattr(text, "SMALL_BYTES", small_bytes)
    monkeypatch.setattr(text, "_HEAD_BYTES", small_bytes // 2)
    both = read_recording(save("t,x,y", *rows(TIME, X, Y)), channel="all")
    np.testing.assert_array_equal(both.signals, [X, Y])


def test_a_short_channel_does_not_cut_its_neighbour():
    x, y = read_recordings(save("t,x,y", *rows(TIME, X, [*Y[:300], *[""] * 100])))
    assert_is_x(x)
    np.testing.assert_array_equal(y.samples, Y[:300])


def segment(values, name="A", **changes):
    header = {"UUT_S/N": 7, "Date": "2024/03/05", "Time": "10:30:00.000", "Y_Unit_Label": "Volts"}
    header |= {"X_Dimension": "Time", "X0": 0, "Delta_X": "0.000125"} | changes
    lines = [f"{key}\t{value}" for key, value in header.items()]
    return [*lines, "***End_of_Header***", f"X_Value\t{name}\tComment", *(f"\t{v}" for v in values)]


def labview(*lines, x_columns="No"):
    top = ["LabVIEW Measurement\t", f"X_Columns\t{x_columns}", "***End_of_Header***"]
    return save(*top, *lines, name="pump.lvm")


@pytest.mark.parametrize("changes", [{}, {"X0": 0.025, "Time": "10:30:00.025"}])
def test_labview_segments_that_follow_on_are_one_signal(changes):
    recording = read_recording(labview(*segment(X[:200]), *segment(X[200:], **changes)))
    assert_is_x(recording)
    assert (recording.units, recording.time) == ("V", START.astimezone())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"Delta_X": "0.001000"}, "from 8000 Hz to 1000 Hz"),
        ({"name": "B"}, "channel changes from 'A' to 'B'"),
        ({"Y_Unit_Label": "g"}, "unit changes"),
        ({"X0": 2}, "starts 2 s after"),
        ({"Time": "10:31:00.000"}, "starts 60 s after"),
    ],
)
def test_other_labview_segments_are_not_joined(changes, message):
    with pytest.raises(BearingLabError, match=message):
        read_recording(labview(*segment(X[:200]), *segment(X[200:], **changes)))


def test_labview_headers_of_other_kinds():
    assert_is_x(read_recording(labview(*(line.replace(".", ",") for line in segment(X)))))
    assert_is_x(read_recording(labview(*segment(X, X_Unit_Label="ms", Delta_X="0.125"))))
    with pytest.raises(BearingLabError, match="spectrum"):
        read_recording(labview(*segment(X, X_Dimension="Frequency")))


def test_a_lone_labview_x_column_times_the_first_channel_only():
    header = segment([], name="A\tB", Delta_X="0.000125\t0.001000")
    path = labview(*header, *rows(TIME, X, Y, delimiter="\t"), x_columns="One")
    assert [each.rate_hz for each in read_recordings(path)] == [8000, 1000]
