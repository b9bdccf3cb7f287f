"""Giving a recording the speed that its own lines show, before features are cut from it."""

from dataclasses import replace

import numpy as np

from bearinglab.domain.recording import Recording
from bearinglab.domain.speed import MEASURED, TACHO
from bearinglab.dsp.line_search.evidence import gather_evidence
from bearinglab.dsp.spikes import without_spikes
from bearinglab.ingest.speed import steadied

# As for a finding: fewer samples show no lines, and more would only cost time and memory.
FEWEST_SAMPLES, MOST_SAMPLES = 1024, 2**20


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
    steady = steadied(recording)
    signals = middle_stretch(steady)
    is_measurable = signals.shape[1] >= FEWEST_SAMPLES and np.ptp(signals, axis=1).all()
    if steady.rpm_source == TACHO or not is_measurable:
        return steady
    evidence = gather_evidence(
        signals, rate_hz=steady.rate_hz, rpm=steady.shaft_rpm, orders=steady.orders
    )
    if not evidence.shaft_hz or evidence.speed_source != MEASURED:
        return steady
    return replace(steady, shaft_rpm=round(60 * evidence.shaft_hz, 2), rpm_source=MEASURED)


def middle_stretch(recording: Recording) -> np.ndarray:
    """Up to `MOST_SAMPLES` of each channel, without bad samples: (n_channels, n_samples)."""
    first = max(0, (len(recording.samples) - MOST_SAMPLES) // 2)
    return np.array([without_spikes(each[first:][:MOST_SAMPLES]) for each in recording.signals])
