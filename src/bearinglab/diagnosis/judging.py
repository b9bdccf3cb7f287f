"""From one checked recording, of one channel or several, to its diagnosis."""

from dataclasses import replace
from typing import TYPE_CHECKING

from bearinglab.diagnosis.findings import examine
from bearinglab.domain.diagnosis import NO_FAULT, Diagnosis
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.finding import STATUSES, Finding
from bearinglab.domain.levels import ZONE_ALARMS, ZoneLimits
from bearinglab.domain.recording import Recording
from bearinglab.dsp.levels import measure_levels

if TYPE_CHECKING:
    from bearinglab.model.fault_model import FaultModel


def judge(recording: Recording, model: FaultModel | None, threshold: float) -> Diagnosis:
    """The recording's channels are judged together."""
    if model is None:
        result = diagnosis_of(examine(recording))
    else:
        from bearinglab.diagnosis.by_model import ask_model

        result = ask_model(recording, model, threshold).diagnosis(threshold)
    return _about(recording, result)


def judge_or_measure(recording: Recording, model: FaultModel | None, threshold: float) -> Diagnosis:
    """As `judge`, but a recording that cannot be judged gets its `error` and keeps its levels."""
    try:
        return judge(recording, model, threshold)
    except BearingLabError as error:
        return _about(recording, Diagnosis("", None, error=str(error)))


def _about(recording: Recording, result: Diagnosis) -> Diagnosis:
    return replace(
        result,
        file=recording.name,
        channel=",".join(recording.channels) or None,
        flags=list(recording.flags),
        levels=measure_levels(recording.signals, rate_hz=recording.rate_hz, units=recording.units),
        machine=recording.machine,
        point=recording.point,
        time=recording.time,
    )


def zoned(result: Diagnosis, limits: ZoneLimits | None) -> Diagnosis:
    """With its zone, and the alarm that the zone raises."""
    if result.levels is None or limits is None:
        return result
    levels = result.levels.zoned(limits)
    return replace(result, levels=levels, alarm=levels.zone and ZONE_ALARMS[levels.zone])


def diagnosis_of(finding: Finding) -> Diagnosis:
    """The verdict that the lines alone give."""
    heights = {family.source: family.height_db for family in reversed(finding.families)}
    return Diagnosis(
        file="",
        verdict=finding.faults[0] if finding.faults else NO_FAULT,
        ranking=finding.ranking,
        scores={part: heights.get(part, 0.0) for part in finding.ranking},
        **vars(finding),
    )


def urgency(result: Diagnosis) -> tuple[int, float]:
    """Lowest for the clearest fault."""
    return STATUSES.index(result.status), -max(result.depths.values(), default=0)
