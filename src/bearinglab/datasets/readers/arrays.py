"""Named arrays and numbers, as MATLAB, HDF5 and NumPy files hold them, turned into columns."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bearinglab.datasets.readers.roles import seconds_in
from bearinglab.datasets.readers.source import (
    BLOCK_ROWS,
    HEAD_ROWS,
    Column,
    Role,
    Source,
    require_few_columns,
)
from bearinglab.datasets.readers.stated import NOT_THE_SHAFTS, describe, stated_rate, stated_rpm

MIN_SAMPLES = 16
"""Shorter arrays are settings, such as a list of fault frequencies."""

_UNIT_WORDS = ("unit", "units", "Unit", "Units")

Name = tuple[str, ...]
"""The way to a value through nested structs or groups."""


class Variables:
    """Collects a file's signals, and the numbers and texts that may describe them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.signals: dict[Name, list[Column]] = {}
        self.numbers: dict[Name, float] = {}
        self.texts: dict[Name, str] = {}

    def add(self, name: Name, array: Any) -> None:
        """Takes a NumPy array or an HDF5 dataset. Only the head of a signal is read."""
        if channels := _channels(self.path, name, array):
            self.signals[name] = [
                column_of(title, max(array.shape), read) for title, read in channels
            ]
        elif array.size == 1 and array.dtype.kind in "fiu":
            self.numbers[name] = float(np.ravel(array)[0])
        elif array.size == 1 and isinstance(text := np.ravel(array)[0], str | bytes):
            self.texts[name] = text.decode(errors="replace") if isinstance(text, bytes) else text

    def source(self) -> Source:
        columns = [column for channels in self.signals.values() for column in channels]
        require_few_columns(self.path, len(columns))
        numbers = {key: value * self._scale(key) for key, value in self.numbers.items()}
        speeds = {key: v for key, v in numbers.items() if not NOT_THE_SHAFTS.search(" ".join(key))}
        longest = max((column.n_samples or 0 for column in columns), default=0)
        for name, channels in self.signals.items():
            rate = next(filter(None, map(stated_rate, self._around(name, numbers))), None)
            shaft_rpm = next(filter(None, map(stated_rpm, self._around(name, speeds))), None)
            lines = [
                f"{key}: {text}"
                for texts in self._around(name, self.texts)
                for key, text in texts.items()
                if isinstance(text, str)
            ]
            for column in channels:
                is_side_table = len(column.head) < min(HEAD_ROWS, longest / 100)
                column.role = Role.OTHER if is_side_table else None
                column.rate, column.shaft_rpm, column.unit = rate, shaft_rpm, self._unit(name)
            describe(channels, lines)
        return source_of(columns)

    def _unit(self, name: Name) -> str:
        """From the array's attribute, from `acc_unit` beside `acc`, or from a struct's `unit`."""
        *struct, field = name or ("",)
        places = [(*name, "{}"), (*struct, field + "_{}")]
        if [other for other in self.signals if other[:-1] == name[:-1]] == [name]:
            places.append((*struct, "{}"))
        keys = ((*way, last.replace("{}", w)) for *way, last in places for w in _UNIT_WORDS)
        return next((self.texts[key] for key in keys if key in self.texts), "")

    def _scale(self, name: Name) -> float:
        """What turns a step such as `dt` into seconds, or a rate into Hz."""
        unit = self._unit(name).strip().lower()
        if unit == "khz":
            return 1000.0
        return (unit.isalpha() and seconds_in(unit)) or 1.0

    def _around(self, name: Name, stated: Mapping[Name, Any]) -> Iterator[dict[str, Any]]:
        """The values beside the signal first, then those in ever wider structs around it."""
        # A value that sits with another signal describes that one.
        owners = {owner for other in self.signals for owner in (other, other[:-1])}
        foreign = {owner for owner in owners if owner != name[: len(owner)]}
        for depth in reversed(range(len(name) + 1)):
            values: dict[str, Any] = {}
            for key, value in stated.items():
                if key and key[:depth] == name[:depth] and key[:-1] not in foreign:
                    # Two that disagree say nothing.
                    values[key[-1]] = value if values.get(key[-1], value) == value else math.nan
            yield values


def _channels(
    path: Path, name: Name, array: Any
) -> list[tuple[str, Callable[[slice], np.ndarray]]]:
    """Time runs along the longest axis. A record array has one channel per field."""
    shape, dtype = array.shape, array.dtype
    n_axes = sum(length != 1 for length in shape)
    if n_axes not in (1, 2) or 0 in shape or max(shape) < MIN_SAMPLES:
        return []
    along, n_channels = shape.index(max(shape)), array.size // max(shape)

    def read_field(field: str, rows: slice) -> np.ndarray:
        return array[rows][field]

    def read_channel(channel: int, rows: slice) -> np.ndarray:
        index = [channel if length > 1 else 0 for length in shape]
        return array[(*index[:along], rows, *index[along + 1 :])]

    # MATLAB stores complex numbers as records.
    if dtype.names and len(shape) == 1 and dtype.names != ("real", "imag"):
        fields = [field for field in dtype.names if dtype[field].kind in "fiu"]
        return [(".".join([*name, field]), partial(read_field, field)) for field in fields]
    if dtype.kind not in "fiu":
        return []
    require_few_columns(path, n_channels)
    return [
        (".".join(name) + (f"[{n}]" if name and n_channels > 1 else ""), partial(read_channel, n))
        for n in range(n_channels)
    ]


def column_of(name: str, n_samples: int, read: Callable[[slice], np.ndarray]) -> Column:
    return Column(name, read(slice(min(HEAD_ROWS, n_samples))), n_samples, read=read)


def source_of(columns: list[Column]) -> Source:
    """For columns that can each be read on their own."""

    def blocks(positions: Sequence[int]) -> Iterator[list[np.ndarray]]:
        n_samples = columns[positions[0]].n_samples or 0
        for start in range(0, n_samples, BLOCK_ROWS):
            yield [
                columns[p].read(slice(start, min(start + BLOCK_ROWS, n_samples))) for p in positions
            ]

    return Source(columns, blocks)
