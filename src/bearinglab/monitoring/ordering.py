"""Putting one point's recordings in the order in which they were taken."""

import re
from collections.abc import Sequence
from dataclasses import replace

from bearinglab.datasets.times import YEAR_LAST, days_come_first, parse_time
from bearinglab.domain.errors import BearingLabError
from bearinglab.ingest.reading import Problem
from bearinglab.monitoring.measured import Measured

_NUMBER = re.compile(r"(\d+)")
_SUFFIX = re.compile(r"(\.[a-z][a-z0-9]*)+$", re.I)
_YEAR_LAST = re.compile(rf"(?<![\d.]){YEAR_LAST}(?!\d)")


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
    """Fill in missing times from dates that end in their year, which would sort wrongly as text."""
    dates = {
        position: match[0]
        for position, row in enumerate(rows)
        if row.time is None and (match := _YEAR_LAST.search(row.entry.path.name))
    }
    day_first, timed = days_come_first(dates.values()), list(rows)
    for position, date in dates.items():
        try:
            timed[position] = replace(rows[position], time=parse_time(date, day_first))
        except BearingLabError as error:
            raise BearingLabError(
                f"The date in the name of {rows[position].file} is unclear. Give its format, as in "
                "--pattern '*{time:%d-%m-%Y}', or give the times in a manifest."
            ) from error
    return timed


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
