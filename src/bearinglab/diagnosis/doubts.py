"""Reasons not to call a bearing sound, where no part can be condemned."""

from collections.abc import Iterator

from bearinglab.diagnosis.damage import (
    FEWEST_HARMONICS,
    STRONG_DEPTH,
    has_irregular_impacts,
    is_deep,
)
from bearinglab.diagnosis.hints import is_geared
from bearinglab.domain.bearing import FAULTS
from bearinglab.domain.finding import PART_NAMES, Family
from bearinglab.dsp.line_search.evidence import Evidence, is_same_speed
from bearinglab.dsp.line_search.families import share_out
from bearinglab.dsp.line_search.sources import DRIVE, MAINS, OTHER, SUBHARMONIC, SYNCHRONOUS

FAINT_DEPTH, LONE_DEPTH, FAINT_HUMP = 0.13, 0.05, 0.065
SLOW_ORDER = 1.5  # slower than any race or ball is struck
MESH_ORDER = 10  # faster than this, strikes that keep time with the shaft are a gear's
INNOCENTS = {SYNCHRONOUS: "vanes or teeth", MAINS: "the mains", DRIVE: "a variable drive"}


def doubts_about(evidence: Evidence) -> Iterator[str]:
    """Sentences, the weightiest first."""
    if misfit := _speed_misfit(evidence):
        yield misfit
        return
    yield from filter(None, (_doubt(family, evidence) for family in evidence.families))
    if (hump := evidence.ball_hump) >= FAINT_HUMP:
        yield f"Smeared lines of a rolling element ({hump:.0%} deep)."
    lines = evidence.lines
    for line in sorted(evidence.leftover, key=lambda line: -lines.amplitude[line]):
        hz, depth = lines.bin[line] / lines.bins_per_hz, lines.amplitude[line]
        if depth >= STRONG_DEPTH and not _is_slow(hz, evidence):
            yield f"A strong line ({hz:.1f} Hz, {depth:.0%} deep) fits nothing."
            break
    impacts = f"Impacts stand {lines.spectra.impulsiveness:.1f} times as tall as noise would"
    if has_irregular_impacts(evidence):
        yield f"{impacts}, at no steady rate: a tumbling ball, dirt or cavitation."
    elif lines.has_impacts:
        yield f"{impacts}."


def _speed_misfit(evidence: Evidence) -> str | None:
    best, lines = evidence.explanations[0], evidence.lines
    if best is evidence.chosen or not evidence.stated_hz:
        return None
    # At a fraction of the true speed, the shaft's own lines can pass for a part's.
    own_hz = evidence.shaft_hz if evidence.chosen.shaft.has_tone else None
    if not any(
        family.source in FAULTS
        and is_deep(family)
        and not (own_hz and is_same_speed(family.frequency_hz, own_hz))
        for family in share_out(lines, best, evidence.orders).families
    ):
        return None
    return (
        f"The lines fit a damaged bearing at {60 * best.shaft.bin / lines.bins_per_hz:.0f} rpm, "
        f"not at the stated {60 * evidence.stated_hz:.0f}: check the speed and the sampling rate."
    )


def _doubt(family: Family, evidence: Evidence) -> str | None:
    is_slow = _is_slow(family.frequency_hz, evidence)
    if is_slow and any(map(is_geared, evidence.families)):
        return None  # a gearbox is full of slow shafts
    if family.source in PART_NAMES:
        return _doubt_about_part(family, evidence)
    if not is_deep(family):
        return None
    if family.source in INNOCENTS and (part := _part_hidden_by(family, evidence)):
        cause = INNOCENTS[family.source]
        return f"Strong lines ({family.brief}) fit {cause}, and would hide a damaged {part}."
    is_strong = family.depth >= STRONG_DEPTH
    if family.source == OTHER and is_slow:
        return f"Strong, slow lines ({family.brief}) fit nothing." if is_strong else None
    # With no speed stated, what passes for the shaft may be the bearing.
    is_unplaced = not evidence.stated_hz and family.harmonics > FEWEST_HARMONICS
    if family.source == OTHER or (is_unplaced and family.source != MAINS):
        return f"Strong lines ({family.brief}) {_what_to_check(evidence)}."
    is_knock = family.source in (SYNCHRONOUS, SUBHARMONIC) and (family.order or 0) < MESH_ORDER
    if is_knock and is_strong:
        return f"Knocks keep time with the shaft ({family.brief}), as a bearing's do not."
    return None


def _doubt_about_part(family: Family, evidence: Evidence) -> str | None:
    part = PART_NAMES[family.source]
    # A sound bearing's faint lines lie among deeper ones of the shaft.
    stands_alone = family is evidence.families[0] and family.harmonics >= FEWEST_HARMONICS
    if family.depth < (LONE_DEPTH if stands_alone else FAINT_DEPTH):
        return None
    if family.source == "cage":
        return f"The vibration swells with the cage ({family.brief}): it or a ball may be worn."
    if is_deep(family) and not evidence.stated_hz:
        return f"Strong lines ({family.brief}) {_what_to_check(evidence)}."
    if is_deep(family):
        return f"Strong lines ({family.brief}) fit the {part}, but other causes about as well."
    return f"Faint lines of the {part} ({family.brief})."


def _part_hidden_by(family: Family, evidence: Evidence) -> str | None:
    orders = evidence.orders
    if orders and family.order:
        for part in FAULTS:
            if is_same_speed(family.order, orders.impacts(part)):
                return PART_NAMES[part]
    return None


def _what_to_check(evidence: Evidence) -> str:
    given = {"--rpm": evidence.stated_hz, "--bearing": evidence.orders}
    if missing := [flag for flag, value in given.items() if not value]:
        return f"may come from the bearing: give {' and '.join(missing)} to tell"
    return "fit no part of the stated bearing: check the bearing and the speed"


def _is_slow(hz: float, evidence: Evidence) -> bool:
    return hz < SLOW_ORDER * (evidence.shaft_hz or 0)
