"""Which parts the evidence condemns, and how much points to each of the others."""

from bearinglab.diagnosis.unknown_bearing import ORDERS, Guess, guess_part
from bearinglab.domain.bearing import FAULTS
from bearinglab.domain.finding import PART_NAMES, Family
from bearinglab.domain.speed import MEASURED
from bearinglab.dsp.line_search.evidence import CLEAR_LEAD, Evidence
from bearinglab.dsp.line_search.sources import OTHER

# Sound bearings show their lines too, given a long enough recording, so depth decides and not
# significance. docs/scoreboard.md says on which rigs the depths were chosen.
DAMAGE_DEPTH, STRONG_DEPTH = 0.18, 0.28
FEWEST_HARMONICS = 3  # one or two lines can come from anything
# Each defect's impacts raise the mean envelope, and so make another's lines shallower.
SECOND_DEPTH, SECOND_SHARE = 0.1, 0.3
PAIR_DEPTH, RICH_HARMONICS = 0.12, 6  # for two parts of which neither is deep by itself
SYNCHRONOUS_REACH = 0.001
SHARP_DECAY = 0.55  # impacts keep this share of their depth to the fourth harmonic; a swell fades
IRREGULAR_IMPACTS = 1.75  # times as tall as the peaks of noise


def is_deep(family: Family) -> bool:
    return family.depth >= DAMAGE_DEPTH and family.harmonics >= FEWEST_HARMONICS


def damaged_parts(evidence: Evidence) -> dict[str, Family]:
    """The damaged parts of a known bearing, the deepest first, each with its lines."""
    if not _has_sure_speed(evidence):
        return {}
    parts = [
        family
        for family in evidence.families
        if (family.source in FAULTS and family.is_centred)
        # A damaged ball, too, swells the vibration once per turn of the cage.
        or (family.source == "cage" and _is_sharp(family))
    ]
    # That swell takes depth from a ball's own lines, and bears them out.
    has_swell = any(family.source == "cage" and is_deep(family) for family in evidence.families)
    deep = [
        family
        for family in parts
        if is_deep(family)
        or (family.source == "ball" and has_swell and _is_second_fault(family, SECOND_DEPTH))
    ]
    rich = [family for family in parts if family.harmonics >= RICH_HARMONICS]
    if len(rich) > 1 and rich[1].depth >= PAIR_DEPTH:
        deep = deep or rich
    sure = [family for family in deep if evidence.lead_of(family) > CLEAR_LEAD]
    if not sure:
        return {}
    least_depth = max(SECOND_DEPTH, SECOND_SHARE * sure[0].depth)
    return {
        family.source: family
        for family in parts
        if family in sure or _is_second_fault(family, least_depth)
    }


def guessed_damage(evidence: Evidence) -> tuple[Family, Guess] | None:
    """Where no bearing is given: the deepest family that keeps no time with the measured shaft."""
    shaft_hz = evidence.shaft_hz
    if not (shaft_hz and evidence.speed_source == MEASURED and _has_sure_speed(evidence)):
        return None
    for family in evidence.families:
        is_in_range = ORDERS[0] < family.frequency_hz / shaft_hz < ORDERS[1]
        is_candidate = family.source == OTHER and is_in_range and is_deep(family)
        if is_candidate and family.is_centred:
            return family, guess_part(family, shaft_hz)
    return None


def part_depths(evidence: Evidence) -> dict[str, float]:
    """Per part, the depth of whatever points to it."""
    depths = {part: evidence.depth_of(part) for part in PART_NAMES}
    if any(family.source == "cage" and not _is_sharp(family) for family in evidence.families):
        depths["ball"] = max(depths["ball"], depths["cage"])
    bursts = DAMAGE_DEPTH * has_irregular_impacts(evidence)
    depths["ball"] = max(depths["ball"], evidence.ball_hump, bursts)
    return depths


def has_irregular_impacts(evidence: Evidence) -> bool:
    """True for impacts that no family of lines accounts for, as a tumbling ball's."""
    is_impulsive = evidence.lines.spectra.impulsiveness > IRREGULAR_IMPACTS
    return is_impulsive and all(family.depth < STRONG_DEPTH for family in evidence.families)


def _is_second_fault(family: Family, least_depth: float) -> bool:
    order = family.order or 0.5
    is_synchronous = abs(order - round(order)) < SYNCHRONOUS_REACH * order
    return (
        family.depth >= least_depth and family.harmonics > FEWEST_HARMONICS and not is_synchronous
    )


def _has_sure_speed(evidence: Evidence) -> bool:
    """With no speed stated, any comb in the envelope could pass for the shaft's."""
    return bool(evidence.stated_hz or evidence.chosen.shaft.has_tone)


def _is_sharp(family: Family) -> bool:
    depths = family.harmonic_depths
    return min(depths[2:4]) > SHARP_DECAY * max(depths[:2])
