"""Putting one point's recordings in the order in which they were taken."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache
from pathlib import Path

from bearinglab.datasets.times import (
    YEAR_FIRST,
    YEAR_LAST,
    days_come_first,
    parse_time,
    time_in_name,
    with_months_in_digits,
)
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import with_zone
from bearinglab.ingest.reading import Problem
from bearinglab.monitoring.measured import Measured

_NUMBER = re.compile(r"(\d+)")
_SUFFIX = re.compile(r"(\.[a-z][a-z0-9]*)+$", re.I)
_YEAR_LAST = re.compile(rf"(?<![\d.]){YEAR_LAST}(?!\d)")
_FOLDER_DATE = re.compile(rf"(?<!\d)(?:{YEAR_FIRST}|{YEAR_LAST})(?!\d)")
_HOUR_AND_MINUTE = r"(?:[01]\d|2[0-3])[-_.:h][0-5]\d"
CLOCK = re.compile(rf"(?<!\d){_HOUR_AND_MINUTE}[-_.:m][0-5]\d(?!\d)|^{_HOUR_AND_MINUTE}$")


def name_order(name: str) -> list[str | int]:
    """A key that sorts numbers by their value.

    >>> sorted(["run10.wav", "Run9 copy.wav", "run9.wav"], key=name_order)
    ['run9.wav', 'Run9 copy.wav', 'run10.wav']
    """
    parts = _NUMBER.split(without_suffix(name).casefold())
    return [int(part) if position % 2 else part for position, part in enumerate(parts)]


def without_suffix(name: str) -> str:
    """The last number of 2004.02.12.10.32.39 is no suffix."""
    return _SUFFIX.sub("", name)


def with_times_from_paths(rows: Sequence[Measured]) -> list[Measured]:
    """Fill in missing times from names whose date ends in its year, and from dated folders."""
    untimed = {position: row for position, row in enumerate(rows) if row.time is None}
    if not untimed:
        return list(rows)
    folder_dates = _folder_dates({row.file.rpartition(os.sep)[0] for row in rows})
    dates = {}
    for position, row in untimed.items():
        folder, _, name = row.file.rpartition(os.sep)
        if match := _YEAR_LAST.search(name):
            dates[position] = match[0]
        elif date := folder_dates.get(folder):
            dates[position] = date
    day_first, timed = days_come_first(set(dates.values())), list(rows)
    parsed = cache(parse_time)
    for position, date in dates.items():
        try:
            time = parsed(date, day_first)
        except BearingLabError as error:
            raise BearingLabError(
                f"The date in the name of {rows[position].file} is unclear. Give its format, as in "
                "--pattern '*{time:%d-%m-%Y}', or give the times in a manifest."
            ) from error
        timed[position] = replace(rows[position], time=_with_clock(time, rows[position].entry.path))
    return timed


def _folder_dates(folders: set[str]) -> dict[str, str]:
    """The innermost date of each. One that all share may be that of an export, so is left out."""
    dates = {}
    for folder in folders:
        text = with_months_in_digits(Path(folder).as_posix())
        if found := [match[0] for match in _FOLDER_DATE.finditer(text) if is_date(match[0])]:
            dates[folder] = found[-1]
    return dates if len(set(dates.values())) > 1 else {}


def is_date(text: str) -> bool:
    """False for digits that only look like one, such as the serial number 20239999."""
    return bool(time_in_name(text) or _YEAR_LAST.fullmatch(text))


def _with_clock(date: datetime, path: Path) -> datetime:
    """A folder may give the day, and the file's name the time of day."""
    name = without_suffix(path.name)
    if date.hour or date.minute or _YEAR_LAST.search(name) or not (clock := CLOCK.search(name)):
        return date
    hour, minute, *second = map(int, _NUMBER.findall(clock[0]))
    return with_zone(datetime(date.year, date.month, date.day, hour, minute, sum(second)))


def in_order(rows: Sequence[Measured]) -> tuple[list[Measured], list[Problem]]:
    """By time, or else by name; and the recordings that have no place among timed ones."""
    timed = [row for row in rows if row.time]
    if 2 * len(timed) < len(rows):
        return sorted(rows, key=lambda row: name_order(row.file)), []
    if len({row.time for row in timed}) < len(timed):
        timed.sort(key=lambda row: name_order(row.file))
    remedy = "Put the time in its name, or in the manifest's time column."
    problems = [
        Problem(row.entry, f"{row.file} has no time, unlike its point's other files. {remedy}")
        for row in rows
        if not row.time
    ]
    return sorted(timed, key=lambda row: row.time.timestamp() if row.time else 0), problems
