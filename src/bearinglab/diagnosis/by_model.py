"""A trained model's class, set against what the lines show."""

from dataclasses import dataclass, replace

import numpy as np

from bearinglab.classifiers.fitting import class_probabilities
from bearinglab.diagnosis.findings import examine
from bearinglab.diagnosis.objections import Claim, objection_to
from bearinglab.domain.diagnosis import UNCERTAIN, Diagnosis
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.finding import FAULT, NO_EVIDENCE, NOT_JUDGED, SOME_PART, Finding
from bearinglab.domain.recording import Recording
from bearinglab.dsp.lines import MIN_TURNS
from bearinglab.features.table import measured_if_suited
from bearinglab.features.windowing import Windowing
from bearinglab.ingest.cutting import cut_windows
from bearinglab.ingest.measuring import at_measured_speed
from bearinglab.model.fault_model import FaultModel

LENGTHENED_TURNS = 30  # what the default window of 1 s holds at 1,800 rpm
UNGUARDED = (
    "No class of this model is known as healthy, so a missed fault is not guarded against; "
    "name that class in training (healthy=NAME, or label --healthy NAME)."
)


@dataclass(frozen=True, eq=False)
class Answer:
    """What a model makes of one channel."""

    claim: Claim
    by_window: np.ndarray  # probabilities (n_windows, n_classes)
    objection: str | None

    @property
    def probabilities(self) -> np.ndarray:
        return np.asarray(self.by_window.mean(axis=0))

    def passes(self, threshold: float) -> bool:
        return not self.objection and bool(self.probabilities.max() > threshold)

    def diagnosis(self, threshold: float) -> Diagnosis:
        """The finding's fields, with the model's verdict and scores."""
        claim, mean = self.claim, self.probabilities
        order, classes = np.argsort(-mean, kind="stable"), claim.model.classes
        agreeing = int(np.count_nonzero(self.by_window.argmax(axis=1) == claim.code))
        finding = claim.finding or Finding(NOT_JUDGED, "")
        if self.passes(threshold):
            vote = f"{agreeing} of {len(self.by_window)} windows say {claim.name}."
            verdict, finding = claim.name, _with_class(finding, claim, vote)
        else:
            why = self.objection or (
                f"The likeliest class, {claim.name}, does not pass the threshold of "
                f"{threshold:.0%}."
            )
            verdict, finding = UNCERTAIN, replace(finding, reason=_joined(why, finding.reason))
        if not claim.finding and claim.channel.shaft_rpm:
            rpm, source = claim.channel.shaft_rpm, claim.channel.rpm_source
            finding = replace(finding, rpm=rpm, rpm_source=source)
        return Diagnosis(
            file=claim.channel.name,
            verdict=verdict,
            ranking=[classes[code] for code in order],
            probability=round(float(mean[claim.code]), 4),
            agreement=round(agreeing / len(self.by_window), 4),
            scores={classes[code]: round(float(mean[code]), 4) for code in order},
            **vars(finding),
        )


def ask_model(recording: Recording, model: FaultModel, threshold: float) -> Answer:
    """One answer for all channels: damage that any hears, else a doubt about any, else health."""
    try:
        finding = examine(recording)
    except BearingLabError:  # a model of short windows can judge what shows no lines
        finding = None
    channels = _at_models_speed(recording, model).each_channel()
    features = model.extractor.across_channels([_features(each, model) for each in channels])
    answers = [_answer(*pair, model, finding) for pair in zip(channels, features, strict=True)]

    def urgency(answer: Answer) -> tuple[bool, bool, float]:
        stands = answer.passes(threshold)
        return not (stands and answer.claim.is_damage), stands, -answer.probabilities.max()

    return min(answers, key=urgency)


def _at_models_speed(recording: Recording, model: FaultModel) -> Recording:
    if not model.extractor.uses_speed or (recording.shaft_rpm and not model.measures_speed):
        return recording
    measured = at_measured_speed(recording)
    if not measured.shaft_rpm:
        raise BearingLabError(
            f"{recording.name}: the model's features need the shaft speed, and the signal does "
            "not show it. Give it with --rpm."
        )
    if not recording.shaft_rpm:
        return measured
    length = round(_window_s(measured, model) * recording.rate_hz)
    return measured_if_suited(recording, measured, model.extractor, length, recording.rate_hz)


def _answer(
    channel: Recording, features: np.ndarray, model: FaultModel, finding: Finding | None
) -> Answer:
    by_window = class_probabilities(model.classifier, features, len(model.classes))
    claim = Claim(model, int(by_window.mean(axis=0).argmax()), channel, features, finding)
    return Answer(claim, by_window, objection_to(claim))


def _features(channel: Recording, model: FaultModel) -> np.ndarray:
    rate_hz = model.extractor.rate_for(channel.rate_hz, model.rate_hz)
    windowing = Windowing(seconds=_window_s(channel, model), rate_hz=rate_hz)
    windows = windowing.plan([channel], [len(channel.samples)])
    length, conditions = int(windows.lengths[0]), channel.conditions(rate_hz)
    blocks = cut_windows(channel, windows.start, length=length, rate_hz=rate_hz)
    try:
        return np.concatenate([model.features(block, conditions) for block in blocks])
    except BearingLabError as error:
        raise BearingLabError(f"{channel.name}: {error}") from error


def _window_s(recording: Recording, model: FaultModel) -> float:
    """The model's own window, unless so slow a shaft's lines would merge in it."""
    seconds, rpm = model.window_samples / model.rate_hz, recording.shaft_rpm
    if not (model.extractor.uses_speed and rpm) or seconds >= MIN_TURNS * 60 / rpm:
        return seconds
    return min(LENGTHENED_TURNS * 60 / rpm, recording.seconds)


def _with_class(finding: Finding, claim: Claim, vote: str) -> Finding:
    """The finding, once a class that stands has had its say."""
    if claim.is_damage:
        is_confirmed = finding.status == FAULT
        found = [part for part in finding.faults if part != SOME_PART]
        caveat = "" if is_confirmed else "The lines alone do not confirm it."
        reason = _joined(vote, caveat, finding.reason)
        faults = found or claim.parts or [SOME_PART]
        return replace(finding, status=FAULT, faults=faults, reason=reason)
    reason = _joined(vote, finding.reason, "" if claim.is_sound else UNGUARDED)
    status = NO_EVIDENCE if claim.is_sound and not claim.finding else finding.status
    return replace(finding, status=status, reason=reason)


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
