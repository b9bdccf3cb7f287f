"""Which columns are vibration, and which tell the time, the speed or a frequency.

Values decide before names do: CWRU's `X105_DE_time` is vibration, and many files name nothing.
"""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from bearinglab.datasets.readers.rates import is_usual_rate
from bearinglab.datasets.readers.source import Column, Role
from bearinglab.datasets.readers.stated import NOT_THE_SHAFTS, stated_rate, unit_in_heading

UNIX_SECONDS = (1e9, 3e9)
"""The years 2001 to 2065."""

_TIME_WORD = re.compile(r"time|zeit|temps|tiempo|^t\b|^(milli|micro|nano)?sec|^(milli|micro)s\b")
_UNNAMED = re.compile(r"|x( (axis|values?))?|.*\[\d+\]|(col|column|var|unnamed:?)?[ _]?\d+", re.I)
_TIME_ONLY = re.compile(
    r"(elapsed |relative )?(time ?(stamps?)?|zeit|date ?(time)?|hours?|minutes?|seconds)"
    r"( in)?( ([mnuµμ]?s|sec|seconds))?"
)
_INDEX_WORD = re.compile(
    r"\b(index|idx|samples?|row|count|counter|id|no|nr|number|n|i"
    r"|angle|deg|degrees|rad|phase|position|distance|revs?|revolutions?|turns?|cycles?)\b"
)
_OTHER_ONLY = re.compile(
    r"((shaft|motor|rotation\w*|bearing) )?"
    r"(speed|label|class|target|load|torque|temp|temperature|rate)"
    r"( (\d|rpm|hz|nm?|kn|hp|c|lbs|signal))*"
)
_OTHER_WORD = re.compile(r"\b(temp|temperature|torque|current|force|humidity)\d*\b")
_FREQUENCY_WORD = re.compile(r"\b(freq\w*|fr[eé][cq]uenc\w+|k?hz|hertz|cpm|orders?)\b|^f$")
_SPECTRUM_WORD = re.compile(r"spe[ck]trum|\b(fft|psd)\b")
_SPEED_WORD = re.compile(r"(?<!\d)(?<!\d )\brpm\b|\b(speed|drehzahl)\b.*\b(hz|[1ur] min|rad s)\b")
"""Not `DE 1797 rpm`, which is vibration at that speed."""
_TACHO_WORD = re.compile(r"\b(tacho?|tachometer|key ?phasor|once per rev|pulses?|encoder|ttl)\d*\b")
_SENSOR_WORD = re.compile(r"\bacc|vib")
_VIBRATION_WORD = re.compile(r"\bacc|vib|\b(de|fe|ba|g)\b")
_SECONDS_PER_UNIT = {
    r"\bms(ec)?\b|milli": 1e-3,
    r"\b[uµμ]s(ec)?\b|micro": 1e-6,
    r"\bns(ec)?\b|nano": 1e-9,
    r"\bs(ecs?|econds?)?\b": 1.0,
    r"\bmin(utes?)?\b": 60.0,
}


@dataclass(frozen=True)
class TimeAxis:
    """Columns whose weighted sum is the time."""

    positions: tuple[int, ...]
    weights: tuple[float, ...]
    in_seconds: bool


def assign_roles(columns: list[Column]) -> list[TimeAxis]:
    """Gives each column a role and a name of its own, and returns the time axes among them."""
    for column in columns:
        column.unit = column.unit or unit_in_heading(column.name)
    clock = _split_clock(columns)
    axes = [clock] if clock else []
    for position, column in enumerate(columns):
        if clock and position in clock.positions:
            column.role = Role.TIME
            continue
        column.role = column.role or _role(column)
        if column.role is Role.TIME:
            seconds = _seconds_per_unit(column)
            axes.append(TimeAxis((position,), (seconds or 1.0,), seconds is not None))
    channels = [column for column in columns if column.role is Role.VIBRATION]
    pulsed = [column for column in channels if len(channels) > 1 and _is_pulse_train(column)]
    if len(pulsed) < len(channels):
        for column in pulsed:
            column.role = Role.TACHO
    if not channels:
        # With nothing better, a lone constant is a stuck sensor, unless its name says otherwise.
        others = [column for column in columns if column.role is Role.OTHER]
        if len(others) == 1 and not _OTHER_ONLY.fullmatch(_words(others[0].name)):
            others[0].role = Role.VIBRATION
    _share_rate(columns)
    _name_uniquely(columns)
    return axes


@lru_cache(maxsize=4096)
def _words(text: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text)
    return re.sub(r"[\W_]+", " ", spaced).strip().lower()


def _role(column: Column) -> Role:
    words, head = _words(column.name), _finite(column.head)
    named_time = bool(_TIME_WORD.search(words))
    # A bare T may also be a tangential sensor, but that would fall as well as rise.
    if _TIME_ONLY.fullmatch(words) or (words in ("t", "t s") and (np.diff(head) >= 0).all()):
        return Role.TIME
    with_unit = _words(f"{column.name} {column.unit}")
    if role := _role_by_name(words, with_unit):
        return role
    # A spectrum's lines may be spaced evenly or in octaves.
    if not named_time and is_frequency(with_unit) and _counts_up(head, evenly=False):
        return Role.FREQUENCY
    if _counts_up(head, evenly=not named_time):
        return Role.TIME if named_time or _is_clock(column, head) else Role.INDEX
    # A whole number that hardly changes is a setting or a label. Zeros may be a dead sensor.
    if np.count_nonzero(np.diff(head)) <= head.size // 200 and head.any() and _is_whole(head):
        return Role.VIBRATION if _VIBRATION_WORD.search(words) else Role.OTHER
    return Role.VIBRATION


