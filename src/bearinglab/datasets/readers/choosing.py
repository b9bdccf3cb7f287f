"""Which column `--channel` means."""

import re
from pathlib import Path

from bearinglab.datasets.readers.source import Column, Role
from bearinglab.domain.errors import BearingLabError

_MOST_LISTED = 16


def candidates(path: Path, columns: list[Column]) -> list[int]:
    if found := [position for position, c in enumerate(columns) if c.role is Role.VIBRATION]:
        return found
    held = "; ".join(f"{c.name} is {c.role.value}" for c in columns[:_MOST_LISTED] if c.role)
    raise BearingLabError(
        f"{path} holds no vibration: {held or 'it has no numeric array of 16 or more samples'}. "
        "Give a file with a sensor's samples."
    )


def choose(path: Path, columns: list[Column], channel: str | None) -> int:
    wanted = "" if channel is None else str(channel).strip()
    matches = _matches(columns, wanted) if wanted else candidates(path, columns)
    if len(matches) == 1 and columns[matches[0]].role in (Role.VIBRATION, Role.OTHER):
        return matches[0]
    offered = candidates(path, columns)
    if len(matches) == 1 and (role := columns[matches[0]].role):
        problem = f"Channel {wanted!r} of {path} is {role.value}. Its channels are"
    elif not wanted:
        problem = f"{path} has {len(offered)} channels"
    elif matches:
        problem, offered = f"{path} has {len(matches)} channels that match {wanted!r}", matches
    else:
        problem = f"{path} has no channel {wanted!r}. Its channels are"
    listed = ", ".join(f"{p}: {columns[p].name}" for p in offered[:_MOST_LISTED])
    more = f" and {len(offered) - _MOST_LISTED} more" if len(offered) > _MOST_LISTED else ""
    raise BearingLabError(
        f"{problem} ({listed}{more}). Choose one by name or position with --channel "
        "(or the manifest's channel column)."
    )


def _matches(columns: list[Column], wanted: str) -> list[int]:
    # A short number past the last column is a wrong position, not the 5 in X105_DE_time.
    if wanted.isdecimal() and (int(wanted) < len(columns) or len(wanted) < 3):
        return [int(wanted)] if int(wanted) < len(columns) else []
    folded, names = _fold(wanted), [_fold(column.name) for column in columns]
    partly = [p for p, name in enumerate(names) if folded in name]
    # Accents in a file that is not Unicode were read as replacement characters.
    unaccented = re.sub(r"[^ -~]", "\ufffd", folded)
    return (
        [p for p, column in enumerate(columns) if column.name == wanted]
        or [p for p, name in enumerate(names) if name == folded]
        or [p for p in partly if columns[p].role is Role.VIBRATION]
        or partly
        or [p for p, name in enumerate(names) if unaccented in name]
    )


def _fold(name: str) -> str:
    return " ".join(name.lower().split())
