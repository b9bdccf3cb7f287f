"""From one checked recording, of one channel or several, to its diagnosis."""

from dataclasses import replace
from typing import TYPE_CHECKING

from bearinglab.diagnosis.by_lines import judge_by_lines
from bearinglab.domain.diagnosis import NO_FAULT, UNCERTAIN, Diagnosis
from bearinglab.domain.recording import Recording
from bearinglab.ingest.reading import flagged

if TYPE_CHECKING:
    from bearinglab.model.fault_model import FaultModel


def judge(recording: Recording, model: "FaultModel | None", threshold: float) -> Diagnosis:
    """Of several channels, the one that shows a fault most clearly decides."""
    if recording.samples.ndim == 1:
        result = _judge_channel(recording, model, threshold)
    else:
        sound = (NO_FAULT, *(model.healthy if model else ()))
        results = []
        for channel in recording.each_channel():
            found = _judge_channel(flagged(channel), model, threshold)
            results.append(replace(found, reason=lead_in(channel) + found.reason))
        result = max(results, key=lambda each: urgency(each, sound))
    return replace(
        result,
        file=recording.name,
        channel=",".join(recording.channels) or None,
        flags=list(recording.flags),
    )


def urgency(result: Diagnosis, sound: tuple[str, ...]) -> tuple[bool, bool, float]:
    """Highest for a clear fault, and lowest for a verdict among `sound`."""
    return result.verdict not in sound, result.verdict != UNCERTAIN, max(result.scores.values())


def lead_in(channel: Recording) -> str:
    return f"In channel {channel.channels[0]}: "


def _judge_channel(recording: Recording, model: "FaultModel | None", threshold: float) -> Diagnosis:
    if model is None:
        return judge_by_lines(recording)
    from bearinglab.diagnosis.by_model import judge_by_model

    return judge_by_model(recording, model, threshold)
