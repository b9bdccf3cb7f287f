"""From a recording to its finding, with no training."""

from dataclasses import replace

from bearinglab.diagnosis.grading import grade
from bearinglab.domain.bearing import FAULTS
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.finding import FAULT, NOT_JUDGED, STATUSES, SUSPECT, Finding
from bearinglab.domain.recording import Recording
from bearinglab.domain.speed import TACHO
from bearinglab.dsp.line_search.families import CLEAR_SIGNIFICANCE
from bearinglab.dsp.quality import AT_REST, FEW_VALUES, quality_flags
from bearinglab.ingest.speed import (
    FEWEST_SAMPLES,
    FEWEST_TURNS,
    follow,
    is_idle,
    mended_signals,
    stretches,
)

SHORTEST_S = 0.2  # eight turns at 2,400 rpm, for a recording whose speed is unknown
SAMPLES_PER_IMPACT = 8  # so that two harmonics lie within the envelope spectrum
DECIDING_SHARE = 0.25
NOTABLE_RANGE = 0.01  # of the mean speed; a smaller change is not reported
STANDS_STILL = Finding(NOT_JUDGED, "The machine stands still, or the sensor does not hear it.")


def examine(recording: Recording) -> Finding:
    """Judge a bearing from its lines, with all the recording's channels together.

    Raises `BearingLabError` if the recording is too short, or sampled too slowly.

    Examples
    --------
    >>> import numpy as np
    >>> from bearinglab.domain.bearing import FaultOrders
    >>> angle = 2 * np.pi * 29.5 * np.arange(24000) / 12000
    >>> noise = np.random.default_rng(0).standard_normal(24000)
    >>> samples = noise * (1 + 4 * np.cos(3.585 * angle / 2) ** 20)
    >>> samples += np.sin(angle) + np.sin(2 * angle)
    >>> orders = FaultOrders(5.415, 3.585, 2.357, 0.398)
    >>> pump = Recording(name="pump", samples=samples, rate_hz=12000, shaft_rpm=1800, orders=orders)
    >>> finding = examine(pump)
    >>> finding.status, finding.faults, finding.rpm_source
    ('fault', ['outer'], 'measured')
    """
    _require_enough(recording)
    findings = [_examine_stretch(stretch) for stretch in stretches(recording)]
    running = sorted((each for each in findings if each.status != NOT_JUDGED), key=_urgency)
    if not running:
        return STANDS_STILL
    # The worst of very many stretches would be an outlier.
    deciding = running[int(DECIDING_SHARE * (len(running) - 1))]
    if running[0].status == FAULT and deciding.status != FAULT:
        count = sum(each.status == FAULT for each in running)
        reason = f"Only {count} of {len(running)} stretches show a fault. {running[0].reason}"
        return replace(running[0], status=SUSPECT, faults=[], reason=reason)
    return deciding


def _examine_stretch(stretch: Recording) -> Finding:
    signals = mended_signals(stretch)
    flags = [set(quality_flags(signal, rate_hz=stretch.rate_hz)) for signal in signals]
    if all(FEW_VALUES in each for each in flags) or not signals.any() or is_idle(stretch):
        return STANDS_STILL
    followed = follow(stretch, signals)
    evidence = followed.evidence
    has_lines = (evidence.lines.significance > CLEAR_SIGNIFICANCE).any()
    if not has_lines and all(each & {AT_REST, FEW_VALUES} for each in flags):
        return STANDS_STILL
    finding = grade(evidence)
    if stretch.rpm_source == TACHO and stretch.shaft_rpm:
        finding = replace(finding, rpm=round(stretch.shaft_rpm, 2), rpm_source=TACHO)
    speed = followed.speed
    if speed is None or speed.max() - speed.min() < NOTABLE_RANGE:
        return finding
    if not finding.rpm:
        note = f"The speed varied from {speed.min():.0%} to {speed.max():.0%} of its mean."
        return replace(finding, reason=f"{finding.reason} {note}")
    lowest, highest = (round(float(finding.rpm * each), 1) for each in (speed.min(), speed.max()))
    note = f"The speed varied from {lowest:.0f} to {highest:.0f} rpm; frequencies are for its mean."
    return replace(finding, reason=f"{finding.reason} {note}", rpm_range=(lowest, highest))


def _urgency(finding: Finding) -> tuple[int, float]:
    return STATUSES.index(finding.status), -max(finding.depths.values())


def _require_enough(recording: Recording) -> None:
    name, rpm, seconds = recording.name, recording.shaft_rpm, recording.seconds
    if rpm and seconds < (needed_s := FEWEST_TURNS * 60 / rpm):
        raise BearingLabError(
            f"{name}: {seconds:.3g} s at {rpm:g} rpm is too short to tell fault lines apart; that "
            f"takes {FEWEST_TURNS} shaft turns, or {needed_s:.3g} s. Check the speed (rpm, not "
            "Hz), or record for longer."
        )
    if len(recording.samples) < FEWEST_SAMPLES or (not rpm and seconds < SHORTEST_S):
        raise BearingLabError(
            f"{name}: {len(recording.samples)} samples in {seconds:.3g} s is too short to tell "
            f"fault lines apart. Record {FEWEST_SAMPLES} samples and {FEWEST_TURNS} shaft turns "
            "or more, and give the speed with --rpm."
        )
    if rpm and (orders := recording.orders):
        impacts_hz = max(map(orders.impacts, FAULTS)) * rpm / 60
        if recording.rate_hz < (needed_hz := SAMPLES_PER_IMPACT * impacts_hz):
            raise BearingLabError(
                f"{name}: a rate of {recording.rate_hz:g} Hz is too low for impacts at "
                f"{impacts_hz:.0f} Hz. Check the rate and the speed, or sample at "
                f"{needed_hz:.0f} Hz or more."
            )
