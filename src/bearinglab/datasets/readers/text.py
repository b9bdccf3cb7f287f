"""CSV, TSV and other tables in text, plain or gzipped."""

import gzip
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bearinglab.datasets.readers import labview
from bearinglab.datasets.readers.arrays import Variables
from bearinglab.datasets.readers.decoding import decoded
from bearinglab.datasets.readers.roles import names_a_speed
from bearinglab.datasets.readers.source import HEAD_ROWS, Column, Role, Source, require_size
from bearinglab.datasets.readers.stated import describe, moment_of
from bearinglab.datasets.readers.text_cells import DELIMITERS, Dialect, sideways_dialect
from bearinglab.datasets.readers.text_headings import heading, names_and_units
from bearinglab.datasets.readers.text_layout import Layout, find_layout
from bearinglab.datasets.readers.text_rows import RowReader, parse_clean
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.units import known_unit

MAX_SIDEWAYS_BYTES = 50 * 10**6
SMALL_BYTES = 2**22
"""A file below this size is parsed in one go, if all its rows are clean."""

_HEAD_BYTES = 2**16
_NOT_ASCII = bytes(range(128, 256))
_GZIP_SIGNATURE = b"\x1f\x8b"


@contextmanager
def open_file(path: Path) -> Iterator[Source]:
    with path.open("rb") as raw:
        is_packed = raw.read(2) == _GZIP_SIGNATURE
    source = table_source(path, partial(gzip.open if is_packed else open, path, "rb"))
    if not is_packed and path.stat().st_size > SMALL_BYTES:
        source.estimated_rows = _estimated_rows(path)
    yield source


def table_source(path: Path, open_bytes: Callable[[], Any], delimiters: str = DELIMITERS) -> Source:
    """The table in the stream that `open_bytes()` gives anew on each call."""
    with open_bytes() as raw:
        head = raw.read(_HEAD_BYTES)
    # The cut must not fall within a character.
    encoding = decoded(head.rstrip(_NOT_ASCII)).encoding

    def open_text() -> io.TextIOWrapper:
        return io.TextIOWrapper(open_bytes(), encoding, errors="replace")

    with open_text() as file:
        start = file.read(SMALL_BYTES)
    is_small, start = len(start) < SMALL_BYTES, start.removeprefix("\ufeff")
    lines = _first_lines(path, start)
    is_labview = lines[0].startswith("LabVIEW Measurement")
    if not is_labview and (dialect := sideways_dialect(lines)):
        with open_text() as file:
            return _sideways_source(path, dialect, file.read(MAX_SIDEWAYS_BYTES + 1))
    layout = (
        labview.find_layout(path, lines) if is_labview else find_layout(path, lines, delimiters)
    )
    names, units = names_and_units(layout)
    # A speed that is written only now and then may be in none of the rows that were sampled.
    speeds = {p for p in range(layout.n_cells) if names[p] and names_a_speed(names[p])}
    layout = replace(layout, numbers=tuple(sorted({*layout.numbers, *speeds})))
    first_rows = lines[len(layout.titles) :][:HEAD_ROWS]
    whole = {}
    if is_small and not is_labview:
        body = start.split("\n", len(layout.titles))[-1]
        whole = parse_clean(layout, layout.filled, body.encode())
    heads = {p: values[:HEAD_ROWS] for p, values in whole.items()} or _heads(layout, first_rows)
    columns = _columns(layout, names, units, heads, first_rows[0])
    if is_labview:
        labview.describe(layout, columns)

    def blocks(positions: Sequence[int]) -> Iterator[Sequence[np.ndarray]]:
        for position in positions:
            _refuse_thousands(path, layout, first_rows, position, columns[position])
        if whole.keys() >= set(positions):
            yield [whole[position] for position in positions]
            return
        # Loggers write a speed only when they have a new one.
        sparse = {position for position in positions if columns[position].role is Role.SPEED}
        segments = labview.Segments(path, layout, positions) if is_labview else None
        with open_text() as file:
            yield from RowReader(path, layout, positions, sparse, segments).blocks(file)

    return Source(columns, blocks)


