"""Named arrays and numbers, as MATLAB, HDF5 and NumPy files hold them, turned into columns."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np

from bearinglab.datasets.readers.roles import seconds_in
from bearinglab.datasets.readers.source import (
    BLOCK_ROWS,
    HEAD_ROWS,
    MAX_COLUMNS,
    Column,
    Role,
    Source,
)
from bearinglab.datasets.readers.stated import NOT_THE_SHAFTS, describe, stated_rate, stated_rpm
from bearinglab.domain.errors import BearingLabError

MIN_SAMPLES = 16
"""Shorter arrays are settings, such as a list of fault frequencies."""

_UNIT_WORDS = ("unit", "units", "Unit", "Units")

Name = tuple[str, ...]
"""The way to a value through nested structs or groups."""


@dataclass
class Matrix:
    n_samples: int
    n_channels: int
    read: Callable[[int, int, int], np.ndarray]
    """(channel, start, stop) -> samples"""
    names: Sequence[str] = ()

    def title(self, name: Name, channel: int) -> str:
        if self.names:
            return ".".join([*name, self.names[channel]])
        return ".".join(name) + (f"[{channel}]" if name and self.n_channels > 1 else "")


def holds_signals(shape: Sequence[int], dtype: np.dtype) -> bool:
    n_axes = sum(length != 1 for length in shape)
    return dtype.kind in "fiu" and n_axes in (1, 2) and 0 not in shape and max(shape) >= MIN_SAMPLES


def sliced(array: Any) -> Matrix:
    """An array in memory or an HDF5 dataset. Time runs along its longest axis."""
    shape = array.shape
    along = int(np.argmax(shape))

    def read(channel: int, start: int, stop: int) -> np.ndarray:
        index = [channel if length > 1 else 0 for length in shape]
        return array[(*index[:along], slice(start, stop), *index[along + 1 :])]

    return Matrix(shape[along], math.prod(shape) // shape[along], read)


def streamed(open_data: Callable[[], IO[bytes]], shape: Sequence[int], dtype: np.dtype) -> Matrix:
    """A row-major array in a stream. Unlike a memory map, this holds only one block at a time."""
    n_samples = max(shape)
    n_channels = math.prod(shape) // n_samples
    interleaved = next(length for length in shape if length > 1) == n_samples
    stride = n_channels if interleaved else 1
    # Seeking back in compressed data starts over, so a channel being read gets its own stream.
    streams: dict[int | None, tuple[IO[bytes], int]] = {}

    def read(channel: int, start: int, stop: int) -> np.ndarray:
        key = channel if stop > HEAD_ROWS else None
        if key not in streams:
            stream = open_data()
            streams[key] = (stream, stream.tell())
        stream, origin = streams[key]
        first = start * stride if interleaved else channel * n_samples + start
        stream.seek(origin + first * dtype.itemsize)
        samples = np.empty(stop - start, dtype)
        for part in np.array_split(samples, max(1, samples.size * stride // 2**21)):
            values = np.frombuffer(stream.read(part.size * stride * dtype.itemsize), dtype)
            part[:] = values.reshape(part.size, stride)[:, channel if interleaved else 0]
        return samples

    return Matrix(n_samples, n_channels, read)


class Variables:
    """Collects a file's signals, and the numbers and texts that may describe them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.matrices: dict[Name, Matrix] = {}
        self.numbers: dict[Name, float] = {}
        self.texts: dict[Name, str] = {}

    def add(self, name: Name, array: Any) -> None:
        if holds_signals(array.shape, array.dtype):
            self.matrices[name] = sliced(array)
        elif array.size == 1 and array.dtype.kind in "fiu":
            self.numbers[name] = float(np.ravel(array)[0])
        elif array.size == 1 and isinstance(text := np.ravel(array)[0], str | bytes):
            self.texts[name] = text.decode(errors="replace") if isinstance(text, bytes) else text

    def source(self) -> Source:
        if (width := sum(matrix.n_channels for matrix in self.matrices.values())) > MAX_COLUMNS:
            raise BearingLabError(
                f"{self.path} has {width:,} columns, and the limit is {MAX_COLUMNS:,}. "
                "Save one column per sensor, with one row per sample."
            )
        columns, readers = [], []
        numbers = {key: value * self._scale(key) for key, value in self.numbers.items()}
        speeds = {key: v for key, v in numbers.items() if not NOT_THE_SHAFTS.search(" ".join(key))}
        longest = max((matrix.n_samples for matrix in self.matrices.values()), default=0)
        for name, matrix in self.matrices.items():
            rate = next(filter(None, map(stated_rate, self._around(name, numbers))), None)
            shaft_rpm = next(filter(None, map(stated_rpm, self._around(name, speeds))), None)
            lines = [
                f"{key}: {text}"
                for texts in self._around(name, self.texts)
                for key, text in texts.items()
                if isinstance(text, str)
            ]
            n_samples = matrix.n_samples
            is_side_table = n_samples < min(HEAD_ROWS, longest / 100)
            for channel in range(matrix.n_channels):
                head = matrix.read(channel, 0, min(HEAD_ROWS, n_samples))
                column = Column(matrix.title(name, channel), head, n_samples)
                column.role = Role.OTHER if is_side_table else None
                column.rate, column.shaft_rpm = rate, shaft_rpm
                column.unit = self._unit(name)
                describe([column], lines)
                columns.append(column)
                readers.append(partial(matrix.read, channel))
        return source_of(columns, readers)

    def _unit(self, name: Name) -> str:
        """From the array's attribute, from `acc_unit` beside `acc`, or from a struct's `unit`."""
        *struct, field = name or ("",)
        places = [(*name, "{}"), (*struct, field + "_{}")]
        if [other for other in self.matrices if other[:-1] == name[:-1]] == [name]:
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
        owners = {owner for other in self.matrices for owner in (other, other[:-1])}
        foreign = {owner for owner in owners if owner != name[: len(owner)]}
        for depth in reversed(range(len(name) + 1)):
            values: dict[str, Any] = {}
            for key, value in stated.items():
                if key and key[:depth] == name[:depth] and key[:-1] not in foreign:
                    # Two that disagree say nothing.
                    values[key[-1]] = value if values.get(key[-1], value) == value else math.nan
            yield values


def source_of(columns: list[Column], readers: Sequence[Callable[[int, int], np.ndarray]]) -> Source:
    """For columns that can each be read on their own, as `reader(start, stop)`."""

    def blocks(positions: Sequence[int]) -> Iterator[list[np.ndarray]]:
        n_samples = columns[positions[0]].n_samples or 0
        for start in range(0, n_samples, BLOCK_ROWS):
            yield [readers[p](start, min(start + BLOCK_ROWS, n_samples)) for p in positions]

    return Source(columns, blocks)
