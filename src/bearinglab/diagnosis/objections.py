"""Why a model's class cannot be trusted on a signal."""

from contextlib import suppress

import numpy as np

from bearinglab.diagnosis.by_lines import stray_lines_warning, weigh_lines
from bearinglab.domain.bearing import FAULTS
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Recording
from bearinglab.dsp.band_levels import band_levels_db
from bearinglab.dsp.quality import AT_REST
from bearinglab.model.fault_model import FaultModel

MAX_EXCESS = 0.5  # of the training range, as an RMS over features
# Other loads of one CWRU bearing lie within 4 dB, and other test rigs within 10.
SAME_MACHINE_DB, NO_MACHINE_DB = 4, 12
UNLIKE = "The signal is unlike any that the model was trained on"


def objection_to(
    code: int, recording: Recording, model: FaultModel, features: np.ndarray
) -> str | None:
    if np.median(model.seen.excess(features)) > MAX_EXCESS:
        return f"{UNLIKE}; check its units and rate."
    levels_db = band_levels_db(recording.samples, rate_hz=recording.rate_hz)
    distances, verdict = model.seen.distances_db(levels_db), model.classes[code]
    if (nearest := float(distances.min())) > SAME_MACHINE_DB:
        if not model.extractor.any_rate:
            return f"{UNLIKE}, and only envelope features carry over between machines."
        if not (recording.shaft_rpm and recording.orders):
            return f"{UNLIKE}, and cannot be checked without its speed and bearing."
    if verdict in model.healthy:
        own = distances.min(where=np.equal(model.seen.codes, code), initial=np.inf)
        return _against_health(recording, nearest, own)
    return _against_fault(recording, verdict, nearest) if nearest > SAME_MACHINE_DB else None


def unguarded_notice(verdict: str, recording: Recording, model: FaultModel) -> str | None:
    """What to say of a class that may mean healthy, where the model does not know which does."""
    if model.healthy or any(part in verdict.lower() for part in (*FAULTS, "cage")):
        return None
    notice = (
        "No class of this model is known as healthy, so a missed fault is not guarded against; "
        "name that class in training (healthy=NAME, or label --healthy NAME)."
    )
    with suppress(BearingLabError):  # its speed or bearing is unknown, or it is too short
        if (strongest := weigh_lines(recording)[1][0]).convincing:
            return f"The signal shows {strongest.fault} fault lines. {notice}"
    return notice


def _against_health(recording: Recording, nearest_db: float, healthy_db: float) -> str | None:
    """A missed fault costs the most, and a model calls healthy whatever shows nothing it knows."""
    if AT_REST in recording.flags or nearest_db > NO_MACHINE_DB:
        return f"{UNLIKE}, and may not be a running machine."
    with suppress(BearingLabError):  # its speed or bearing is unknown, or it is too short
        spectrum, evidence = weigh_lines(recording)
        if evidence[0].convincing:
            return f"The model says healthy, but the signal shows {evidence[0].fault} fault lines."
        if warning := stray_lines_warning(recording, spectrum, evidence):
            return warning
    if healthy_db > max(SAME_MACHINE_DB, nearest_db + SAME_MACHINE_DB / 2):
        return "The model says healthy, but the spectrum is more like a faulty recording's."
    return None


def _against_fault(recording: Recording, verdict: str, nearest_db: float) -> str | None:
    """On another machine a fault must rest on physics, or any odd signal would get a class."""
    _, evidence = weigh_lines(recording)
    named = [each for each in evidence if each.fault in verdict.lower()] or evidence
    is_near = nearest_db <= NO_MACHINE_DB
    if any(each.convincing or (each.has_deep_line and is_near) for each in named):
        return None
    return f"{UNLIKE}, and no fault lines bear out its guess, {verdict}."
