"""From the ordered series of one machine to a result for each."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from math import isfinite

import numpy as np

from bearinglab.domain.diagnosis import NO_FAULT
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.levels import Levels, ZoneLimits
from bearinglab.ingest.reading import checked
from bearinglab.monitoring.baseline import CLEAR_LINE_DB
from bearinglab.monitoring.course import ALERT, DANGER, LEARNING, NORMAL, Course, follow
from bearinglab.monitoring.measured import Measured
from bearinglab.monitoring.ordering import name_order
from bearinglab.monitoring.results import History, PointTrend
from bearinglab.monitoring.series import Series, is_same_setup
from bearinglab.monitoring.snapshot import BANDS, LINE_DEPTH, LINE_HEIGHT
from bearinglab.monitoring.sources import find_sources
from bearinglab.monitoring.wording import PARTS, sentence

SECONDS_PER_DAY = 86400
MOST_URGENT_FIRST = (DANGER, ALERT, NORMAL, LEARNING)
UNNAMED_PART = "bearing"
DEEP_LINE_DB = -15.0  # 18% of the envelope, the depth at which `diagnose` condemns a part


@dataclass(frozen=True)
class _Followed:
    series: Series
    days: np.ndarray | None
    history: History
    course: Course
    """The one that gives the point's status."""
    flags: list[str]


def judge_machine(
    points: Sequence[tuple[Series, set[int]]], limits: ZoneLimits | None
) -> list[PointTrend]:
    """`points` holds each series with the positions of its repairs."""
    followed = [_followed(series, repairs) for series, repairs in points]
    is_timed = all(each.days is not None for each in followed)
    sources = find_sources(
        {position: each.course for position, each in enumerate(followed)},
        {
            position: each.days[: len(each.course.statuses)]
            if is_timed and each.days is not None
            else np.arange(len(each.course.statuses), dtype=float)
            for position, each in enumerate(followed)
        },
    )
    # Beside an alarm, a quiet point's lines may well be those of the alarmed bearing.
    is_calm = not any(each.course.is_alarmed for each in followed)
    results = []
    for position, each in enumerate(followed):
        source = followed[sources.get(position, position)].series.point
        # Another axis at the same point hears the same bearing.
        heard = None if source == each.series.point else source
        results.append(_result(each, heard, limits, seeks_old_damage=is_calm))
    return results


def urgency(point: PointTrend) -> tuple[object, ...]:
    """Lowest for the point to look at first."""
    is_alarmed = point.status in (ALERT, DANGER)
    return (
        not is_alarmed,
        point.source is not None,
        point.old_damage is None,
        MOST_URGENT_FIRST.index(point.status),
        -(point.level_db or 0) if is_alarmed else -ord(point.zone or " "),
        name_order(point.point),
    )


def _followed(series: Series, repairs: set[int]) -> _Followed:
    rows = series.rows
    snapshots = np.array([row.snapshot for row in rows])
    days = np.array([row.time.timestamp() / SECONDS_PER_DAY for row in rows if row.time])
    is_timed = len(days) == len(rows) and days[-1] > days[0]
    changes = {at for at in range(1, len(rows)) if not is_same_setup(rows[at - 1], rows[at])}
    restarts = sorted((repairs | changes) - {0})

    def course_before(end: int) -> Course:
        earlier = [at for at in restarts if at < end]
        return follow(snapshots[:end], days[:end] if is_timed else None, earlier)

    course = course_before(len(rows))
    history = History(
        rows, list(course.statuses), course.level_db, course.alert_db, course.danger_db, restarts
    )
    flags = []
    # A new rate or unit mends nothing, and the new baseline takes any damage for normal.
    for change in [at for at in restarts if at > max(repairs, default=0)]:
        flags = [f"Its rate or units changed at {rows[change].file}, so a new baseline began."]
        before = course_before(change)
        if before.is_alarmed and _rank(before) <= _rank(course):
            flags.append("The alarm from before then stands until you restart the point.")
            return _Followed(series, days if is_timed else None, history, before, flags)
    return _Followed(series, days if is_timed else None, history, course, flags)


def _rank(course: Course) -> int:
    return MOST_URGENT_FIRST.index(course.status)


def _result(
    followed: _Followed, source: str | None, limits: ZoneLimits | None, *, seeks_old_damage: bool
) -> PointTrend:
    series, course, rows = followed.series, followed.course, followed.series.rows
    latest = rows[-1 if course.latest is None else course.latest]
    first_alarm = None if course.first_alarm is None else rows[course.first_alarm]
    onset = None if course.onset is None else rows[course.onset]
    levels = Levels(**latest.levels).zoned(latest.entry.zone_limits or limits)
    flags = [*followed.flags, *(f"The signal {flag}." for flag in latest.flags)]
    if levels.note and (latest.entry.zone_limits or limits):
        flags.append(levels.note)
    result = PointTrend(
        point=series.point,
        channel=series.channel,
        status=course.status,
        first_alarm=first_alarm.file if first_alarm else None,
        fault=_fault(series, course) if course.is_alarmed and not source else NO_FAULT,
        source=source,
        old_damage=_old_damage(latest) if seeks_old_damage else None,
        machine=series.machine,
        first_alarm_time=first_alarm.time if first_alarm else None,
        onset=onset.file if onset else None,
        onset_time=onset.time if onset else None,
        latest=latest.file,
        latest_time=latest.time,
        n_recordings=len(rows),
        indicator=course.indicator or None,
        level_db=None if course.latest is None else _number(course.level_db[course.latest]),
        growth_db_per_day=_number(course.growth_db_per_day),
        growth_db_per_recording=_number(course.growth_db_per_recording),
        levels=asdict(levels),
        zone=levels.zone,
        units=latest.units,
        reason="",
        flags=flags,
        latest_entry=latest.own_entry(),
        history=followed.history,
    )
    return replace(result, reason=sentence(result))


def _fault(series: Series, course: Course) -> str:
    from bearinglab.monitoring.naming import name_fault  # slow to import, and seldom needed

    try:
        return name_fault(course, lambda at: checked(series.rows[at].own_entry().read()))
    except BearingLabError, OSError:  # measured on an earlier run, and unreadable now
        return UNNAMED_PART


def _old_damage(row: Measured) -> str | None:
    """The part that `diagnose` condemns. The file is read only if it has a deep, fast line."""
    is_deep = row.snapshot[LINE_DEPTH][:BANDS] > DEEP_LINE_DB
    is_clear = row.snapshot[LINE_HEIGHT][:BANDS] > CLEAR_LINE_DB
    if not (row.entry.orders and (is_deep & is_clear).any()):
        return None
    from bearinglab.diagnosis.findings import examine  # slow to import, and seldom needed

    try:
        finding = examine(checked(row.own_entry().read()))
    except BearingLabError, OSError:
        return None
    return next((part for part in finding.faults if part in PARTS), None)


def _number(value: float | None) -> float | None:
    return float(value) if value is not None and isfinite(value) else None
