"""Which diagnoses of a measuring point have been overtaken by later ones."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from bearinglab.domain.diagnosis import Diagnosis
from bearinglab.domain.finding import NOT_JUDGED

ONE_ROUND = timedelta(days=1)  # a point's axes may be measured one after the other

Place = tuple[str | None, str | None, str | None]


def superseded(results: Sequence[Diagnosis]) -> list[bool]:
    """For each result, whether its point and channel were judged again a day or more later.

    Without a point's name nothing is superseded: a later recording may be of another bearing.

    Examples
    --------
    >>> days = [datetime.fromisoformat(day) for day in ("2025-01-06", "2025-01-13")]
    >>> superseded([Diagnosis("", "outer", status="fault", point="DE", time=day) for day in days])
    [True, False]
    """
    latest: dict[Place, datetime] = {}
    for each in results:
        if each.point and each.time and each.status != NOT_JUDGED:
            latest[place_of(each)] = max(each.time, latest.get(place_of(each), each.time))
    return [
        each.time is not None and latest.get(place_of(each), each.time) - each.time >= ONE_ROUND
        for each in results
    ]


def place_of(result: Diagnosis) -> Place:
    """The machine, the point and the channel."""
    return result.machine, result.point, result.channel
