"""Why a model's class cannot be trusted on a signal."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bearinglab.diagnosis.damage import is_deep
from bearinglab.diagnosis.doubts import FAINT_HUMP
from bearinglab.domain.class_meaning import is_machine_trouble, parts_named
from bearinglab.domain.finding import FAULT, NOT_JUDGED, SOME_PART, SUSPECT, Finding
from bearinglab.domain.recording import Recording
from bearinglab.dsp.band_levels import band_levels_db
from bearinglab.dsp.line_search.listing import PLAIN_IMPACTS
from bearinglab.dsp.line_search.sources import OTHER
from bearinglab.dsp.quality import AT_REST
from bearinglab.model.fault_model import FaultModel

MAX_EXCESS = 0.5  # of the training range, as an RMS over features
SAME_MACHINE_DB = 4  # other loads of one CWRU bearing lie within this
SAME_SPEED = 0.1  # more than a nameplate's error and a motor's slip under load
CLEARLY_DEEPER = 1.5
UNLIKE = "The signal is unlike any that the model was trained on"


@dataclass(frozen=True, eq=False)
class Claim:
    """A model's first class for one channel, beside what the lines of all channels show."""

    model: FaultModel
    code: int
    channel: Recording
    features: np.ndarray
    finding: Finding | None
    """None if the recording is too short, or sampled too slowly, to show lines."""

    @property
    def name(self) -> str:
        return self.model.classes[self.code]

    @property
    def parts(self) -> list[str]:
        return parts_named(self.name)

    @property
    def is_sound(self) -> bool:
        """True if the class clears the bearing."""
        return self.name in self.model.healthy or is_machine_trouble(self.name)

    @property
    def is_damage(self) -> bool:
        """A class is neither if it names no part, and the model knows no class as healthy."""
        return not self.is_sound and bool(self.parts or self.model.healthy)

    @cached_property
    def distances_db(self) -> np.ndarray:
        levels_db = band_levels_db(self.channel.samples, rate_hz=self.channel.rate_hz)
        return self.model.seen.distances_db(levels_db)

    @property
    def nearest_db(self) -> float:
        """From the spectrum's shape to the nearest in training."""
        return float(self.distances_db.min())

    @property
    def own_class_db(self) -> float:
        """The same, among the training recordings of this class."""
        is_own = np.equal(self.model.seen.codes, self.code)
        return float(self.distances_db.min(where=is_own, initial=np.inf))


def objection_to(claim: Claim) -> str | None:
    """Why the class is withheld, or None if it stands."""
    if novelty := _novelty(claim):
        return novelty
    if claim.finding and claim.finding.status == NOT_JUDGED:
        return f"{UNLIKE}."
    if claim.is_sound:
        return _against_health(claim)
    return _contradiction(claim) or _lack_of_support(claim)


def _novelty(claim: Claim) -> str | None:
    excess = claim.model.seen.excess(claim.features, claim.model.extractor.portable_columns)
    if np.median(excess) > MAX_EXCESS:
        return f"{UNLIKE}; check its units and rate."
    if claim.nearest_db > SAME_MACHINE_DB:
        if not claim.model.extractor.any_rate:
            return f"{UNLIKE}, and only envelope features carry over between machines."
        if not claim.finding:
            return f"{UNLIKE}, and shows no lines to check the model by."
    return None


def _against_health(claim: Claim) -> str | None:
    """A missed fault costs the most, and a model calls healthy whatever shows nothing it knows."""
    finding, says = claim.finding, f"The model says {claim.name}"
    if AT_REST in claim.channel.flags:
        return f"{UNLIKE}, and may not be a running machine."
    if finding and finding.status == FAULT:
        return f"{says}, but the signal shows {' and '.join(finding.faults)} fault lines."
    if finding and finding.status == SUSPECT:
        # Faint lines are outweighed by an analyst's labels of this very machine.
        has_impacts = (finding.impulsiveness or 0) > PLAIN_IMPACTS
        is_strong = has_impacts or any(is_deep(f) for f in finding.families if f.source != "shaft")
        if is_strong or not _is_familiar(claim):
            return f"{says}, but the signal is suspect."
    if claim.nearest_db > SAME_MACHINE_DB:
        return f"{says}, but has not met this machine, and some faults show no lines."
    if claim.own_class_db > max(SAME_MACHINE_DB, claim.nearest_db + SAME_MACHINE_DB / 2):
        return f"{says}, but the spectrum is more like another class's."
    return None


def _contradiction(claim: Claim) -> str | None:
    finding, parts, says = claim.finding, set(claim.parts), f"The model says {claim.name}"
    if not (finding and parts):
        return None
    if finding.status == FAULT:
        if parts.intersection(finding.faults) or SOME_PART in finding.faults:
            return None
        return f"{says}, but the signal shows {' and '.join(finding.faults)} fault lines."
    own_depth = max(finding.depths.get(part, 0) for part in parts)
    leader = finding.ranking[0]
    if finding.depths[leader] >= max(FAINT_HUMP, CLEARLY_DEEPER * own_depth):
        return f"{says}, but the lines peak on the {leader} mark."
    strays = [each.depth for each in finding.families if each.source == OTHER and is_deep(each)]
    # Features cut at the wrong orders describe nothing.
    if claim.model.extractor.uses_speed and max(strays, default=0) > own_depth:
        return f"{says}, but the strongest lines fit no part."
    return None


def _lack_of_support(claim: Claim) -> str | None:
    """Away from its training a fault must rest on physics, or any odd signal would get a class."""
    finding = claim.finding
    if _is_familiar(claim) or (finding and finding.status == FAULT):
        return None
    unsupported = f"and no clear fault lines bear out its guess, {claim.name}."
    if not _knows_speed(claim):
        return f"The model was not trained near {_rpm(claim):.0f} rpm, {unsupported}"
    if claim.nearest_db > SAME_MACHINE_DB:
        return f"{UNLIKE}, {unsupported}"
    return f"The spectrum is unlike that class's in the model's training, {unsupported}"


def _is_familiar(claim: Claim) -> bool:
    """True if the model met this class with such a spectrum, and at about this speed."""
    # A model of format 1 does not tell its speeds, so the spectrum must be nearer.
    tells_speeds = claim.model.seen.speeds_rpm is not None
    limit_db = SAME_MACHINE_DB if tells_speeds else SAME_MACHINE_DB / 2
    return claim.own_class_db <= limit_db and _knows_speed(claim)


def _knows_speed(claim: Claim) -> bool:
    rpm, speeds = _rpm(claim), claim.model.seen.speeds_rpm
    return not (rpm and speeds) or any(abs(rpm / each - 1) <= SAME_SPEED for each in speeds)


def _rpm(claim: Claim) -> float | None:
    return (claim.finding and claim.finding.rpm) or claim.channel.shaft_rpm
