"""A verdict from a trained model, withheld where the model has no business being sure."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bearinglab.classifiers.fitting import class_probabilities
from bearinglab.diagnosis.by_lines import weigh_lines
from bearinglab.domain.bearing import HEALTHY_NAMES
from bearinglab.domain.diagnosis import UNCERTAIN, Diagnosis
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Recording
from bearinglab.dsp.band_levels import band_levels_db
from bearinglab.dsp.quality import AT_REST
from bearinglab.dsp.resample import resample
from bearinglab.features.table import SAMPLES_PER_TASK
from bearinglab.features.windowing import Windowing
from bearinglab.model.fault_model import FaultModel

MAX_EXCESS = 0.5  # of the training range, as an RMS over features
# Other loads of one CWRU bearing lie within 4 dB, and other test rigs within 10.
SAME_MACHINE_DB, NO_MACHINE_DB = 4, 12


def judge_by_model(recording: Recording, model: FaultModel, threshold: float) -> Diagnosis:
    features = _features(recording, model)
    by_window = class_probabilities(model.classifier, features, len(model.classes))
    mean = by_window.mean(axis=0)
    order = np.argsort(-mean, kind="stable")
    first, probability = model.classes[order[0]], float(mean[order[0]])
    agreeing = int(np.count_nonzero(by_window.argmax(axis=1) == order[0]))
    if objection := _objection(recording, model, features, first):
        verdict = UNCERTAIN
        reason = f"The signal is unlike any that the model was trained on{objection}."
    elif probability <= threshold:
        verdict = UNCERTAIN
        reason = f"The likeliest class, {first}, does not pass the threshold of {threshold:.0%}."
    else:
        verdict, reason = first, f"{agreeing} of {len(features)} windows say {first}."
    return Diagnosis(
        file=recording.name,
        verdict=verdict,
        ranking=[model.classes[code] for code in order],
        reason=reason,
        probability=round(probability, 4),
        agreement=round(agreeing / len(features), 4),
        scores={model.classes[code]: round(float(mean[code]), 4) for code in order},
    )


def _objection(
    recording: Recording, model: FaultModel, features: np.ndarray, verdict: str
) -> str | None:
    """Why the model's verdict cannot be trusted on this signal, as the end of a sentence."""
    if np.median(model.seen.excess(features)) > MAX_EXCESS:
        return "; check its units and rate"
    healthy = verdict.lower() in HEALTHY_NAMES
    if healthy and AT_REST in recording.flags:
        return ", and may not be a running machine"
    distance = model.seen.distance_db(band_levels_db(recording.samples, rate_hz=recording.rate_hz))
    if distance <= SAME_MACHINE_DB:
        return None
    if not model.extractor.any_rate:
        return ", and its features do not carry over between machines as envelope features do"
    if not (recording.shaft_rpm and recording.orders):
        return ", and cannot be checked without its speed and bearing"
    # On another machine a verdict must rest on physics. Otherwise any odd signal would get the
    # class that shows the fewest lines.
    _, evidence = weigh_lines(recording)
    is_far = distance > NO_MACHINE_DB
    if healthy:
        if evidence[0].convincing:
            return f", and it shows {evidence[0].fault} fault lines"
        return ", and may not be a running machine" if is_far else None
    named = [each for each in evidence if each.fault in verdict.lower()] or evidence
    if any(each.convincing or (each.has_deep_line and not is_far) for each in named):
        return None
    return f", and no fault lines bear out its guess, {verdict}"


def _features(recording: Recording, model: FaultModel) -> np.ndarray:
    rate_hz = recording.rate_hz if model.extractor.any_rate else model.rate_hz
    windowing = Windowing(seconds=model.window_samples / model.rate_hz, rate_hz=rate_hz)
    windows = windowing.plan([recording], [len(recording.samples)])
    length, conditions = int(windows.lengths[0]), recording.conditions(rate_hz)
    samples = resample(recording.samples, from_hz=recording.rate_hz, to_hz=rate_hz)
    view, step = sliding_window_view(samples, length), max(1, SAMPLES_PER_TASK // length)
    blocks = (view[windows.start[first : first + step]] for first in range(0, len(windows), step))
    try:
        return np.concatenate([model.extractor.transform(block, conditions) for block in blocks])
    except BearingLabError as error:
        raise BearingLabError(f"{recording.name}: {error}") from error
