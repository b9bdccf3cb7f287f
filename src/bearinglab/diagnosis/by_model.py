"""A verdict from a trained model, withheld where the model has no business being sure."""

import numpy as np

from bearinglab.classifiers.fitting import class_probabilities
from bearinglab.diagnosis.by_lines import speed_and_orders
from bearinglab.diagnosis.objections import objection_to, unguarded_notice
from bearinglab.domain.diagnosis import UNCERTAIN, Diagnosis
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Recording
from bearinglab.features.envelope import OrderExtractor
from bearinglab.features.windowing import Windowing
from bearinglab.ingest.cutting import cut_windows
from bearinglab.model.fault_model import FaultModel


def judge_by_model(recording: Recording, model: FaultModel, threshold: float) -> Diagnosis:
    features = _features(recording, model)
    by_window = class_probabilities(model.classifier, features, len(model.classes))
    mean = by_window.mean(axis=0)
    order = np.argsort(-mean, kind="stable")
    first, probability = model.classes[order[0]], float(mean[order[0]])
    agreeing = int(np.count_nonzero(by_window.argmax(axis=1) == order[0]))
    if objection := objection_to(int(order[0]), recording, model, features):
        verdict, reason = UNCERTAIN, objection
    elif probability <= threshold:
        verdict = UNCERTAIN
        reason = f"The likeliest class, {first}, does not pass the threshold of {threshold:.0%}."
    else:
        verdict, reason = first, f"{agreeing} of {len(features)} windows say {first}."
        if notice := unguarded_notice(first, recording, model):
            reason = f"{reason} {notice}"
    return Diagnosis(
        file=recording.name,
        verdict=verdict,
        ranking=[model.classes[code] for code in order],
        reason=reason,
        probability=round(probability, 4),
        agreement=round(agreeing / len(features), 4),
        scores={model.classes[code]: round(float(mean[code]), 4) for code in order},
    )


def _features(recording: Recording, model: FaultModel) -> np.ndarray:
    if isinstance(model.extractor, OrderExtractor):
        speed_and_orders(recording)
    rate_hz = recording.rate_hz if model.extractor.any_rate else model.rate_hz
    windowing = Windowing(seconds=model.window_samples / model.rate_hz, rate_hz=rate_hz)
    windows = windowing.plan([recording], [len(recording.samples)])
    length, conditions = int(windows.lengths[0]), recording.conditions(rate_hz)
    blocks = cut_windows(recording, windows.start, length=length, rate_hz=rate_hz)
    try:
        return np.concatenate([model.features(block, conditions) for block in blocks])
    except BearingLabError as error:
        raise BearingLabError(f"{recording.name}: {error}") from error
