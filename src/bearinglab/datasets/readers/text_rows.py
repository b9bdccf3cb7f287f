"""The rows of a text table: clean stretches through Arrow, odd lines one by one."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from bearinglab.datasets.readers.arrow_values import as_floats
from bearinglab.datasets.readers.labview import Segments
from bearinglab.datasets.readers.source import truncated
from bearinglab.datasets.readers.text_cells import is_comment
from bearinglab.datasets.readers.text_layout import Layout
from bearinglab.domain.errors import BearingLabError

BLOCK_CHARS = 2**21
_LONGEST_LINE = 2**20
_FEW_LINES = 16
_LONGEST_FOOTER = 50
_ARROW_BLOCK_BYTES = 2**17
_HEADER_ROW = re.compile(rb"\n[A-Za-z*]")


class RowReader:
    """Reads some columns of a table once. Nothing between two samples is dropped unnoticed.

    A column may end before the others. Those in `sparse` may have gaps, which become NaN.
    """

    def __init__(
        self,
        path: Path,
        layout: Layout,
        positions: Sequence[int],
        sparse: Collection[int] = (),
        segments: Segments | None = None,
    ) -> None:
        self._path, self._layout, self._positions = path, layout, positions
        self._sparse, self._segments = sparse, segments
        self._line = len(layout.titles)
        """How many lines are behind us."""
        self._titles = {tuple(layout.dialect.split(line)) for line in layout.titles}
        self._started = False
        self._held: BearingLabError | None = None
        """A line without a sample is a fault only if more samples follow."""
        self._ended: dict[int, BearingLabError] = {}
        """The same for an empty cell, by position."""
        self._footer_lines = 0

    def blocks(self, file: IO[str]) -> Iterator[Sequence[np.ndarray]]:
        for _ in self._layout.titles:
            file.readline()
        # Loggers often add values to the first row alone.
        yield from self._by_line(file.readline(_LONGEST_LINE))
        while text := file.read(BLOCK_CHARS) + file.readline(_LONGEST_LINE):
            if parts := list(self._parse(text.encode())):
                yield [np.concatenate(column) for column in zip(*parts, strict=True)]

    def _parse(self, data: bytes) -> Iterator[Sequence[np.ndarray]]:
        """Halves a stretch that Arrow refuses, so that one odd line slows only its neighbours."""
        n_lines = int(np.count_nonzero(np.frombuffer(data, np.uint8) == 10))
        # The first column is parsed too: a row of totals may look clean in the wanted ones.
        positions = [self._layout.filled[0], *self._positions]
        has_header = self._segments and _HEADER_ROW.search(b"\n" + data)
        if n_lines <= _FEW_LINES:
            yield from self._by_line(data.decode())
        elif not has_header and (found := parse_clean(self._layout, positions, data, self._sparse)):
            yield self._accept([found[position] for position in self._positions])
            self._line += n_lines
        else:
            middle = data.rfind(b"\n", 0, len(data) // 2) + 1 or data.find(b"\n") + 1
            yield from self._parse(data[:middle])
            yield from self._parse(data[middle:])

    def _by_line(self, text: str) -> Iterator[Sequence[np.ndarray]]:
        rows = []
        for line in text.removesuffix("\n").split("\n") if text else ():
            self._line += 1
            if row := self._row(line):
                rows.append(self._accept(row))
        if rows:
            yield [np.concatenate(column) for column in zip(*rows, strict=True)]

    def _accept(self, columns: Sequence[Any]) -> Sequence[Any]:
        """The next values of each column, unless they follow a line that had none."""
        for position, values in zip(self._positions, columns, strict=True):
            if len(values) and position not in self._sparse:
                self._started = True
                if fault := self._held or self._ended.get(position):
                    raise fault
        if self._segments and (n_rows := max(map(len, columns))):
            self._segments.add_rows(n_rows)
        return columns

    def _row(self, line: str) -> list[list[float]] | None:
        layout = self._layout
        if "\0" in line:
            raise truncated(self._path, f"line {self._line:,} holds binary data")
        cells = layout.dialect.split(line.strip("\x1a\ufeff"))
        # This is how CSV writers tell a lone missing value from a blank line.
        if line == '""' and layout.n_cells == 1:
            self._held = self._held or self._fault("has no value")
        if not any(cells) or is_comment(line):
            return None
        if self._segments and _HEADER_ROW.match(b"\n" + line.encode()):
            self._segments.add_header_row(cells)
            return None
        if tuple(cells) in self._titles:
            return None
        lead = next(position for position, cell in enumerate(cells) if cell)
        is_words = layout.value(cells, lead) is None and not cells[lead][0].isdigit()
        if is_words and (lead in layout.filled or len(cells) <= layout.filled[-1]):
            self._held = self._held or self._fault(f"has {cells[lead][:40]!r} in place of a number")
            self._footer_lines += 1
            if self._footer_lines > _LONGEST_FOOTER:
                raise self._held
            return None
        if len(cells) <= layout.filled[-1]:
            raise self._fault(f"is truncated: it has {len(cells)} of {layout.n_cells} values")
        if self._started and any(
            layout.dialect.number(c) is not None for c in cells[layout.n_cells :]
        ):
            raise self._fault(f"has {len(cells)} values, but the other rows have {layout.n_cells}")
        return [self._values(cells, position) for position in self._positions]

    def _values(self, cells: list[str], position: int) -> list[float]:
        """The cell's value, or nothing if its column has ended."""
        value = self._layout.value(cells, position)
        if value is not None and math.isfinite(value):
            return [value]
        if position in self._sparse:
            return [math.nan]
        if cells[position]:
            raise self._fault(f"has {cells[position][:40]!r} in place of a number")
        if position not in self._ended:
            self._ended[position] = self._fault(f"has no value in column {position}")
        return []

    def _fault(self, what: str) -> BearingLabError:
        return BearingLabError(
            f"Line {self._line:,} of {self._path} {what}. Correct the line, or cut the file there."
        )


def parse_clean(
    layout: Layout, positions: Sequence[int], data: bytes, sparse: Collection[int] = ()
) -> dict[int, np.ndarray]:
    """The columns, or none if any line is odd. An empty cell is odd, except in `sparse`."""
    # A row that is commented out may still parse.
    if any(mark in data and b"\n" + mark in b"\n" + data for mark in (b"#", b"%")):
        return {}
    types = {str(p): pa.string() if p in layout.clocks else pa.float64() for p in positions}
    try:
        table = csv.read_csv(
            pa.py_buffer(_single_spaced(data) if layout.dialect.delimiter == " " else data),
            csv.ReadOptions(
                column_names=[str(p) for p in range(layout.n_cells)],
                block_size=_ARROW_BLOCK_BYTES,
                use_threads=len(data) > 2 * _ARROW_BLOCK_BYTES,
            ),
            csv.ParseOptions(delimiter=layout.dialect.delimiter),
            csv.ConvertOptions(
                column_types=types,
                include_columns=list(types),
                decimal_point=layout.dialect.decimal,
                null_values=[""],
            ),
        )
        columns = {int(name): as_floats(table[name]) for name in types}
    except pa.ArrowInvalid:
        return {}
    return columns if all(np.isfinite(columns[p]).all() for p in columns if p not in sparse) else {}


def _single_spaced(data: bytes) -> np.ndarray:
    """Aligned columns with exactly one space between them, and none at the ends of a line."""
    chars = np.frombuffer(data.replace(b"\t", b" "), np.uint8)
    chars = chars[(chars != 32) | np.append(chars[1:] > 32, False)]
    return chars[(chars != 32) | np.append(False, chars[:-1] > 32)]
