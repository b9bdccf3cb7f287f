"""Which of a machine's alarmed points is damaged, and which only hear it."""

from collections.abc import Hashable, Mapping

import numpy as np

from bearinglab.monitoring.baseline import SAME_LINE
from bearinglab.monitoring.course import Course

HARMONIC_RATIOS = np.array([1, 2, 3, 1 / 2, 1 / 3, 3 / 2, 2 / 3])
SHARED_LINES = 0.25  # of the recordings in which a point has a new line


def find_sources[Point: Hashable](
    courses: Mapping[Point, Course], days: Mapping[Point, np.ndarray]
) -> dict[Point, Point]:
    """Map each point that only hears another's damage to that source.

    A point hears another if that one has risen further during its alarm, unless it has envelope
    lines of its own.

    Parameters
    ----------
    courses : of the points of one machine
    days : per point, the rising times of its recordings; their positions if there are no times

    Examples
    --------
    >>> find_sources({}, {})
    {}
    """
    alarmed = [point for point, course in courses.items() if course.is_alarmed]
    sources: dict[Point, Point] = {}
    for point in alarmed:
        leads = {
            other: _lead(courses[other], days[other], courses[point], days[point])
            for other in alarmed
            if other != point
        }
        for other in sorted(leads, key=leads.__getitem__, reverse=True):
            if leads[other] > 0 and _origin(other, sources) != point:
                sources[point] = other
                break
    return {point: _origin(point, sources) for point in sources}


def _origin[Point: Hashable](point: Point, sources: Mapping[Point, Point]) -> Point:
    while point in sources:
        point = sources[point]
    return point


def _lead(source: Course, source_days: np.ndarray, hearer: Course, days: np.ndarray) -> float:
    """By how many dB the source has risen further; 0 if it cannot explain the hearer's alarm."""
    own, candidates = _alarm_rows(hearer), np.flatnonzero(np.isfinite(source.highest_db))
    times = source_days[candidates]
    beside = candidates[np.searchsorted((times[1:] + times[:-1]) / 2, days[own])]
    lines, source_lines = hearer.new_lines_hz[own], source.new_lines_hz[beside]
    # One stray line is no more a fault of its own than it is an alarm.
    if (with_lines := np.isfinite(lines).any(axis=1).sum()) > 1:
        ratios = lines[:, :, None, None] / source_lines[:, None, :, None] / HARMONIC_RATIOS
        if (np.abs(ratios - 1) < SAME_LINE).any(axis=(1, 2, 3)).sum() < SHARED_LINES * with_lines:
            return 0.0
    return float(np.mean(source.highest_db[beside] - hearer.highest_db[own]))


def _alarm_rows(course: Course) -> np.ndarray:
    rows = np.flatnonzero(np.isfinite(course.highest_db))
    return rows[rows >= (course.onset or 0)]
