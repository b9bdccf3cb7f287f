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

# So many of the latest four must be past the limit. Noise makes no clear line, so two will do.
WINDOW, NEEDED = 4, np.repeat([3, 2, 3], BANDS)
JUMP_DB = np.repeat([5.0, 8.0, 5.0], BANDS)  # past the alert limit: no need to persist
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
    while len(running) < LEARNING_COUNT and (position := len(statuses)) < len(snapshots):
        if snapshots[position, RMS] > 0:
            running.append(position)
        if len(running) >= LOUD_WITNESSES:
            least = np.sort(loudness[running])[-LOUD_WITNESSES] - STOPPED_DB
            running = [each for each in running if loudness[each] > least]
        statuses.append(LEARNING if position in running else STOPPED)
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

        is_over = rises.excess > 0
        is_grave = is_over & (rises.level >= rises.danger)
        is_jump = (rises.excess > JUMP_DB).any(axis=1)
        is_calm = (rises.excess < CALM_DB).all(axis=1)
        needed = np.where(is_over, NEEDED, WINDOW + 1).min(axis=1)
        needed[is_jump] = 1
        signs = zip(needed.tolist(), is_grave.any(axis=1).tolist(), is_calm.tolist(), strict=True)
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
        self.over: deque[bool] = deque(maxlen=WINDOW)
        self.grave: deque[bool] = deque(maxlen=WINDOW)
        self.troubled = self.calm = 0

    def after(self, needed: int, is_grave: bool, is_calm: bool) -> str:
        """The status after one more snapshot, for which `needed` of the latest must be over."""
        self.over.append(needed <= WINDOW)
        self.grave.append(is_grave)
        if is_grave and sum(self.grave) >= needed:
            self.status = DANGER
        elif self.status == NORMAL and sum(self.over) >= needed:
            self.status = ALERT
        if self.status != NORMAL:
            self.calm = self.calm + 1 if is_calm else 0
            self.troubled += not is_calm
            if self.calm >= CALM_COUNT + int(CALM_SHARE * self.troubled):
                self.status, self.troubled, self.calm = NORMAL, 0, 0
        return self.status
