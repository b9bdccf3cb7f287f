"""Judging recordings against known-good ones of the same point and channel."""

import os
from collections.abc import Sequence
from dataclasses import replace
from math import isfinite

import numpy as np

from bearinglab.datasets.files import Entry
from bearinglab.datasets.signal_options import SignalOptions
from bearinglab.domain.bearing import FAULTS
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.levels import AgainstBaseline
from bearinglab.domain.recording import Recording
from bearinglab.ingest.listing import PathLike, find_entries
from bearinglab.ingest.reading import Problem
from bearinglab.monitoring import known_good
from bearinglab.monitoring.copies import without_copies
from bearinglab.monitoring.course import NORMAL, STOPPED
from bearinglab.monitoring.measured import Measured, measure_entries, measure_recordings
from bearinglab.monitoring.names import name_stem
from bearinglab.monitoring.series import Series, group, is_same_setup, stated_place
from bearinglab.monitoring.wording import problem_summary


def judge_against(
    sources: Sequence[Entry | Recording], folder: PathLike, options: SignalOptions
) -> list[tuple[Entry, AgainstBaseline | Problem]]:
    """Compare each channel of each source, in order. A `Recording` gets an entry with its name.

    Parameters
    ----------
    sources : what to judge
    folder : a folder, manifest or file of known-good recordings. It is refused unless all of it
        can be read, since the rest might leave out a speed or a load
    options : apply to the known-good recordings too
    """
    references = _known_good(folder, options)
    results: list[tuple[Entry, AgainstBaseline | Problem]] = []
    for row in _measured(sources):
        if isinstance(row, Problem):
            results.append((row.entry, row))
            continue
        entry = row.own_entry()
        try:
            results.append((entry, _compared(row, _references_for(row, references))))
        except BearingLabError as error:
            results.append((entry, Problem(entry, str(error))))
    return results


def _known_good(folder: PathLike, options: SignalOptions) -> list[Series]:
    if not isinstance(folder, str | os.PathLike):
        raise BearingLabError("The baseline is no path. Give a folder, a manifest or a file.")
    entries = find_entries(folder, options).entries
    if damaged := [entry for entry in entries if (entry.label or "").lower() in FAULTS]:
        raise BearingLabError(
            f"The baseline holds {damaged[0].name}, which is labelled {damaged[0].label}. "
            "Give a folder or manifest with good recordings only."
        )
    outcomes = measure_entries(entries)
    rows = [each for each in outcomes if isinstance(each, Measured)]
    read = {row.file for row in rows}  # a dead channel does not spoil its file
    problems = [each for each in outcomes if isinstance(each, Problem)]
    if unread := [each for each in problems if (each.entry.take or each.entry.name) not in read]:
        raise BearingLabError(f"Cannot use the baseline {folder}. {problem_summary(unread)}")
    return [replace(each, rows=without_copies(each.rows)[0]) for each in group(rows)]


def _measured(sources: Sequence[Entry | Recording]) -> list[Measured | Problem]:
    if entries := [each for each in sources if isinstance(each, Entry)]:
        if len(entries) == len(sources):
            return measure_entries(entries)
        return [row for source in sources for row in _measured([source])]
    return measure_recordings(each for each in sources if isinstance(each, Recording))


def _references_for(row: Measured, references: Sequence[Series]) -> list[Measured]:
    found = [each for each in references if _may_be_same_sensor(row, each)]
    if len({each.machine for each in found}) > 1 and not row.machine:
        folder = row.entry.path.absolute().parent.as_posix()
        paths = [f"/{folder}/{name}/" for name in (name_stem(row.file), row.entry.path.stem)]
        found = [each for each in found if any(f"/{each.machine}/" in p for p in paths)] or found
    if len(found) > 1:
        found = [each for each in found if each.channel == row.channel_name] or found
    if not found:
        raise BearingLabError(
            f"The baseline has no recording of the machine, point and channel of {row.file}. "
            "Add some."
        )
    alike = [[each for each in series.rows if is_same_setup(row, each)] for series in found]
    if not (alike := list(filter(None, alike))):
        raise BearingLabError(
            f"The baseline has no recording at the rate and in the units of {row.file} "
            f"({row.rate_hz:g} Hz, {row.units or 'unknown units'}). Add some."
        )
    if len(alike) > 1:
        raise BearingLabError(
            f"{row.file} could belong to {found[0].point} or {found[1].point} of the baseline. "
            "Name its machine and point with --pattern or a manifest, or choose a channel."
        )
    return alike[0]


def _may_be_same_sensor(row: Measured, series: Series) -> bool:
    """Nothing that is known of both differs."""
    ours, theirs = stated_place(row), stated_place(series.rows[0])
    theirs = theirs._replace(machine=series.machine)
    return all(
        _plain(one) == _plain(other)
        for one, other in zip(ours, theirs, strict=True)
        if one and other
    )


def _plain(name: str) -> str:
    """A file's unnamed channels are `column 0` and so on, and an array's are `0`."""
    return name.casefold().removeprefix("column ")


def _compared(row: Measured, references: Sequence[Measured]) -> AgainstBaseline:
    found = known_good.judge(row.snapshot, np.array([each.snapshot for each in references]))
    known = f"{len(references)} known-good recording{'s' * (len(references) != 1)}"
    if found.status == STOPPED:
        return AgainstBaseline(STOPPED, f"It is so far below {known} that the machine stands.")
    if found.status == NORMAL:
        reason = f"It is within the limits of {known}."
    else:
        reason = f"The {found.indicator} is {found.level_db:.0f} dB above {known}."
    level_db = float(found.level_db) if isfinite(found.level_db) else None
    return AgainstBaseline(found.status, reason, level_db)
