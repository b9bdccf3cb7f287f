"""The status of each snapshot of a series, from that snapshot and earlier ones only."""

from collections import deque
from dataclasses import dataclass, fields

import numpy as np

from bearinglab.monitoring.baseline import ALERT_MARGIN_DB, STOPPED_DB, Baseline, Rises
from bearinglab.monitoring.snapshot import BANDS, RMS, decibels

LEARNING, NORMAL, ALERT, DANGER, STOPPED = "learning", "normal", "alert", "danger", "stopped"
ALARMS = (ALERT, DANGER)

LEARNING_COUNT = 8
LOUD_WITNESSES = 3  # while learning, so many must be loud before the quiet ones count as stops
BASELINE_SHARE = 0.5  # the earlier half: a share means the same at any density of recordings
REFIT_GROWTH = 1.1  # refits at geometric steps keep the work linear

# A snapshot past a limit scores a point, and another for each step beyond. A fast line, which noise
# cannot make, scores more. So a small rise must persist, and a jump alarms at once.
WINDOW, ALARM_POINTS = 4, 3
FIRST_POINTS = np.repeat([1, 1.5, 1, 1], BANDS)
STEP_DB = np.repeat([2.5, 4.0, 4.0, 2.5], BANDS)
GRAVE_NEEDED = 2  # snapshots of the window, unless one is a jump
CALM_DB = -ALERT_MARGIN_DB / 2
CALM_COUNT, CALM_SHARE = 3, 0.25  # an alarm ends after so many calm ones, plus a share of its own


@dataclass(frozen=True)
class Judged:
    """Per snapshot: its status, and its indicators against the baseline of that moment."""

    statuses: list[str]
    rises: Rises


def judge_in_order(snapshots: np.ndarray) -> Judged:
    """Judge one bearing's snapshots, of shape (n, SNAPSHOT_SIZE), the oldest first."""
    shape = (len(snapshots), len(ALERT_MARGIN_DB))
    judged = Judged([], Rises(*(np.full(shape, np.nan, np.float32) for _ in fields(Rises))))
    while len(judged.statuses) < len(snapshots):
        sound = _learn(snapshots, judged.statuses)
        _watch(snapshots, sound, judged)
    return judged


def _learn(snapshots: np.ndarray, statuses: list[str]) -> list[int]:
    """Add statuses until enough snapshots show the machine running; return their positions."""
    loudness = decibels(snapshots[:, RMS])
    running: list[int] = []
    for position in range(len(statuses), len(snapshots)):
        if snapshots[position, RMS] > 0:
            running.append(position)
        if len(running) >= LOUD_WITNESSES:
            least = np.sort(loudness[running])[-LOUD_WITNESSES] - STOPPED_DB
            running = [each for each in running if loudness[each] > least]
        statuses.append(LEARNING if position in running else STOPPED)
        if len(running) >= LEARNING_COUNT:
            latest = loudness[running[1 - LOUD_WITNESSES :]]
            is_starting = latest.max() - np.median(loudness[running]) > STOPPED_DB
            if not is_starting:
                break
    return running


def _watch(snapshots: np.ndarray, sound: list[int], judged: Judged) -> None:
    """Add statuses to the end, or until the baseline proves to be of a machine at rest."""
    statuses, alarm = judged.statuses, _Alarm()
    while (start := len(statuses)) < len(snapshots):
        count = max(LEARNING_COUNT, int(BASELINE_SHARE * len(sound)))
        baseline = Baseline(snapshots[sound[:count]])
        batch = snapshots[start : max(int(REFIT_GROWTH * start), start + WINDOW)]
        rises = baseline.rises(batch)
        is_stopped, has_started = baseline.is_stopped(batch), baseline.has_started(batch, rises)
        for field in fields(Rises):
            values = np.where(is_stopped[:, None], np.nan, getattr(rises, field.name))
            getattr(judged.rises, field.name)[start : start + len(batch)] = values

        points = FIRST_POINTS + np.maximum(rises.excess, 0) // STEP_DB
        points = np.where(rises.excess > 0, points, 0).max(axis=1)
        is_grave = np.asarray(rises.is_grave.any(axis=1))
        is_calm = np.asarray((rises.excess < CALM_DB).all(axis=1))
        signs = zip(points.tolist(), is_grave.tolist(), is_calm.tolist(), strict=True)
        for row, sign in enumerate(signs):
            if is_stopped[row]:
                statuses.append(STOPPED)
            elif has_started[row] and alarm.status == NORMAL:
                return
            else:
                statuses.append(alarm.after(*sign))
                if alarm.status == NORMAL:
                    sound.append(start + row)


class _Alarm:
    """Turns signs into a status that is quick to rise and slow to fall."""

    def __init__(self) -> None:
        self.status = NORMAL
        self.points: deque[float] = deque(maxlen=WINDOW)
        self.grave: deque[bool] = deque(maxlen=WINDOW)
        self.troubled = self.calm = 0

    def after(self, points: float, is_grave: bool, is_calm: bool) -> str:
        """The status after one more snapshot."""
        self.points.append(points)
        self.grave.append(is_grave)
        if self.status == NORMAL and points and sum(self.points) >= ALARM_POINTS:
            self.status = ALERT
        if self.status != NORMAL:
            if is_grave and (points >= ALARM_POINTS or sum(self.grave) >= GRAVE_NEEDED):
                self.status = DANGER
            self.calm = self.calm + 1 if is_calm else 0
            self.troubled += not is_calm
            if self.calm >= CALM_COUNT + int(CALM_SHARE * self.troubled):
                self.status, self.troubled, self.calm = NORMAL, 0, 0
        return self.status