def _first_lines(path: Path, start: str) -> list[str]:
    text = start[:_HEAD_BYTES]
    if "\0" in text:
        raise BearingLabError(
            f"{path} is a binary file in no supported format, or UTF-16 with no byte-order mark. "
            "Export it as CSV in UTF-8, xlsx, WAV, MATLAB, NumPy, Parquet, TDMS or UFF."
        )
    lines = text.split("\n")
    is_cut = len(start) > _HEAD_BYTES and len(lines) > 1
    return lines[:-1] if is_cut else lines


def _estimated_rows(path: Path) -> int:
    """From the middle, since the first rows are often shorter than the rest."""
    size = path.stat().st_size
    with path.open("rb") as raw:
        raw.seek(size // 2)
        middle = raw.read(_HEAD_BYTES)
    return size * middle.count(b"\n") // len(middle)


def _heads(layout: Layout, lines: list[str]) -> dict[int, np.ndarray]:
    """The first values of the filled columns. Odd cells are skipped: reading reports them."""
    if heads := parse_clean(layout, layout.filled, "\n".join(lines[1:]).encode()):
        return heads
    rows = [layout.dialect.split(line) for line in lines]
    values = {p: np.array([layout.value(row, p) for row in rows], float) for p in layout.filled}
    return {position: head[np.isfinite(head)] for position, head in values.items()}


def _columns(
    layout: Layout, names: list[str], units: list[str], heads: dict[int, np.ndarray], first_row: str
) -> list[Column]:
    start = _first_stamp(layout, first_row)
    cells = layout.dialect.split(first_row) + [""] * layout.n_cells
    columns = []
    for position in range(layout.n_cells):
        column = Column(names[position], heads.get(position, np.empty(0)), None)
        column.unit, column.time = units[position], start
        if position in layout.clocks:
            column.role, column.unit = Role.TIME, "s"
        elif position not in layout.numbers and not _has_unit(cells[position]):
            column.role = Role.TEXT
        columns.append(column)
    # In the row of names, `point,accel` does not say that the point is called accel.
    settings = [line for line in layout.titles if heading(layout, line) != names]
    describe(columns, list(map(layout.dialect.as_words, settings)))
    return columns


def _has_unit(cell: str) -> bool:
    """A column of `0.12 g` is a spoiled channel. As text, it would go unnoticed."""
    match = re.fullmatch(r"[+-]?\d+[.,]\d+(?:[eE][+-]?\d+)? ?(\D.*)", cell)
    return bool(match and known_unit(match[1]))


def _first_stamp(layout: Layout, first_row: str) -> datetime | None:
    """The date stands in the clock's own cell, or in the cell before it."""
    if not layout.clocks:
        return None
    *before, clock = layout.dialect.split(first_row)[: layout.clocks[0] + 1]
    return moment_of(clock) or moment_of(" ".join([*before[-1:], clock]))


def _refuse_thousands(
    path: Path, layout: Layout, lines: list[str], position: int, column: Column
) -> None:
    """Between 377 and 940, the cell `1,921` is more likely 1921 than a fraction."""
    whole = column.head == np.rint(column.head)
    if whole.all() or np.count_nonzero(whole & (abs(column.head) >= 100)) < 3:
        return
    cells = [cell for line in lines for cell in layout.dialect.split(line)[position : position + 1]]
    marked = [cell for cell in cells if layout.dialect.decimal in cell]
    if marked and all(re.fullmatch(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", cell) for cell in marked):
        raise BearingLabError(
            f"In {path}, {marked[0]!r} in {column.name} could have a decimal mark or a thousands "
            "separator. Export the numbers without thousands separators."
        )


def _sideways_source(path: Path, dialect: Dialect, text: str) -> Source:
    """One long line per channel, as MATLAB writes a row vector."""
    require_size(path, len(text), MAX_SIDEWAYS_BYTES, "text with one line per channel")
    lines = text.removeprefix("\ufeff").replace(dialect.decimal, ".").split("\n")
    rows = [line.rstrip(f" {dialect.delimiter}") for line in lines]
    variables = Variables(path)
    variables.add((), np.loadtxt(rows, delimiter=dialect.delimiter.strip(" ") or None))
    return variables.source()
