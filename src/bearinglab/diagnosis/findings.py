"""From a recording to its finding, with no training."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from bearinglab.diagnosis.grading import grade
from bearinglab.domain.bearing import FAULTS
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.finding import FAULT, NOT_JUDGED, STATUSES, SUSPECT, Finding
from bearinglab.domain.recording import Recording
from bearinglab.domain.speed import TACHO
from bearinglab.dsp.line_search.evidence import gather_evidence
from bearinglab.dsp.line_search.families import CLEAR_SIGNIFICANCE
from bearinglab.dsp.quality import AT_REST, FEW_VALUES, quality_flags
from bearinglab.dsp.spikes import without_spikes

FEWEST_TURNS, FEWEST_SAMPLES = 8, 1024
SHORTEST_S = 0.2  # eight turns at 2,400 rpm, for a recording whose speed is unknown
SAMPLES_PER_IMPACT = 8  # so that two harmonics lie within the envelope spectrum
# A long recording is judged in stretches, which bounds the memory and lets the speed drift.
STRETCH_SAMPLES, STRETCH_TURNS, LONGEST_STRETCH = 2**20, 100, 2**24
DECIDING_SHARE = 0.25
STANDS_STILL = Finding(NOT_JUDGED, "The machine stands still, or the sensor does not hear it.")


def examine(recording: Recording) -> Finding:
    """Judge a bearing from its lines, with all the recording's channels together.

    Raises `BearingLabError` if the recording is too short, or sampled too slowly.

    Examples
    --------
    >>> from bearinglab.datasets.simulated import Simulated
    >>> finding = examine(next(r for r in Simulated().recordings() if r.label == "outer"))
    >>> finding.status, finding.faults, finding.rpm_source
    ('fault', ['outer'], 'measured')
    """
    _require_enough(recording)
    findings = [_examine_stretch(stretch) for stretch in _stretches(recording)]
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
    signals = np.array([without_spikes(signal) for signal in stretch.signals])
    flags = [set(quality_flags(signal, rate_hz=stretch.rate_hz)) for signal in signals]
    if all(FEW_VALUES in each for each in flags) or not signals.any():
        return STANDS_STILL
    evidence = gather_evidence(
        signals, rate_hz=stretch.rate_hz, rpm=stretch.shaft_rpm, orders=stretch.orders
    )
    has_lines = (evidence.lines.significance > CLEAR_SIGNIFICANCE).any()
    if not has_lines and all(each & {AT_REST, FEW_VALUES} for each in flags):
        return STANDS_STILL
    finding = grade(evidence)
    if stretch.rpm_source == TACHO:
        return replace(finding, rpm=stretch.shaft_rpm, rpm_source=TACHO)
    return finding


def _stretches(recording: Recording) -> Iterator[Recording]:
    per_turn = recording.rate_hz * 60 / recording.shaft_rpm if recording.shaft_rpm else 0
    longest = int(np.clip(STRETCH_TURNS * per_turn, STRETCH_SAMPLES, LONGEST_STRETCH))
    for samples in np.array_split(recording.samples, -(-len(recording.samples) // longest)):
        yield replace(recording, samples=samples)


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
