"""From the evidence in one stretch of signal to a graded finding."""

from itertools import islice

from bearinglab.diagnosis.damage import damaged_parts, guessed_damage, part_depths
from bearinglab.diagnosis.doubts import doubts_about
from bearinglab.diagnosis.hints import machine_hints
from bearinglab.domain.bearing import FAULTS
from bearinglab.domain.finding import FAULT, NO_EVIDENCE, PART_NAMES, SUSPECT, Family, Finding
from bearinglab.domain.speed import MEASURED
from bearinglab.dsp.line_search.evidence import Evidence

DOUBTS_SHOWN = 2


def grade(evidence: Evidence) -> Finding:
    """Condemn a part, voice a doubt or find nothing, and say why."""
    depths, balls = part_depths(evidence), None
    damage = damaged_parts(evidence) if evidence.orders else {}
    reasons = [_described(part, family) for part, family in damage.items()]
    if not evidence.orders and (guessed := guessed_damage(evidence)):
        family, (part, balls, chances) = guessed
        damage = {part: family}
        depths |= {name: family.depth * chance for name, chance in chances.items()}
        reasons = [_described(part, family), _basis_of_guess(part, balls)]

    if damage:
        status = FAULT
    elif reasons := list(islice(doubts_about(evidence), DOUBTS_SHOWN)):
        status = SUSPECT
    else:
        status, reasons = NO_EVIDENCE, [_why_none(evidence.families)]

    hints, shaft = [], evidence.chosen.shaft
    if shaft.is_seen and evidence.speed_source == MEASURED:
        # A damaged bearing modulates the envelope with the shaft too, so then only tones count.
        hints = list(machine_hints(evidence.lines, shaft.bin, [] if damage else evidence.families))
    reasons += [f"Hint of {hint.kind}: {hint.evidence}." for hint in hints]
    ranking = [part for part in damage if part in depths]
    ranking += sorted((part for part in depths if part not in damage), key=lambda p: -depths[p])
    return Finding(
        status=status,
        reason=" ".join(reasons),
        faults=list(damage),
        depths={part: round(depths[part], 3) for part in ranking},
        rpm=evidence.shaft_hz and round(60 * evidence.shaft_hz, 2),
        rpm_source=evidence.speed_source,
        families=evidence.families,
        hints=hints,
        likely_balls=balls,
        impulsiveness=round(evidence.lines.spectra.impulsiveness, 2),
    )


def _described(part: str, family: Family) -> str:
    sidebands = f" and {family.sidebands} sidebands" if family.sidebands else ""
    name = PART_NAMES.get(part, part).capitalize()
    return f"{name}: {family.harmonics} harmonics{sidebands} ({family.brief})."


def _basis_of_guess(part: str, balls: int | None) -> str:
    if part not in PART_NAMES:
        return "Give --bearing to tell the part."
    count = f", as for {balls} balls" if balls else ""
    return f"No bearing was given, so the part follows from that order{count}."


def _why_none(families: list[Family]) -> str:
    for family in families:
        if family.source in FAULTS and family.depth:
            part = PART_NAMES[family.source]
            return f"The {part}'s lines ({family.brief}) are no deeper than a sound bearing's."
    return "No lines of a damaged bearing, and no impacts."
