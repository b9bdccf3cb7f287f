"""What is usual for a point, and how far a snapshot lies above it."""

from dataclasses import dataclass, fields

import numpy as np

from bearinglab.monitoring.snapshot import (
    BAND_EDGES_HZ,
    BANDS,
    FLOOR,
    IMPACTS,
    KURTOSIS,
    LINE_DEPTH,
    LINE_HEIGHT,
    LINE_HZ,
    LOAD,
    RMS,
    RPM,
    SECONDS,
    SHORTEST_TRAIN_S,
    SPECTRUM_RANGE,
    TALLEST_TONE,
    TONE_HZ,
    decibels,
)

# An indicator is one kind of evidence in one band: column `kind * BANDS + band`.
KINDS = ("vibration", "envelope line", "slow envelope line", "impacts")
VIBRATION, LINES, PEAKS = slice(0, BANDS), slice(BANDS, 3 * BANDS), slice(3 * BANDS, 4 * BANDS)

# Margins are in dB over the top of the usual range, not in standard deviations: recordings that
# are minutes apart vary far less than a sound machine does. docs/alarms.md gives their origin.
TOP_QUANTILE = 0.95
ALERT_MARGIN_DB = np.repeat([8.0, 4.0, 8.0, 4.0], BANDS)
DANGER_MARGIN_DB = np.repeat([11.0, 18.0, 20.0, 14.0], BANDS)
FEW_RECORDINGS_DB = 4.0  # divided by their number: a few understate the range
CLEAR_LINE_DB = 15.5  # over the noise beside it; the tallest peak of noise is about 12
MACHINE_LINE_DB, SAME_LINE_DB = 4.0, 7.0  # more margin beside a sound machine's line, and on it
SAME_LINE = 0.025  # as a share of the frequency

# What a change of speed or load may add to the limits.
UNSTATED_CHANGE_DB, STATED_CHANGE_DB = 4.0, 4.0
UNSTATED_SPEED_DB = 12.0  # more, at most, where the tones have moved up as well
ROUGHER_DB = 2.0  # speed and load leave the envelope's peaks in proportion, to within this
SPEED_EXPONENT = 2.0  # acceleration grows with up to the square of the speed
SAME_SPEED_DB = 1.0  # 6% of the speed
FAMILIAR_SHARE = 0.1  # of the baseline's recordings

STOPPED_DB, STOPPED_IF_PLAIN_DB = 15.0, 6.0  # below the usual RMS
NEW_TONE_DB = 10.0
STEADY_KURTOSIS = 6.0  # twice that of noise; a knock has far more
PLAIN_RANGE_DB = 7.5  # white noise has about 5.5, the running machines measured 11 or more


@dataclass(frozen=True)
class Rises:
    """Indicators and their limits, in dB over the baseline: (n_snapshots, n_indicators) each."""

    level: np.ndarray
    alert: np.ndarray
    danger: np.ndarray
    excess: np.ndarray
    """How far the evidence is past the alert limit; -inf where there is none."""

    @property
    def is_grave(self) -> np.ndarray:
        """Past the danger limit. Once an alarm stands, loudness needs no further evidence."""
        counts = self.excess > 0
        counts[:, VIBRATION] = True
        return np.asarray(counts & (self.level >= self.danger))

    @classmethod
    def joined(cls, parts: list[Rises]) -> Rises:
        """One after another."""
        return cls(*(np.vstack([getattr(part, f.name) for part in parts]) for f in fields(cls)))


