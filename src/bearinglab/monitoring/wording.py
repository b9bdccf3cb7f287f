"""Trends in words, and as a table for the terminal."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from pathlib import PurePath

from bearinglab.domain.diagnosis import NO_FAULT
from bearinglab.ingest.reading import Problem
from bearinglab.monitoring.course import LEARNING, NORMAL, STOPPED
from bearinglab.monitoring.results import PointTrend
from bearinglab.reports.tables import text_table
from bearinglab.support.text import printable

ALL_IS_WELL = "Within the limits of its baseline."
PROBLEMS_SHOWN = 10
ROUGH_ZONES = ("C", "D")
PARTS = {"outer": "outer race", "inner": "inner race", "ball": "rolling elements", "cage": "cage"}


def sentence(point: PointTrend) -> str:
    """How bad, since when and how fast."""
    if point.status == LEARNING:
        count = point.n_recordings - max(point.history.restarts, default=0)
        parts = [f"Learning its baseline, from {count} recording{'s' * (count != 1)} so far."]
    elif point.status == NORMAL:
        parts = [ALL_IS_WELL]
        if point.first_alarm:
            parts.append(f"It alarmed at {_when(point.first_alarm_time, point.first_alarm)}.")
    else:
        parts = [_rise(point)]
        if point.source:
            parts.append(f"It only hears the damage at {point.source}.")
        elif point.fault in PARTS:
            parts.append(f"The lines point to the {PARTS[point.fault]}.")
    if point.old_damage:
        parts.append(f"But it shows clear damage to the {PARTS[point.old_damage]}.")
    if point.zone in ROUGH_ZONES:  # a baseline takes a machine that was always rough for normal
        parts.append(f"Its velocity is in zone {point.zone}.")
    if point.history.statuses[-1] == STOPPED:
        parts.append("The machine stands in the last recording.")
    return " ".join(parts)


def as_text(points: Sequence[PointTrend]) -> str:
    """One row for each point, without the columns that no point fills, and remarks below."""
    n_channels = Counter((point.machine, point.point) for point in points)
    with_machine = any(each.machine and not each.point.startswith(each.machine) for each in points)
    rows = [
        _cells(each, with_machine, with_channel=n_channels[each.machine, each.point] > 1)
        for each in points
    ]
    header = [name for name in rows[0] if any(row[name] for row in rows)]
    table = text_table(header, [[row[name] for name in header] for row in rows])
    remarks = [
        printable(f"{_name(row)}: {' '.join([point.reason, *point.flags])}")
        for point, row in zip(points, rows, strict=True)
        if point.reason != ALL_IS_WELL or point.flags
    ]
    paragraphs = [table, "\n".join(remarks)]
    if len(points) > 1:
        counts = Counter(point.status for point in points)
        paragraphs.append(f"Points: {', '.join(f'{n} {status}' for status, n in counts.items())}.")
    return "\n\n".join(filter(None, paragraphs))


def problem_summary(problems: Sequence[Problem]) -> str:
    """The first few, and how many there are."""
    if len(problems) == 1:
        return str(problems[0])
    lines = [f"{len(problems)} recordings could not be used:", *map(str, problems[:PROBLEMS_SHOWN])]
    if len(problems) > PROBLEMS_SHOWN:
        lines.append(f"… and {len(problems) - PROBLEMS_SHOWN} more.")
    return "\n  ".join(lines)


def _rise(point: PointTrend) -> str:
    text = f"The {point.indicator or 'level'}".replace("The impacts", "The level of impacts")
    if point.level_db is not None:
        text += f" is {round(point.level_db):+} dB from its baseline and"
    text += f" began to rise at {_when(point.onset_time, point.onset or point.first_alarm)}"
    if point.growth_db_per_day is not None:
        text += f"; it has changed by {point.growth_db_per_day:+.3g} dB a day since"
    elif point.growth_db_per_recording is not None:
        text += f"; it has changed by {point.growth_db_per_recording:+.2g} dB a recording since"
    return f"{text}."


def _when(time: datetime | None, file: str | None) -> str:
    return f"{time:%Y-%m-%d %H:%M}" if time else PurePath(file or "").name


def _name(cells: dict[str, str]) -> str:
    return " ".join(filter(None, (cells["machine"], cells["point"], cells["channel"])))


def _cells(point: PointTrend, with_machine: bool, *, with_channel: bool) -> dict[str, str]:
    machine = (point.machine or "") if with_machine else ""
    return {
        "machine": machine,
        "point": point.point.removeprefix(f"{machine}/"),
        "channel": (point.channel or "") if with_channel else "",
        "status": point.status,
        "fault": "" if point.fault == NO_FAULT else point.fault,
        "old damage": point.old_damage or "",
        "source": point.source or "",
        "zone": point.zone or "",
        "first alarm": _when(point.first_alarm_time, point.first_alarm),
        "latest": _when(point.latest_time, point.latest),
    }
