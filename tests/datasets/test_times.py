"""Times in manifests and in file names."""

from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bearinglab.datasets.files import Files
from bearinglab.datasets.name_pattern import NamePattern
from bearinglab.datasets.times import parse_time, time_in_name
from bearinglab.domain.errors import BearingLabError

SPELLINGS = (
    "%Y-%m-%d %H:%M:%S",
    "%Y-%m-%dT%H:%M:%S",
    "%Y/%m/%d %H:%M:%S",
    "%Y.%m.%d.%H.%M.%S",
    "%Y%m%d_%H%M%S",
    "%d %B %Y %H:%M:%S",
    "%d-%b-%Y %H:%M:%S",
    "%b %d, %Y %I:%M:%S %p",
)
times = st.datetimes(datetime(1990, 1, 1), datetime(2060, 1, 1)).map(
    lambda time: time.replace(microsecond=0, fold=0)
)


def times_in(*cells, header="time"):
    for number in range(len(cells)):
        Path(f"{number}.wav").touch()
    rows = [f"{number}.wav;{cell}" for number, cell in enumerate(cells)]
    Path("m.csv").write_text("\n".join([f"file;{header}", *rows]))
    return [entry.time for entry in Files("m.csv").entries()]


@given(times, st.sampled_from(SPELLINGS))
def test_every_spelling_gives_the_same_time(time, spelling):
    assert parse_time(time.strftime(spelling)) == time.astimezone()


@given(
    times, st.sampled_from(["%Y.%m.%d.%H.%M.%S", "pump2_%Y%m%dT%H%M%S.wav", "%Y-%m-%d %H-%M-%S"])
)
def test_a_time_in_a_name_needs_no_pattern(time, spelling):
    assert time_in_name(time.strftime(spelling)) == time.astimezone()


@pytest.mark.parametrize("name", ["acc_00003.csv", "2000_1800_12.wav", "20241399.wav", "105.mat"])
def test_other_digits_are_no_time(name):
    assert time_in_name(name) is None


@pytest.mark.parametrize(
    "text",
    ["2024-03-01 13:00+01:00", "1 Mar 2024 13:00 CET", "2024-03-01 14:00 UTC+2", "1709294400"],
)
def test_zones(text):
    assert parse_time(text) == datetime(2024, 3, 1, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/02/2024", "day or with the month. Write the year first"),
        ("1.2.24 10:00", "day or with the month"),
        ("10:30", "not a whole date"),
        ("March 2024", "not a whole date"),
        ("2024-02-30", "not a whole date"),
        ("2024-03-01 10:00 CST", "zone CST is unclear"),
    ],
)
def test_an_unclear_time_is_refused(text, cause):
    with pytest.raises(BearingLabError, match=f"Row 2: .*{cause}"):
        times_in(text)


def test_one_clear_date_settles_its_column():
    assert times_in("01/02/2024", "13/02/2024")[0].month == 2
    assert times_in("01/02/2024", "02/13/2024")[0].month == 1
    with pytest.raises(BearingLabError, match="Row 2"):
        times_in("01/02/2024", "02/13/2024", "13/02/2024")


def test_times_with_and_without_a_zone_sort_together():
    found = times_in("2024-03-05 10:00", "2024-03-01T10:00Z", "2024-03-03 10:00+09:00")
    assert [time.day for time in sorted(found)] == [1, 3, 5]


def test_the_date_and_the_time_may_have_a_column_each():
    expected = datetime(2024, 2, 13, 9, 5).astimezone()
    assert times_in("13.02.2024;9:05", header="Date;Time") == [expected]


@pytest.mark.parametrize(
    ("pattern", "path"),
    [
        ("{machine}_{rpm}_{time}", "pump_1_1480_2024-03-01_14-30-00.csv.gz"),
        ("{machine}/*/{rpm}rpm/{time}.wav", "plant/pump_1/x/1480RPM/20240301T1430.WAV"),
        ("{time:%d-%m-%Y %H%M} {machine} {rpm}", "01-03-2024 1430 pump_1 1480.wav"),
    ],
)
def test_a_pattern_fills_the_fields(pattern, path):
    time = datetime(2024, 3, 1, 14, 30).astimezone()
    expected = {"machine": "pump_1", "shaft_rpm": 1480, "time": time}
    assert NamePattern(pattern).fields(Path(path)) == expected


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("{mashine}", "cannot use"), ("x", "no field"), ("{rpm}", "not fit"), ("a_{time}", "format")],
)
def test_a_pattern_that_does_not_work_says_why(pattern, cause):
    with pytest.raises(BearingLabError, match=cause):
        NamePattern(pattern).fields(Path("a_01-02-2024.wav"))
