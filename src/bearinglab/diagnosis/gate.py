"""Which diagnoses reach a level at which a script should act."""

from collections.abc import Collection, Sequence

from bearinglab.domain.diagnosis import Diagnosis
from bearinglab.domain.finding import FAULT, NOT_JUDGED, SUSPECT
from bearinglab.domain.levels import ALERT, DANGER

# Each level, and the statuses or alarms that reach it.
REACHED_BY = {
    SUSPECT: {SUSPECT, FAULT},
    FAULT: {FAULT},
    ALERT: {ALERT, DANGER},
    DANGER: {DANGER},
}


def reaching(results: Sequence[Diagnosis], levels: Collection[str]) -> list[Diagnosis]:
    """Those that are at any of `levels`, or worse.

    >>> found = [Diagnosis("pump.wav", "outer", status="fault")]
    >>> len(reaching(found, ["suspect"])), len(reaching(found, ["danger"]))
    (1, 0)
    """
    wanted = {outcome for level in levels for outcome in REACHED_BY[level]}
    return [each for each in results if each.status in wanted or each.alarm in wanted]


def unchecked(results: Sequence[Diagnosis], levels: Collection[str]) -> list[str]:
    """Why a comparison that was asked for did not take place. Silence would pass for health."""
    wants_alarms = ALERT in levels or DANGER in levels
    problems = []
    for each in results:
        if each.baseline and each.baseline.status == NOT_JUDGED:
            problems.append(f"{each.file}: {each.baseline.reason}")
        elif wants_alarms and each.levels and each.levels.zone_limits and not each.levels.zone:
            problems.append(f"{each.file} has no zone. {each.levels.note}")
    has_limits = any(each.baseline or (each.levels and each.levels.zone_limits) for each in results)
    if wants_alarms and not has_limits:
        problems.append(
            "Nothing can raise an alert or a danger. Give --baseline, --machine-class or "
            "--velocity-limits, or fail on suspect or fault."
        )
    return problems
