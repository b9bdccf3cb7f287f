"""The report of `trend`."""

from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

from bearinglab.diagnosis.findings import examine
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.finding import Finding
from bearinglab.domain.levels import ALERT, DANGER, NORMAL
from bearinglab.domain.recording import Recording
from bearinglab.ingest.reading import checked
from bearinglab.monitoring.results import PointTrend, Trends
from bearinglab.reports.condition.content import About, Chart, Row, damage_text, time_text
from bearinglab.reports.condition.page import write_report


def write_trend_report(trends: Trends, path: Path, about: About) -> None:
    """Write the page, with a row for each machine and a chart for the most urgent points."""
    axes = Counter((each.machine, each.point) for each in trends)
    rows = [_row(each, has_siblings=axes[each.machine, each.point] > 1) for each in trends]
    notices = [*about.notices, *trends.notices, *(each.message for each in trends.problems)]
    about = replace(about, notices=list(dict.fromkeys(notices)))
    write_report(rows, path, about, title="Bearing condition over time", unit="point")


def _row(trend: PointTrend, *, has_siblings: bool) -> Row:
    name = f"{trend.point} {trend.channel}" if has_siblings else trend.point
    machine = trend.machine or trend.source or trend.point
    return Row(
        machine=machine,
        name=name,
        place="" if name == machine else name.removeprefix(f"{machine}/"),
        status=trend.severity,
        finding=_finding(trend),
        detail=" ".join([trend.reason, *trend.flags]),
        level=_level(trend),
        # The source comes before the points that only hear it.
        weight=float("-inf") if trend.source else trend.level_db or 0,
        time=trend.latest_time,
        since=time_text(trend.onset_time) or trend.onset or "",
        chart=_chart(trend),
        read=partial(_read, trend),
    )


def _finding(trend: PointTrend) -> str:
    if trend.source:
        return f"Hears {trend.source}"
    if trend.status not in (ALERT, DANGER):
        if trend.old_damage:
            return damage_text([trend.old_damage])
        if trend.severity != trend.status:
            return f"Vibration in zone {trend.zone}"
        return "No change" if trend.status == NORMAL else "No baseline yet"
    return "Raised vibration" if trend.fault == "none" else damage_text([trend.fault])


def _level(trend: PointTrend) -> str:
    figures = [
        (trend.level_db, "{:+z.0f} dB over baseline"),
        (trend.growth_db_per_day, "{:+.2g} dB a day"),
        (trend.levels.get("velocity_mm_s"), "{:.3g} mm/s"),
        (trend.zone, "zone {}"),
    ]
    return ", ".join(form.format(value) for value, form in figures if value is not None)


def _chart(trend: PointTrend) -> Chart:
    history = trend.history
    files, times = history.files, [time for time in history.times if time]
    marked = {"onset": trend.onset, "first alarm": trend.first_alarm}
    events = {label: files.index(file) for label, file in marked.items() if file in files}
    if history.restarts:
        events["new baseline"] = history.restarts[-1]
    dated = times if len(times) == len(files) else None
    return Chart(history.level_db, history.alert_db, history.danger_db, dated, events)


def _read(trend: PointTrend) -> tuple[Recording, Finding | None]:
    recording = checked(trend.latest_entry.read())
    try:
        return recording, examine(recording)
    except BearingLabError:  # too short to show lines, but not to be plotted
        return recording, None
