"""Giving a recording the speed that its own lines show, before features are cut from it."""

from dataclasses import replace

import numpy as np

from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Recording
from bearinglab.domain.speed import MEASURED, TACHO
from bearinglab.ingest.speed import steadied, track_speed


def at_measured_speed(recording: Recording) -> Recording:
    """The recording at a steady speed, with the `shaft_rpm` that its finding has too.

    A tacho's speed stays, and so does a stated one where the lines measure none.

    Examples
    --------
    >>> angle = 2 * np.pi * 29.5 * np.arange(24000) / 12000
    >>> noise = np.random.default_rng(0).standard_normal(24000)
    >>> samples = noise + sum(np.sin(order * angle) for order in (1, 2, 3))
    >>> fan = at_measured_speed(Recording(name="a", samples=samples, rate_hz=12000, shaft_rpm=1800))
    >>> round(fan.shaft_rpm), fan.rpm_source
    (1770, 'measured')
    """
    if recording.rpm_source == TACHO or recording.speed_profile:
        return steadied(recording)
    try:
        rpm = track_speed(recording).rpm
    except BearingLabError:  # none is stated, and the lines show none
        return recording
    if np.ptp(rpm):
        return steadied(recording)
    if rpm[0] == recording.shaft_rpm:
        return recording
    return replace(recording, shaft_rpm=round(float(rpm[0]), 2), rpm_source=MEASURED)
