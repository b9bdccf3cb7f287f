"""One point over time: its statuses, and since when and how fast it has been getting worse."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bearinglab.monitoring.alarms import (
    ALARMS,
    ALERT,
    CALM_DB,
    DANGER,
    LEARNING,
    NORMAL,
    STOPPED,
    WINDOW,
    judge_in_order,
)
from bearinglab.monitoring.baseline import LINES, Rises, describe, leading_indicator
from bearinglab.monitoring.snapshot import LINE_HZ

__all__ = ["ALERT", "DANGER", "LEARNING", "NORMAL", "STOPPED", "Course", "follow"]


@dataclass(frozen=True, eq=False)
class Course:
    """How one point has fared. Positions count its recordings from 0.

    The fields from `status` on are about the time since the last restart.
    """

    statuses: list[str]
    """Per recording: `learning`, `normal`, `alert`, `danger` or `stopped`."""
    level_db: np.ndarray
    """Per recording: `indicator` over its baseline; NaN while learning or stopped."""
    alert_db: np.ndarray
    danger_db: np.ndarray
    """Its limits. Another indicator may have raised the status before this one reaches them."""
    highest_db: np.ndarray
    """Per recording: the largest rise of any indicator."""
    new_lines_hz: np.ndarray
    """Per recording, a row of the envelope lines that are past their limits, with NaN between."""
    status: str
    """At the latest recording with the machine running."""
    latest: int | None
    """That recording."""
    first_alarm: int | None
    onset: int | None
    """Where the rise began that led to the present alarm; None without one."""
    indicator: str
    """What rose most, or else what is nearest to its limit."""
    line_hz: float | None
    """The usual frequency of the present alarm's envelope line, if it has one."""
    growth_db_per_day: float | None
    growth_db_per_recording: float | None
    """The slope of `level_db` since the onset."""

    @property
    def is_alarmed(self) -> bool:
        """Whether the status is `alert` or `danger`."""
        return self.status in ALARMS


def follow(
    snapshots: np.ndarray, days: np.ndarray | None = None, restarts: Iterable[int] = ()
) -> Course:
    """Judge each of a point's snapshots from the earlier ones, and sum up the point.

    Parameters
    ----------
    snapshots : shape (n, SNAPSHOT_SIZE), the oldest first; one or more
    days : shape (n,), when each was recorded, in days from any origin
    restarts : the position of the first recording after each repair

    Examples
    --------
    >>> from bearinglab.datasets.simulated_history import History
    >>> from bearinglab.monitoring.snapshot import measure
    >>> history = History(fault="outer", count=30)
    >>> course = follow(np.array([measure(each) for each in history.recordings()]))
    >>> course.statuses[0], course.statuses[12], course.status
    ('learning', 'normal', 'danger')
    """
    count = len(snapshots)
    starts = sorted({0, *(each for each in restarts if 0 < each < count)})
    lives = [judge_in_order(snapshots[start:stop]) for start, stop in pairwise([*starts, count])]
    statuses = [status for life in lives for status in life.statuses]
    rises = Rises.joined([life.rises for life in lives])
    running = [each for each in range(starts[-1], count) if statuses[each] != STOPPED]
    status = statuses[running[-1]] if running else LEARNING
    new_lines_hz = np.where(rises.excess[:, LINES] > 0, snapshots[:, LINE_HZ], np.nan)

    episode = _episode(running, statuses, rises) if status in ALARMS else []
    indicator = leading_indicator(rises, episode or running[-WINDOW:])
    level_db = rises.level[:, indicator].astype(float)
    alert_db = rises.alert[:, indicator].astype(float)
    line_hz = _usual_line_hz(new_lines_hz[episode], indicator)
    # A jump has a rate too: from the recording before it.
    rising = running[-max(len(episode), 2) :] if episode else []
    return Course(
        statuses=statuses,
        level_db=level_db,
        alert_db=alert_db,
        danger_db=np.maximum(rises.danger[:, indicator], alert_db),
        highest_db=np.fmax.reduce(rises.level, axis=1),
        new_lines_hz=new_lines_hz,
        status=status,
        latest=running[-1] if running else None,
        first_alarm=next((each for each in running if statuses[each] in ALARMS), None),
        onset=episode[0] if episode else None,
        indicator=describe(indicator, line_hz) if np.isfinite(level_db).any() else "vibration",
        line_hz=line_hz,
        growth_db_per_day=None if days is None else _slope(days[rising], level_db[rising]),
        growth_db_per_recording=_slope(np.array(rising), level_db[rising]),
    )


def _episode(running: list[int], statuses: list[str], rises: Rises) -> list[int]:
    """The recordings of the present alarm, and those before it that were already astir."""
    is_astir = (rises.excess > CALM_DB).any(axis=1)
    first = len(running) - 1
    while statuses[running[first - 1]] in ALARMS:
        first -= 1
    # One calm recording amid a rise does not end it.
    while is_astir[running[first - 2 : first]].any():
        first -= 1
    return running[first:]


def _usual_line_hz(new_lines_hz: np.ndarray, indicator: int) -> float | None:
    """In the indicator's band if that is a line, and otherwise in any."""
    if LINES.start <= indicator < LINES.stop:
        new_lines_hz = new_lines_hz[:, indicator - LINES.start]
    found = np.sort(new_lines_hz[np.isfinite(new_lines_hz)])
    return round(float(found[(len(found) - 1) // 2]), 1) if len(found) else None


def _slope(times: np.ndarray, levels: np.ndarray) -> float | None:
    is_known = np.isfinite(times) & np.isfinite(levels)
    if len(np.unique(times[is_known])) < 2:
        return None
    centred = times[is_known] - times[is_known].mean()
    return float(centred @ levels[is_known] / (centred @ centred))
