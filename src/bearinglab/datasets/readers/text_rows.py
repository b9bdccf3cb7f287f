"""The rows of a text table: clean stretches through Arrow, odd lines one by one."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
from pyarrow import csv

from bearinglab.datasets.readers.arrow_values import as_floats
from bearinglab.datasets.readers.labview import SEGMENT_KEYS
from bearinglab.datasets.readers.source import truncated
from bearinglab.datasets.readers.text_cells import is_comment
from bearinglab.datasets.readers.text_layout import Layout
from bearinglab.domain.errors import BearingLabError

BLOCK_CHARS = 2**22
_LONGEST_LINE = 2**20
_FEW_LINES = 16
_LONGEST_FOOTER = 50


class RowReader:
    """Reads some columns of a table once. Nothing between two samples is dropped unnoticed."""

    def __init__(self, path: Path, layout: Layout, positions: Sequence[int]) -> None:
        self._path, self._layout, self._positions = path, layout, positions
        self._line = len(layout.titles)
        """How many lines are behind us."""
        self._titles = {tuple(layout.dialect.split(line)) for line in layout.titles}
        self._started = False
        self._held: BearingLabError | None = None
        """A line without a sample is a fault only if more samples follow."""
        self._footer_lines = 0

    def blocks(self, file: IO[str]) -> Iterator[Sequence[np.ndarray]]:
        for _ in self._layout.titles:
            file.readline()
        # Loggers often add values to the first row alone.
        yield from self._by_line(file.readline(_LONGEST_LINE))
        while text := file.read(BLOCK_CHARS) + file.readline(_LONGEST_LINE):
            # The ends go line by line: a row of totals may look clean in the wanted column.
            cut = len(text)
            for _ in range(_FEW_LINES if len(text) < BLOCK_CHARS else 0):
                cut = max(0, text.rfind("\n", 0, cut))
            parts = [*self._parse(text[: cut and cut + 1]), *self._by_line(text[cut and cut + 1 :])]
            if parts:
                yield [np.concatenate(column) for column in zip(*parts, strict=True)]

    def _parse(self, text: str) -> Iterator[Sequence[np.ndarray]]:
        """Halves a stretch that Arrow refuses, so that one odd line slows only its neighbours."""
        if not text:
            return
        data = text.encode()
        n_lines = int(np.count_nonzero(np.frombuffer(data, np.uint8) == 10))
        if n_lines <= _FEW_LINES:
            yield from self._by_line(text)
        elif (columns := parse_clean(self._layout, self._positions, data)) is not None:
            if len(columns[0]):
                self._accept_samples()
                yield columns
            self._line += n_lines
        else:
            middle = text.rfind("\n", 0, len(text) // 2) + 1 or text.find("\n") + 1
            yield from self._parse(text[:middle])
            yield from self._parse(text[middle:])

    def _by_line(self, text: str) -> Iterator[Sequence[np.ndarray]]:
        rows = []
        for line in text.removesuffix("\n").split("\n") if text else ():
            self._line += 1
            if row := self._row(line):
                self._accept_samples()
                rows.append(row)
        if rows:
            yield list(np.array(rows).T)

    def _accept_samples(self) -> None:
        if self._held:
            raise self._held
        self._started = True

    def _row(self, line: str) -> list[float] | None:
        layout = self._layout
        if "\0" in line:
            raise truncated(self._path, f"line {self._line:,} holds binary data")
        cells = layout.dialect.split(line.strip("\x1a\ufeff"))
        # This is how CSV writers tell a lone missing value from a blank line.
        if line == '""' and layout.n_cells == 1:
            self._held = self._held or self._fault("has no value")
        if not any(cells) or is_comment(line):
            return None
        if tuple(cells) in self._titles or cells[0] in SEGMENT_KEYS:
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
        row = []
        for position in self._positions:
            if not cells[position]:
                self._held = self._held or self._fault(f"has no value in column {position}")
                return None
            value = layout.value(cells, position)
            if value is None or not math.isfinite(value):
                raise self._fault(f"has {cells[position][:40]!r} in place of a number")
            row.append(value)
        return row

    def _fault(self, what: str) -> BearingLabError:
        return BearingLabError(
            f"Line {self._line:,} of {self._path} {what}. Correct the line, or cut the file there."
        )


def parse_clean(layout: Layout, positions: Sequence[int], data: bytes) -> list[np.ndarray] | None:
    """The columns, or None if any line is odd."""
    # A row that is commented out may still parse.
    if any(mark in data and b"\n" + mark in b"\n" + data for mark in (b"#", b"%")):
        return None
    types = {str(p): pa.string() if p in layout.clocks else pa.float64() for p in positions}
    try:
        table = csv.read_csv(
            pa.py_buffer(_single_spaced(data) if layout.dialect.delimiter == " " else data),
            csv.ReadOptions(
                column_names=[str(p) for p in range(layout.n_cells)],
                block_size=2**19,
                use_threads=len(data) > 2**20,
            ),
            csv.ParseOptions(delimiter=layout.dialect.delimiter),
            csv.ConvertOptions(
                column_types=types,
                include_columns=list(types),
                decimal_point=layout.dialect.decimal,
                null_values=[],
            ),
        )
        columns = [as_floats(table[str(position)]) for position in positions]
    except pa.ArrowInvalid:
        return None
    return columns if all(np.isfinite(column).all() for column in columns) else None


def _single_spaced(data: bytes) -> np.ndarray:
    """Aligned columns with exactly one space between them, and none at the ends of a line."""
    chars = np.frombuffer(data.replace(b"\t", b" "), np.uint8)
    chars = chars[(chars != 32) | np.append(chars[1:] > 32, False)]
    return chars[(chars != 32) | np.append(False, chars[:-1] != 10)]
