"""Which columns `--channel` and `--tacho` mean."""

from pathlib import Path

from bearinglab.datasets.readers.source import Column, Role
from bearinglab.domain.errors import BearingLabError

ALL = "all"
"""Every vibration channel, as one recording."""
EACH = "each"
"""Every vibration channel, as a recording of its own."""

_MOST_LISTED = 16
_READABLE = (Role.VIBRATION, Role.OTHER, Role.SPEED, Role.TACHO)


def candidates(path: Path, columns: list[Column]) -> list[int]:
    """The positions of the vibration channels."""
    if found := [position for position, c in enumerate(columns) if c.role is Role.VIBRATION]:
        return found
    if any(column.role is Role.SPECTRUM for column in columns):
        raise _is_spectrum(path)
    held = "; ".join(f"{c.name} is {c.role.value}" for c in columns[:_MOST_LISTED] if c.role)
    raise BearingLabError(
        f"{path} holds no vibration: {held or 'it has no numeric array of 16 or more samples'}. "
        "Give a file with a sensor's samples."
    )


def choose(path: Path, columns: list[Column], channel: str) -> list[int]:
    """The positions for one channel, a comma list, ALL or EACH. No text means the only one."""
    if any(column.name == channel for column in columns):
        return [_choose_one(path, columns, channel)]
    if channel.lower() in (ALL, EACH):
        return candidates(path, columns)
    if "," not in channel or _matches(columns, channel):
        return [_choose_one(path, columns, channel)]
    return list(dict.fromkeys(_choose_one(path, columns, c.strip()) for c in channel.split(",")))


def choose_tacho(path: Path, columns: list[Column], tacho: str) -> int:
    """The position of the channel that the user names as the tachometer."""
    readable = [p for p, column in enumerate(columns) if column.role in _READABLE]
    matches = [p for p in _matches(columns, tacho) if p in readable]
    if len(matches) != 1:
        raise BearingLabError(
            f"{path} has {len(matches) or 'no'} channels that match {tacho!r}. Its channels are "
            f"({_listed(columns, readable)}). Choose one by name or position with --tacho."
        )
    return matches[0]


def _choose_one(path: Path, columns: list[Column], wanted: str) -> int:
    matches = _matches(columns, wanted) if wanted else candidates(path, columns)
    role = columns[matches[0]].role if len(matches) == 1 else None
    if role in _READABLE:
        return matches[0]
    offered = candidates(path, columns)
    if role:
        problem = f"Channel {wanted!r} of {path} is {role.value}. Its channels are"
    elif not wanted:
        problem = f"{path} has {len(offered)} channels"
    elif matches:
        problem, offered = f"{path} has {len(matches)} channels that match {wanted!r}", matches
    else:
        problem = f"{path} has no channel {wanted!r}. Its channels are"
    raise BearingLabError(
        f"{problem} ({_listed(columns, offered)}). Choose one by name or position with --channel "
        "(or the manifest's channel column)."
    )


def _is_spectrum(path: Path) -> BearingLabError:
    return BearingLabError(
        f"{path} holds a spectrum, not a waveform. Export the time signal instead."
    )


def _listed(columns: list[Column], positions: list[int]) -> str:
    listed = ", ".join(f"{p}: {columns[p].name}" for p in positions[:_MOST_LISTED])
    n_more = len(positions) - _MOST_LISTED
    return f"{listed} and {n_more} more" if n_more > 0 else listed


def _matches(columns: list[Column], wanted: str) -> list[int]:
    # A short number past the last column is a wrong position, not the 5 in X105_DE_time.
    if wanted.isdecimal() and (int(wanted) < len(columns) or len(wanted) < 3):
        return [int(wanted)] if int(wanted) < len(columns) else []
    folded, names = _fold(wanted), [_fold(column.name) for column in columns]
    partly = [p for p, name in enumerate(names) if folded in name]
    return (
        [p for p, column in enumerate(columns) if column.name == wanted]
        or [p for p, name in enumerate(names) if name == folded]
        or [p for p in partly if columns[p].role is Role.VIBRATION]
        or partly
    )


def _fold(name: str) -> str:
    return " ".join(name.lower().split())
