"""Sorting measured recordings into series: one for each machine, point and channel."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from bearinglab.monitoring.measured import Measured
from bearinglab.monitoring.names import (
    folder_name,
    name_stem,
    recurring_names,
    running_number,
    subfolders,
)

RATE_TOLERANCE = 0.01  # a rate that comes from time stamps wavers from file to file
FEWEST_FILES_PER_NAME = 2  # on average; with fewer, names tell recordings apart, not machines
_RECORD_NUMBER = re.compile(r"^X\d+_")  # CWRU names a channel X097_DE_time


class Place(NamedTuple):
    """Where a recording was taken. Any part may be unknown."""

    machine: str | None
    point: str | None
    channel: str | None


@dataclass(frozen=True)
class Series:
    """The recordings of one sensor. Series with the same `point` are axes at one bearing."""

    machine: str | None
    point: str
    rows: list[Measured]

    @property
    def channel(self) -> str | None:
        return self.rows[-1].channel_name


def stated_place(row: Measured) -> Place:
    """What the manifest, the pattern or the file says. A file's only channel needs no name."""
    channel = row.channel and _RECORD_NUMBER.sub("", row.channel)
    return Place(row.machine, row.point or row.entry.bearing, channel)


def group(rows: Sequence[Measured], *, channels_are_axes: bool = False) -> list[Series]:
    """The series, each in no particular order.

    Parameters
    ----------
    rows : all that was measured
    channels_are_axes : a file's channels sit at one point, even if none is named
    """
    folder_of = subfolders(rows)
    stem_of = cache(name_stem)  # a file's channels share it
    places: dict[Place, list[Measured]] = defaultdict(list)
    for stated, members in _by_stated_place(rows).items():
        for machine, of_machine in _by_machine(stated, members, folder_of, stem_of).items():
            # One file for each axis: only the channel's name tells them apart.
            axes = _if_concurrent(of_machine, lambda row: row.channel_name)
            for name, of_axis in axes.items():
                places[Place(machine, stated.point, name or stated.channel)] += of_axis
    names = _point_names(list(places), channels_are_axes, folder_name(rows[0]))
    return [
        Series(place.machine, f"{names[place]} ({setup})" if setup else names[place], members)
        for place, of_place in places.items()
        for setup, members in _by_setup(of_place).items()
    ]


def grouped[K: Hashable](
    rows: Iterable[Measured], key: Callable[[Measured], K]
) -> dict[K, list[Measured]]:
    """The rows by their keys, in the order in which they came."""
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return dict(groups)


def is_same_setup(one: Measured, other: Measured) -> bool:
    """Whether their levels can be compared."""
    return one.units == other.units and abs(one.rate_hz / other.rate_hz - 1) < RATE_TOLERANCE


def _by_stated_place(rows: Sequence[Measured]) -> dict[Place, list[Measured]]:
    places: dict[Place, list[Measured]] = defaultdict(list)
    for alike in grouped(rows, attrgetter("machine", "point", "entry.bearing", "channel")).values():
        places[stated_place(alike[0])] += alike
    return places


def _by_machine(
    stated: Place,
    rows: list[Measured],
    folder_of: Callable[[Measured], str],
    stem_of: Callable[[str], str],
) -> dict[str | None, list[Measured]]:
    if stated.machine:
        return {stated.machine: rows}
    if stated.point:
        return _if_concurrent(rows, folder_of)
    return {
        "/".join(filter(None, [folder, name])) or None: members
        for folder, of_folder in grouped(rows, folder_of).items()
        for name, members in _by_name(of_folder, stem_of).items()
    }


def _by_name(
    rows: list[Measured], stem_of: Callable[[str], str]
) -> dict[str | None, list[Measured]]:
    if names := recurring_names({row.file for row in rows}):
        return grouped(rows, lambda row: names[row.file])
    return _if_concurrent(rows, lambda row: stem_of(row.file))


def _by_setup(rows: list[Measured]) -> dict[str | None, list[Measured]]:
    """A collector may take turns between two sampling rates. Each is then a series."""
    firsts: list[Measured] = []
    names = {}
    for key, (row, *_) in grouped(rows, lambda row: (row.rate_hz, row.units)).items():
        first = next((each for each in firsts if is_same_setup(row, each)), row)
        if first is row:
            firsts.append(row)
        names[key] = ", ".join(filter(None, [f"{first.rate_hz:g} Hz", first.units]))
    return _if_concurrent(rows, lambda row: names[row.rate_hz, row.units])


def _if_concurrent(
    rows: list[Measured], name_of: Callable[[Measured], str | None]
) -> dict[str | None, list[Measured]]:
    """Split by name if the parts run side by side. Parts that follow each other are one series."""
    parts = grouped(rows, name_of)
    if len(parts) == 1:
        return {None: rows}
    moments = [[_moment(row) for row in part] for part in parts.values()]
    spans = sorted((min(each), max(each)) for each in moments)
    overlap = any(start <= end for (_, end), (start, _) in pairwise(spans))
    # On a plant's first day each name has one file, but all have the same date.
    n_dates = len({row.time for row in rows}) if all(row.time for row in rows) else len(rows)
    recur = len(rows) >= FEWEST_FILES_PER_NAME * min(len(parts), n_dates)
    return parts if overlap and recur else {None: rows}


def _moment(row: Measured) -> float:
    if row.time:
        return row.time.timestamp()
    return running_number(row.file)


def _point_names(places: list[Place], channels_are_axes: bool, folder: str) -> dict[Place, str]:
    """The stated name where that is clear, with the machine's in front where it is not."""
    n_machines = Counter(point for _, point in {(each.machine, each.point) for each in places})
    n_channels = Counter(each.machine for each in places if not each.point)
    names = {}
    for place in places:
        if place.point:
            parts = [place.machine if n_machines[place.point] > 1 else None, place.point]
        else:
            is_a_point = n_channels[place.machine] > 1 and not channels_are_axes
            parts = [place.machine, place.channel if is_a_point else None]
        names[place] = "/".join(filter(None, parts)) or folder
    return names