def is_frequency(label: str) -> bool:
    """Whether the name or unit of an x axis makes the values a spectrum."""
    return bool(_FREQUENCY_WORD.search(_words(label)))


def names_a_speed(name: str) -> bool:
    """Whether a heading is that of the shaft speed."""
    return _role_by_name(_words(name), _words(name)) is Role.SPEED


def _role_by_name(words: str, with_unit: str) -> Role | None:
    if _SPECTRUM_WORD.search(words):
        return Role.SPECTRUM
    if _SENSOR_WORD.search(words):
        return None
    if _SPEED_WORD.search(with_unit):
        return Role.OTHER if NOT_THE_SHAFTS.search(words) else Role.SPEED
    if _TACHO_WORD.search(words):
        return Role.TACHO
    return Role.OTHER if _OTHER_ONLY.fullmatch(words) or _OTHER_WORD.search(words) else None


def _is_clock(column: Column, head: np.ndarray) -> bool:
    """Whether a rising column that is not named as time tells it all the same."""
    if _INDEX_WORD.search(_words(f"{column.name} {column.unit}")):
        return False
    if _seconds_per_unit(column):
        return True
    if _is_whole(head):
        return False
    # A name that we do not know may be time in another language, or anything else that rises.
    span = head[-1] - head[0]
    return bool(_UNNAMED.fullmatch(column.name)) or (
        span > 0 and is_usual_rate((head.size - 1) / span)
    )


def _is_pulse_train(column: Column) -> bool:
    """A logic signal rests at one of two levels, of which the lower is about zero."""
    head = column.head
    if not head.size or not abs(head.min()) < 0.1 * head.max():
        return False
    share = head / head.max()
    n_high, n_low = np.count_nonzero(share > 0.9), np.count_nonzero(share < 0.1)
    n_between = head.size - n_high - n_low
    is_named = _VIBRATION_WORD.search(_words(column.name))
    return bool(n_high >= 3 and n_between <= min(n_high / 2, head.size / 50) and not is_named)


def _finite(values: np.ndarray) -> np.ndarray:
    return values[np.isfinite(values)].astype(np.float64)


def _is_whole(values: np.ndarray) -> bool:
    return bool((values == np.rint(values)).all())


def _counts_up(values: np.ndarray, *, evenly: bool = True) -> bool:
    """True for clocks and counters, even those that are rounded, skip or wrap around."""
    steps = np.diff(values)
    rises = steps[steps > 0]
    if rises.size < max(2, min(8, steps.size)) or 5 * np.count_nonzero(steps < 0) > rises.size:
        return False
    if not evenly or steps.size < 30:
        return True
    # The flank of a slow sine also rises, but at a changing pace.
    thirds = steps[: steps.size // 3 * 3].reshape(3, -1)
    paces = thirds.clip(0, 3 * np.sort(rises)[rises.size // 2]).sum(axis=1)
    return bool(paces.min() > 0.6 * paces.max())


def seconds_in(text: str) -> float | None:
    """The length of the unit of time that the text names."""
    words = _words(text)
    return next((s for pattern, s in _SECONDS_PER_UNIT.items() if re.search(pattern, words)), None)


def _seconds_per_unit(column: Column) -> float | None:
    if seconds := seconds_in(f"{column.name} {column.unit}"):
        return seconds
    # Unix times and a spreadsheet's day numbers show their unit by their size.
    head = _finite(column.head)
    if head.size < 2:
        return None
    if 30_000 < head[0] < 70_000 and 0 < (head[-1] - head[0]) / head.size < 2e-7:
        return 86_400.0
    earliest, latest = UNIX_SECONDS
    return next((u for u in (1.0, 1e-3, 1e-6, 1e-9) if earliest < head[0] * u < latest), None)


def _split_clock(columns: list[Column]) -> TimeAxis | None:
    """Hours, minutes, seconds and perhaps their fraction, each in a column, as FEMTO has them."""

    def is_dial(column: Column, limit: int) -> bool:
        head = column.head
        return bool(
            column.role is None
            and ((head >= 0) & (head < limit)).all()
            and _is_whole(head)
            and np.count_nonzero(np.diff(head)) <= max(1, head.size // 50)
        )

    for start in range(len(columns) - 3):
        hour, minute, second, fraction = columns[start : start + 4]
        if not (is_dial(hour, 24) and is_dial(minute, 60)):
            continue
        ticks, seconds = _finite(fraction.head), _finite(second.head)
        if is_dial(second, 61) and _counts_up(ticks) and _is_whole(ticks) and ticks.max() <= 1e6:
            unit = _seconds_per_unit(fraction) if fraction.name else None
            if unit is None or unit == 1:
                unit = 1e-6 if ticks.max() > 1000 and np.median(np.diff(ticks)) > 1 else None
            if unit:
                return TimeAxis(tuple(range(start, start + 4)), (3600, 60, 1, unit), True)
        if _counts_up(seconds) and not _is_whole(seconds) and seconds.max() < 61:
            return TimeAxis(tuple(range(start, start + 3)), (3600, 60, 1), True)
    return None


def _share_rate(columns: list[Column]) -> None:
    """A steady column such as `fs` describes the others."""
    heads = {c.name: _finite(c.head) for c in columns if c.role is Role.OTHER}
    steady = {
        name: float(np.median(head))
        for name, head in heads.items()
        if head.size and np.ptp(head) < 0.05 * head.min()
    }
    rate = stated_rate(steady)
    for column in columns:
        column.rate = column.rate or rate


def _name_uniquely(columns: list[Column]) -> None:
    """Every name that is listed must select its own column when it is typed back."""
    counts = Counter(column.name for column in columns)
    for position, column in enumerate(columns):
        if not column.name:
            column.name = f"column {position}"
        elif counts[column.name] > 1 or column.name.isdecimal():
            column.name = f"{column.name} (column {position})"
