"""The report of `diagnose`."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import takewhile
from pathlib import Path

from bearinglab.datasets.files import Entry
from bearinglab.domain.diagnosis import UNCERTAIN, Diagnosis
from bearinglab.domain.finding import FAULT, NO_EVIDENCE, NOT_JUDGED, SUSPECT
from bearinglab.domain.levels import ALERT, DANGER
from bearinglab.domain.recording import Recording
from bearinglab.domain.superseded import superseded
from bearinglab.ingest.reading import checked
from bearinglab.reports.condition.content import RANKS, About, Row, damage_text, time_text
from bearinglab.reports.condition.page import write_report

UNDATED = datetime.min.replace(tzinfo=UTC)
HINTS_FOLLOW = "; hint of "
FINDINGS = {
    DANGER: "High vibration",
    ALERT: "Raised vibration",
    SUSPECT: "Possible damage",
    NO_EVIDENCE: "No sign of bearing damage",
    NOT_JUDGED: "Not judged",
}


def write_diagnosis_report(
    results: Sequence[Diagnosis], entries: Sequence[Entry], path: Path, about: About
) -> None:
    """Write the page. Each entry reads the recording of its result again, should it be plotted."""
    answers = Counter(result.file for result in results)
    by_point = defaultdict(list)
    for result, entry, is_superseded in zip(results, entries, superseded(results), strict=True):
        row = _row(result, entry, has_siblings=answers[result.file] > 1)
        row = replace(row, is_current=not is_superseded)
        by_point[row.machine, result.point, result.channel].append(row)
    rows = [
        row
        for (_, point, _), its_rows in by_point.items()
        for row in _over_time(its_rows, is_one_point=bool(point))
    ]
    write_report(rows, path, about, title="Bearing diagnosis", unit="recording")


def _row(result: Diagnosis, entry: Entry, *, has_siblings: bool) -> Row:
    status = result.status
    if result.alarm in (ALERT, DANGER):
        status = min(status, result.alarm, key=RANKS.__getitem__)
    channel = result.channel if has_siblings else None
    place = [result.point or result.file] if result.machine else []
    return Row(
        machine=result.machine or result.point or result.file,
        name=f"{result.file}:{channel}" if channel else result.file,
        place=" ".join(filter(None, [*place, channel])),
        status=status,
        finding=_finding(result, status),
        detail=_detail(result),
        level=_level(result),
        weight=max(result.depths.values(), default=0),
        time=result.time,
        read=partial(_read, entry, result) if result.verdict or result.levels else None,
    )


def _finding(result: Diagnosis, status: str) -> str:
    finding = damage_text(result.faults) if result.status == FAULT else FINDINGS[status]
    if result.probability is not None:
        says = "the model is uncertain" if result.verdict == UNCERTAIN else None
        finding += f"; {says or f'the model says {result.verdict}'}"
    if result.hints:
        finding += HINTS_FOLLOW + " and ".join(hint.kind for hint in result.hints)
    return finding


def _detail(result: Diagnosis) -> str:
    sentences = [result.error or result.reason]
    if result.baseline:
        sentences.append(result.baseline.reason)
    if result.levels and result.levels.zone_limits and result.levels.note:
        sentences.append(result.levels.note)
    return " ".join([*sentences, *(f"The signal {flag}." for flag in result.flags)])


def _level(result: Diagnosis) -> str:
    levels, figures = result.levels, []
    if levels and levels.velocity_mm_s is not None:
        figures.append(f"{levels.velocity_mm_s:.3g} mm/s")
    if levels and levels.zone:
        figures.append(f"zone {levels.zone}")
    if result.baseline and result.baseline.level_db is not None:
        figures.append(f"{result.baseline.level_db:+z.0f} dB over baseline")
    if result.status == FAULT and (depth := max(result.depths.values(), default=0)):
        figures.append(f"lines {depth:.0%} deep")
    return ", ".join(figures)


def _over_time(rows: list[Row], *, is_one_point: bool) -> list[Row]:
    """Dates each current finding."""
    if not is_one_point:
        return [replace(row, since=time_text(row.time)) for row in rows]
    earlier = [row for row in rows if not row.is_current and row.status != NOT_JUDGED]
    earlier.sort(key=lambda row: row.time or UNDATED, reverse=True)

    def since(row: Row) -> str:
        """The start of the unbroken run of this finding that leads up to the row."""
        run = takewhile(lambda each: _without_hints(each) == _without_hints(row), earlier)
        return time_text([row, *run][-1].time)

    return [replace(row, since=since(row)) if row.is_current else row for row in rows]


def _without_hints(row: Row) -> str:
    """Hints come and go, and say nothing of when a bearing's damage began."""
    return row.finding.partition(HINTS_FOLLOW)[0]


def _read(entry: Entry, result: Diagnosis) -> tuple[Recording, Diagnosis]:
    return checked(entry.read()), result
