"""Giving a recording the speed that its own lines show, before features are cut from it."""

from dataclasses import replace

from bearinglab.domain.recording import Recording
from bearinglab.domain.speed import MEASURED, TACHO
from bearinglab.ingest.speed import along, course_of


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
