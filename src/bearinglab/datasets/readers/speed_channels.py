"""The shaft speed from a channel of rpm values, or from a tachometer's pulses or sine."""

import re
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bearinglab.datasets.readers.signals import Signal
from bearinglab.datasets.readers.source import Column, Role
from bearinglab.domain.recording import Recording
from bearinglab.domain.speed import TACHO, SpeedProfile

POINTS_PER_SECOND = 50
"""A channel of rpm values is averaged down to this; no shaft changes its speed faster."""
STEADY = 0.01
"""An rpm channel whose range is a smaller share of its median states one speed."""
FEWEST_TURNS = 4
MOST_IRREGULAR = 0.2
"""A turn that differs from its neighbours by more than this share has lost or gained a pulse."""
SAME_SPEED = 0.1
"""Slip and rounding keep a header's speed within this share of the measured one."""

_RPM_PER_UNIT = {
    r"rpm|(r|rev|1|u)[ /_]+min": 1.0,
    r"rad[ /_]+s": 60 / (2 * np.pi),
    r"hz|rps|(rev|1)[ /_]+s\b": 60.0,
}


def speed_columns(columns: list[Column], channel: Column) -> list[int]:
    """The columns that may give this channel's speed. Plain rpm values go before pulses."""
    near = [p for p, column in enumerate(columns) if channel.name.startswith(_group(column))]
    speeds = [p for p in near if columns[p].role is Role.SPEED]
    return speeds or [p for p in near if columns[p].role is Role.TACHO]


def with_speed(recording: Recording, speed: Signal, pulses_per_turn: int) -> Recording:
    """The recording with what its speed channel says, or with a flag if that is unusable."""
    values, name = _without_gaps(speed.samples), speed.column.name
    if not values.size:
        return flagged(recording, f"has no usable speed in {name}")
    rate_hz, rpm_per_unit = _rate_beside(recording, speed), _rpm_per_unit(speed.column)
    found = None
    # Pulses are also recorded under the name `rpm`. No speed falls to zero and back so regularly.
    if rate_hz and (not rpm_per_unit or values.min() < 0.1 * values.max()):
        found = profile_from_pulses(values, rate_hz, pulses_per_turn)
    is_pulsed = found is not None
    if rpm_per_unit and not is_pulsed:
        profile = profile_from_rpm(rpm_per_unit * np.abs(values), rate_hz or 1.0)
        median = float(np.median(profile.rpm))
        if np.ptp(profile.rpm) < STEADY * median:
            return _changed(recording, name, replace(recording, shaft_rpm=median))
        found = profile if rate_hz and profile.rpm.any() else None
    if found is None:
        return flagged(recording, f"has no usable speed in {name}")
    measured = replace(recording, shaft_rpm=found.mean_rpm, speed_profile=found, rpm_source=TACHO)
    # A multiple of the header's speed means several pulses per turn, not a faster shaft.
    is_multiple = found.rpm.min() > (2 - SAME_SPEED) * (recording.shaft_rpm or np.inf)
    if is_multiple and is_pulsed and pulses_per_turn == 1:
        return flagged(
            recording,
            f"states {recording.shaft_rpm:g} rpm, which was used, but {name} has "
            f"{found.mean_rpm:.0f} pulses a minute: give --pulses-per-turn",
        )
    return _changed(recording, name, measured)


def flagged(recording: Recording, flag: str) -> Recording:
    return replace(recording, flags=(*recording.flags, flag))


def profile_from_rpm(rpm: np.ndarray, rate_hz: float) -> SpeedProfile:
    """From evenly spaced rpm values."""
    stride = max(1, min(int(rate_hz / POINTS_PER_SECOND), len(rpm) // 2))
    means = rpm[: len(rpm) // stride * stride].reshape(-1, stride).mean(axis=1, dtype=float)
    return SpeedProfile((np.arange(len(means)) * stride + (stride - 1) / 2) / rate_hz, means)


def profile_from_pulses(
    tacho: np.ndarray, rate_hz: float, pulses_per_turn: int
) -> SpeedProfile | None:
    """One point per turn, so that unevenly spaced marks cancel. None without regular pulses."""
    turns = _rising_edges(tacho)[::pulses_per_turn] / rate_hz
    if len(turns) <= FEWEST_TURNS:
        return None
    periods = np.diff(turns)
    usual = np.median(sliding_window_view(np.pad(periods, 2, mode="reflect"), 5), axis=1)
    regular = np.abs(periods / usual - 1) < MOST_IRREGULAR
    if regular.mean() < 1 - MOST_IRREGULAR or periods[regular].sum() < len(tacho) / rate_hz / 2:
        return None
    return SpeedProfile((turns[:-1] + periods / 2)[regular], 60 / periods[regular])


def _rising_edges(tacho: np.ndarray) -> np.ndarray:
    """In fractions of a sample. Two levels keep noise on a flank from counting twice."""
    # The extremes of a few stretches ignore a lone spike, and still see the narrowest pulse.
    stretches = np.array_split(tacho, min(FEWEST_TURNS + 1, len(tacho)))
    low, high = np.median([(part.min(), part.max()) for part in stretches], axis=0)
    armed, fired = low + 0.35 * (high - low), low + 0.65 * (high - low)
    decided = np.flatnonzero((tacho < armed) | (tacho > fired))
    is_high = tacho[decided] > fired
    after = decided[1:][is_high[1:] & ~is_high[:-1]]
    return after - (tacho[after] - fired) / (tacho[after] - tacho[after - 1])


def _without_gaps(values: np.ndarray) -> np.ndarray:
    """Loggers fill a slow column only now and then. Empty if no value is known."""
    known = np.isfinite(values)
    if known.all() or not known.any():
        return values[known]
    return np.interp(np.arange(len(values)), np.flatnonzero(known), values[known])


def _rate_beside(recording: Recording, speed: Signal) -> float | None:
    """The speed channel's sampling rate, if it is known to span the recording."""
    if len(speed.samples) == len(recording.samples):
        return recording.rate_hz
    hz = speed.rate.hz if speed.rate else None
    return hz if hz and abs(len(speed.samples) / hz / recording.seconds - 1) < 0.1 else None


def _changed(before: Recording, name: str, after: Recording) -> Recording:
    stated, measured = before.shaft_rpm, after.shaft_rpm
    if stated and measured and abs(stated / measured - 1) > SAME_SPEED:
        return flagged(after, f"states {stated:g} rpm, but {measured:.0f} from {name} was used")
    return after


def _rpm_per_unit(column: Column) -> float | None:
    """None if the column is not labelled as a speed. An `rpm` sensor in volts gives pulses."""
    if column.unit.lower() in ("v", "mv", "volt", "volts"):
        return None
    label = f"{column.name.removeprefix(_group(column))} {column.unit}".lower()
    return next((rpm for unit, rpm in _RPM_PER_UNIT.items() if re.search(unit, label)), None)


def _group(column: Column) -> str:
    """`run1.` of `run1.rpm`: the struct or group whose channels the column describes."""
    match = re.match(r"[^(\[]*[./](?=[^\W\d]\w\w)(?!min)", column.name)
    return match[0] if match else ""