class Baseline:
    """The usual range of some snapshots of a sound, running machine.

    Parameters
    ----------
    snapshots : shape (n, SNAPSHOT_SIZE), one or more
    """

    def __init__(self, snapshots: np.ndarray) -> None:
        self.count = len(snapshots)
        self.middle, self.top = _quantiles(snapshots, 0.5, TOP_QUANTILE)
        self.middle_level, self.top_level = _quantiles(_levels(snapshots), 0.5, TOP_QUANTILE)
        self.top_character = _quantiles(_character(snapshots), TOP_QUANTILE)[0]
        self.slowest_rpm = _quantiles(snapshots[:, [RPM]], 1 - TOP_QUANTILE)[0, 0]
        loads, counts = np.unique(snapshots[:, LOAD], return_counts=True)
        self.loads = loads[(counts >= FAMILIAR_SHARE * self.count)]
        self.has_loads = bool(np.isfinite(snapshots[:, LOAD]).any())

    def rises(self, snapshots: np.ndarray) -> Rises:
        """Compare snapshots, of shape (n, SNAPSHOT_SIZE), with the baseline."""
        level = _levels(snapshots) - self.middle_level
        faster, stated, unstated = self._allowances(snapshots)
        margin = np.tile(ALERT_MARGIN_DB + FEW_RECORDINGS_DB / self.count, (len(snapshots), 1))
        margin += np.maximum(stated, np.minimum(unstated, UNSTATED_CHANGE_DB))
        margin[:, VIBRATION] += np.maximum(faster, unstated - UNSTATED_CHANGE_DB)
        margin[:, LINES] += self._machine_line_margin(snapshots)
        # Damage adds something: lines and peaks that stand out because the noise fell do not count.
        quieter = np.fmax(-level[:, VIBRATION], 0)
        margin[:, VIBRATION.stop :] += np.tile(
            np.minimum(quieter, UNSTATED_CHANGE_DB), len(KINDS) - 1
        )
        excess = _character(snapshots) - self.top_character - margin
        alert = level - excess
        danger = self.top_level - self.middle_level + DANGER_MARGIN_DB + faster + stated
        excess[:, LINES][snapshots[:, LINE_HEIGHT] < CLEAR_LINE_DB] = -np.inf
        excess[snapshots[:, SECONDS] < SHORTEST_TRAIN_S, PEAKS] = -np.inf
        excess[np.isnan(excess)] = -np.inf
        return Rises(level, alert, danger, excess)

    def is_stopped(self, snapshots: np.ndarray) -> np.ndarray:
        """Per snapshot: is it far quieter than its speed explains, or just a sensor's noise?"""
        slower = np.fmax(SPEED_EXPONENT * decibels(self.middle[RPM] / snapshots[:, RPM]), 0)
        drop = decibels(self.middle[RMS]) - decibels(snapshots[:, RMS])
        fell_plain = _is_plain(snapshots) & ~_is_plain(self.middle) & (drop > STOPPED_IF_PLAIN_DB)
        return np.asarray((drop - slower > STOPPED_DB) | fell_plain)

    def has_started(self, snapshots: np.ndarray, rises: Rises) -> np.ndarray:
        """Per snapshot: was the baseline only a sensor's noise, and is this a sound machine?"""
        is_loud = decibels(snapshots[:, RMS]) - decibels(self.top[RMS]) > STOPPED_DB
        is_smooth = (rises.excess[:, VIBRATION.stop :] < 0).all(axis=1)
        is_smooth &= snapshots[:, KURTOSIS] < STEADY_KURTOSIS
        has_tone = snapshots[:, TALLEST_TONE] - self.top[TALLEST_TONE] > NEW_TONE_DB
        is_machine = (has_tone | ~_is_plain(snapshots)) & is_loud & is_smooth
        return np.asarray(_is_plain(self.middle) & is_machine)

    def _allowances(self, snapshots: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Columns of dB: for more speed, for a stated change, and for one that the bands show."""
        faster = np.fmax(SPEED_EXPONENT * decibels(snapshots[:, RPM] / self.top[RPM]), 0)
        slower = SPEED_EXPONENT * decibels(self.slowest_rpm / snapshots[:, RPM])
        loads = snapshots[:, LOAD]
        is_new_load = self.has_loads & np.isfinite(loads) & ~np.isin(loads, self.loads)
        stated = STATED_CHANGE_DB * (is_new_load | (np.fmax(faster, slower) > SAME_SPEED_DB))
        # Speed and load lift all bands, but for one in which the sensor's own noise prevails.
        shared = np.sort(snapshots[:, FLOOR] - self.top[FLOOR], axis=1)[:, 1]
        by_tone = SPEED_EXPONENT * decibels(snapshots[:, TONE_HZ] / self.top[TONE_HZ])
        by_tone[snapshots[:, SECONDS] < SHORTEST_TRAIN_S] = 0
        most = UNSTATED_CHANGE_DB + np.minimum(np.fmax(by_tone, 0), UNSTATED_SPEED_DB)
        unstated = np.minimum(np.fmax(shared, 0), most)
        unstated[(snapshots[:, IMPACTS] - self.top[IMPACTS] > ROUGHER_DB).any(axis=1)] = 0
        return faster[:, None], stated[:, None], unstated[:, None]

    def _machine_line_margin(self, snapshots: np.ndarray) -> np.ndarray:
        """Where the sound machine has a clear line, its depth follows the load."""
        has_line = self.middle[LINE_HEIGHT] > CLEAR_LINE_DB
        is_same = np.abs(snapshots[:, LINE_HZ] / self.middle[LINE_HZ] - 1) < SAME_LINE
        return np.asarray(has_line * np.where(is_same, SAME_LINE_DB, MACHINE_LINE_DB))


def leading_indicator(rises: Rises, rows: list[int]) -> int:
    """The indicator that best shows the state of those rows.

    That is the one most often past the danger limit, or else the alert limit. If none is past a
    limit, it is the band whose vibration is nearest to its own.
    """
    excess = rises.excess[rows]
    is_over = excess > 0
    for is_past in (rises.is_grave[rows] & is_over.any(), is_over):
        if is_past.any():
            counts = is_past.sum(axis=0)
            amounts = np.where(is_past, rises.level[rows], 0).sum(axis=0)
            return int(np.lexsort([amounts, counts])[-1])
    return int(np.argmax(np.fmax.reduce(excess[:, VIBRATION], axis=0, initial=-np.inf)))


def describe(indicator: int, line_hz: float | None = None) -> str:
    """An indicator in words.

    Examples
    --------
    >>> describe(5), describe(BANDS + 5, 236.0)
    ('vibration in 2560–5120 Hz', 'envelope line at 236 Hz in 2560–5120 Hz')
    """
    kind, band = divmod(indicator, BANDS)
    place = f" at {line_hz:.4g} Hz" if line_hz and LINES.start <= indicator < LINES.stop else ""
    return f"{KINDS[kind]}{place} in {BAND_EDGES_HZ[band]}–{BAND_EDGES_HZ[band + 1]} Hz"


def _character(snapshots: np.ndarray) -> np.ndarray:
    """What raises an alarm. Lines and peaks count against their band, so that gain cancels."""
    return np.hstack([snapshots[:, FLOOR], snapshots[:, LINE_DEPTH], snapshots[:, IMPACTS]])


def _levels(snapshots: np.ndarray) -> np.ndarray:
    """What says how bad it is. These are absolute, because ratios fall as damage spreads."""
    floor = snapshots[:, FLOOR]
    lines = np.tile(floor, 2) + snapshots[:, LINE_DEPTH]
    return np.hstack([floor, lines, floor + snapshots[:, IMPACTS]])


def _is_plain(snapshots: np.ndarray) -> np.ndarray:
    return np.asarray(snapshots[..., SPECTRUM_RANGE] < PLAIN_RANGE_DB)


def _quantiles(values: np.ndarray, *shares: float) -> np.ndarray:
    """Per column, leaving out NaN. `np.nanquantile` is slow, and warns of empty columns."""
    last = np.maximum(np.isfinite(values).sum(axis=0) - 1, 0)
    rows = np.rint(np.outer(shares, last)).astype(int)
    return np.take_along_axis(np.sort(values, axis=0), rows, axis=0)
