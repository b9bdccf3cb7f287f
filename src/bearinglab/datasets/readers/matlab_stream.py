"""Finds the arrays in a v5 to v7 MATLAB file without loading them, which SciPy cannot do.

The layout is that of MathWorks' "MAT-File Format": every element is a type, a size and its data.
"""

import io
import math
import struct
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, cast

import numpy as np

from bearinglab.datasets.readers.arrays import Name, Variables, holds_signals, streamed
from bearinglab.datasets.readers.source import truncated

_HEADER_BYTES = 128
_COMPRESSED = 15
_DTYPES = {
    1: "i1",
    2: "u1",
    3: "i2",
    4: "u2",
    5: "i4",
    6: "u4",
    7: "f4",
    9: "f8",
    12: "i8",
    13: "u8",
}
_CELL, _STRUCT, _NUMERIC = 1, 2, range(6, 16)
_COMPLEX_OR_LOGICAL = 0x0A00


@dataclass(frozen=True)
class Variable:
    open: Callable[[], "_Cursor"]
    n_bytes: int
    """Once decompressed."""


def list_variables(path: Path, file: IO[bytes]) -> Iterator[Variable]:
    order = "<" if file.read(_HEADER_BYTES).endswith(b"IM") else ">"
    start, end = _HEADER_BYTES, file.seek(0, io.SEEK_END)
    while start + 8 <= end:
        kind, size = _Cursor(file, start, order, compressed=False).tag()
        if start + 8 + size > end:
            raise truncated(path, f"it has {end:,} of {start + 8 + size:,} bytes")
        compressed = kind == _COMPRESSED
        opener = partial(_Cursor, file, start + 8 * compressed, order, compressed=compressed)
        yield Variable(opener, opener().tag()[1])
        start += 8 + size


def add_array(variables: Variables, variable: Variable, cursor: "_Cursor", name: Name = ()) -> int:
    """Adds the array at the cursor with all that it holds, and returns where it ends."""
    end = cursor.tag()[1] + cursor.tell()
    if end == cursor.tell():
        return end
    flags = int(cursor.element("u4")[0])
    kind = flags & 0xFF
    if kind not in (_CELL, _STRUCT, *_NUMERIC) or flags & _COMPLEX_OR_LOGICAL:
        return end
    shape, own_name = cursor.element("i4").tolist(), cursor.element("u1").tobytes().decode()
    name, count = name or (own_name,), math.prod(shape)
    if kind in _NUMERIC:
        dtype, origin = np.dtype(cursor.order + _DTYPES[cursor.tag()[0]]), cursor.tell()
        if count == 1:
            variables.add(name, np.frombuffer(cursor.read(dtype.itemsize), dtype))
        elif holds_signals(shape, dtype) and name != ("",):
            data = partial(_open_at, variable, origin)
            variables.matrices[name] = streamed(data, shape[::-1], dtype)
        return end
    fields: list[Name] = [()]
    if kind == _STRUCT:
        width = int(cursor.element("i4")[0])
        fields = [(field.decode(),) for field in cursor.element(f"S{width}")]
    inner_end = cursor.tell()
    for index in range(count):
        for field in fields:
            cursor.seek(inner_end)
            inner = (*name, *[str(index)] * (count > 1), *field)
            inner_end = add_array(variables, variable, cursor, inner)
    return end


def _open_at(variable: Variable, offset: int) -> IO[bytes]:
    cursor = variable.open()
    cursor.seek(offset)
    return cast(IO[bytes], cursor)


class _Cursor:
    """A place in one variable's bytes, which are decompressed on the way if need be."""

    def __init__(self, file: IO[bytes], start: int, order: str, *, compressed: bool) -> None:
        self._file, self._start, self._compressed, self.order = file, start, compressed, order
        self._rewind()

    def _rewind(self) -> None:
        self._offset, self._next_input, self._zlib = 0, self._start, zlib.decompressobj()

    def tell(self) -> int:
        return self._offset

    def seek(self, offset: int) -> None:
        if not self._compressed:
            self._offset = offset
        elif offset < self._offset:
            self._rewind()
        while self._offset < offset:
            self.read(min(2**22, offset - self._offset))

    def read(self, size: int) -> bytes:
        if self._compressed:
            data = b"".join(self._inflate(size))
        else:
            self._file.seek(self._start + self._offset)
            data = self._file.read(size)
        if len(data) < size:
            raise EOFError("a variable ends early")
        self._offset += size
        return data

    def _inflate(self, size: int) -> Iterator[bytes]:
        while size and not self._zlib.eof:
            if not (packed := self._zlib.unconsumed_tail):
                self._file.seek(self._next_input)
                packed = self._file.read(2**16)
                self._next_input += len(packed)
            data = self._zlib.decompress(packed, size)
            if not (data or packed):
                return
            size -= len(data)
            yield data

    def tag(self) -> tuple[int, int]:
        """An element's type and size. Up to four bytes of data share the tag's second word."""
        (word,) = struct.unpack(self.order + "I", self.read(4))
        if word >> 16:
            return word & 0xFFFF, word >> 16
        return word, struct.unpack(self.order + "I", self.read(4))[0]

    def element(self, dtype: str) -> np.ndarray:
        values = np.frombuffer(self.read(self.tag()[1]), self.order + dtype)
        self.read(-self._offset % 8)
        return values
