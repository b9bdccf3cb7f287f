"""Giving a recording the speed that its own lines show, before features are cut from it."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np

from bearinglab.domain.recording import Recording
from bearinglab.domain.speed import MEASURED, TACHO
from bearinglab.ingest.parallel import map_in_processes
from bearinglab.ingest.speed import along, course_of
from bearinglab.support.progress import progress

MOST_VARYING = 10  # more of them than this, and than steady ones, make measuring ahead a waste


def at_measured_speed(recording: Recording) -> Recording:
    """The recording at a steady speed, with the `shaft_rpm` and `signs` of its finding.

    A tacho's speed stays, and so does a stated one where the lines measure none.

    Examples
    --------
    >>> import numpy as np
    >>> angle = 2 * np.pi * 29.5 * np.arange(24000) / 12000
    >>> noise = np.random.default_rng(0).standard_normal(24000)
    >>> samples = noise + sum(np.sin(order * angle) for order in (1, 2, 3))
    >>> fan = at_measured_speed(Recording(name="a", samples=samples, rate_hz=12000, shaft_rpm=1800))
    >>> round(fan.shaft_rpm), fan.rpm_source
    (1770, 'measured')
    """
    course = course_of(recording)
    recording = replace(recording, signs=course.signs)
    if recording.speed_profile and recording.speed_profile.is_applied:
        return recording
    if course.speed is not None:
        return along(course, recording)
    if course.rpm_source != MEASURED or not course.rpm or recording.rpm_source == TACHO:
        return recording
    return replace(recording, shaft_rpm=round(course.rpm, 2), rpm_source=MEASURED)


def steady_speed(stated: Recording, measured: Recording) -> dict[str, Any] | None:
    """The fields that `at_measured_speed` has set. None if it had to resample a varying speed."""
    if not np.may_share_memory(measured.samples, stated.samples):
        return None
    return {name: getattr(measured, name) for name in ("shaft_rpm", "rpm_source", "signs")}


def steady_speeds(
    recordings: Iterable[tuple[int, Recording]], total: int, workers: int
) -> dict[int, dict[str, Any]]:
    """The `steady_speed` of those recordings that have one, by position, from other processes."""
    speeds: dict[int, dict[str, Any]] = {}
    n_varying = 0
    wanted = takewhile(lambda _: n_varying <= max(MOST_VARYING, len(speeds)), recordings)
    results = map_in_processes(_steady_speed_at, wanted, workers)
    for position, found in progress("Measuring speeds", "recordings", results, total):
        if found:
            speeds[position] = found
        else:
            n_varying += 1
    return speeds


def _steady_speed_at(placed: tuple[int, Recording]) -> tuple[int, dict[str, Any] | None]:
    position, recording = placed
    return position, steady_speed(recording, at_measured_speed(recording))
