"""One recording against known-good ones, by the limits that a trend uses."""

from dataclasses import dataclass

import numpy as np

from bearinglab.domain.errors import BearingLabError
from bearinglab.monitoring.alarms import ALERT, DANGER, NORMAL, STOPPED
from bearinglab.monitoring.baseline import (
    STOPPED_DB,
    Baseline,
    describe,
    leading_indicator,
)
from bearinglab.monitoring.snapshot import BANDS, LINE_HZ, RMS, decibels

RUNNING_QUANTILE = 0.75  # of the known-good recordings' loudness; some may be of a stop


@dataclass(frozen=True)
class Comparison:
    """A status, and the indicator behind it in dB over the known-good recordings."""

    status: str
    """`normal`, `alert`, `danger` or `stopped`."""
    level_db: float
    alert_db: float
    danger_db: float
    indicator: str


def judge(snapshot: np.ndarray, known_good: np.ndarray) -> Comparison:
    """Judge one snapshot. Nothing can persist in one, so any rise past a limit counts.

    Parameters
    ----------
    snapshot : shape (SNAPSHOT_SIZE,)
    known_good : shape (n, SNAPSHOT_SIZE), of the same point; one or more

    Examples
    --------
    >>> from bearinglab.datasets.simulated_history import History
    >>> from bearinglab.monitoring.snapshot import measure
    >>> history = History(fault="outer", count=12)
    >>> snapshots = np.array([measure(each) for each in history.recordings()])
    >>> judge(snapshots[5], snapshots[:5]).status, judge(snapshots[-1], snapshots[:5]).status
    ('normal', 'danger')
    """
    if not known_good[:, RMS].any():
        raise BearingLabError(
            "The known-good recordings hold no vibration. Give some of the running machine."
        )
    known_good = known_good[known_good[:, RMS] > 0]
    loudness = decibels(known_good[:, RMS])
    baseline = Baseline(known_good[loudness > np.quantile(loudness, RUNNING_QUANTILE) - STOPPED_DB])
    rises = baseline.rises(snapshot[None])
    if snapshot[RMS] and not np.isfinite(rises.level).any():
        raise BearingLabError(
            "The recording shares no band with the known-good ones. Record both at one rate."
        )
    indicator = leading_indicator(rises, [0])
    level, alert, danger = (
        float(each[0, indicator]) for each in (rises.level, rises.alert, rises.danger)
    )
    if baseline.is_stopped(snapshot[None])[0]:
        status = STOPPED
    elif (rises.excess > 0).any():
        status = DANGER if rises.is_grave.any() else ALERT
    else:
        status = NORMAL
    line_hz = float(snapshot[LINE_HZ][(indicator - BANDS) % (2 * BANDS)])
    return Comparison(status, level, alert, max(alert, danger), describe(indicator, line_hz))
