"""The damaged part behind an alarm."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from bearinglab.domain.bearing import FAULTS
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.finding import FAULT, PART_NAMES, SOME_PART
from bearinglab.domain.recording import Recording
from bearinglab.monitoring.baseline import SAME_LINE
from bearinglab.monitoring.course import Course
from bearinglab.monitoring.sources import HARMONIC_RATIOS

NO_FAULT = "none"
MOST_EXAMINED = 3
EXACT_LINE = 0.005  # as a share of the frequency; further off, the speed has to be searched for
MAINS_BUZZ_HZ = (100, 120)


def name_fault(course: Course, read: Callable[[int], Recording]) -> str:
    """`none` without an alarm; else the damaged part, or `bearing` if that cannot be told.

    Parameters
    ----------
    course : of one point
    read : gives the recording at a position, with its speed and bearing if they are known.
        It is called three times at most

    Examples
    --------
    >>> from bearinglab.datasets.simulated_history import History
    >>> from bearinglab.monitoring.course import follow
    >>> from bearinglab.monitoring.snapshot import measure
    >>> recordings = list(History(fault="inner", count=30).recordings())
    >>> name_fault(follow(np.array([measure(each) for each in recordings])), recordings.__getitem__)
    'inner'
    """
    if not course.is_alarmed:
        return NO_FAULT
    votes: Counter[str] = Counter()
    for position in _telling_positions(course):
        recording, lines_hz = read(position), course.new_lines_hz[position]
        part = _part_by_frequency(recording, lines_hz) or _part_by_search(recording, lines_hz)
        if part:
            votes[part] += 1
            if votes[part] > MOST_EXAMINED / 2:
                break
    ranked = votes.most_common(2)
    is_tied = len(ranked) == 2 and ranked[0][1] == ranked[1][1]
    return ranked[0][0] if ranked and not is_tied else SOME_PART


def _telling_positions(course: Course) -> list[int]:
    """Spread over the alarm, and with new lines if any has them: late damage smears its lines."""
    rows = np.flatnonzero(np.isfinite(course.highest_db))
    rows = rows[rows >= (course.onset or 0)]
    with_lines = rows[np.isfinite(course.new_lines_hz[rows]).any(axis=1)]
    rows = with_lines if len(with_lines) else rows
    parts = np.array_split(rows, min(MOST_EXAMINED, len(rows)))
    return [int(part[np.argmax(course.highest_db[part])]) for part in reversed(parts)]


def _part_by_frequency(recording: Recording, new_lines_hz: np.ndarray) -> str | None:
    """The one part whose frequency a new line hits, more closely than the shaft's or the mains'."""
    if not (recording.orders and recording.shaft_rpm):
        return None
    shaft_hz = recording.shaft_rpm / 60
    lines_hz = new_lines_hz[np.isfinite(new_lines_hz)]
    rivals = [np.abs(lines_hz - hz * np.round(lines_hz / hz)) for hz in (shaft_hz, *MAINS_BUZZ_HZ)]
    reach = np.minimum(EXACT_LINE * lines_hz, np.min(rivals, axis=0))
    parts = [
        part
        for part in FAULTS
        if (np.abs(lines_hz - recording.orders.impacts(part) * shaft_hz) < reach).any()
    ]
    return parts[0] if len(parts) == 1 else None


def _part_by_search(recording: Recording, new_lines_hz: np.ndarray) -> str | None:
    """A part that is condemned, or whose lines are too faint for that but are those that rose."""
    if not (recording.orders or recording.shaft_rpm):
        return None
    # The line search is slow to import, and most nights nothing needs it.
    from bearinglab.diagnosis.findings import examine

    try:
        finding = examine(recording)
    except BearingLabError:  # too short, or sampled too slowly; the alarm stands
        return None
    if finding.status == FAULT and finding.faults[0] in PART_NAMES:
        return finding.faults[0]
    for family in finding.families:
        ratios = new_lines_hz[:, None] / family.frequency_hz / HARMONIC_RATIOS[:3]
        if family.source in PART_NAMES and (np.abs(ratios - 1) < SAME_LINE).any():
            return family.source
    return None
