"""CSV, TSV and other tables in text."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from bearinglab.datasets.readers import labview
from bearinglab.datasets.readers.arrays import Variables
from bearinglab.datasets.readers.source import HEAD_ROWS, Column, Role, Source, require_size
from bearinglab.datasets.readers.stated import stated_rate, stated_rpm, values_in_titles
from bearinglab.datasets.readers.text_cells import Dialect, sideways_dialect
from bearinglab.datasets.readers.text_headings import names_and_units
from bearinglab.datasets.readers.text_layout import Layout, find_layout
from bearinglab.datasets.readers.text_rows import RowReader, parse_clean
from bearinglab.domain.errors import BearingLabError

MAX_SIDEWAYS_BYTES = 50 * 10**6
_HEAD_BYTES = 2**16


@contextmanager
def open_file(path: Path) -> Iterator[Source]:
    size = path.stat().st_size
    with path.open("rb") as raw:
        start = raw.read(_HEAD_BYTES)
        raw.seek(size // 2)
        middle = raw.read(_HEAD_BYTES)
    # UTF-8, -16 or -32. Numbers read the same in older code pages; only accents are lost.
    encoding = json.detect_encoding(start)
    text = start.decode(encoding, errors="replace")
    if "\0" in text:
        raise BearingLabError(
            f"{path} is a binary file in no supported format. Export it as CSV, WAV, MATLAB, "
            "NumPy, Parquet, TDMS or UFF."
        )
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    if size > _HEAD_BYTES and len(lines) > 1:
        lines.pop()
    is_labview = labview.is_labview(lines)
    if not is_labview and (dialect := sideways_dialect(lines)):
        yield _sideways_source(path, dialect, encoding)
        return
    layout = labview.find_layout(path, lines) if is_labview else find_layout(path, lines)
    first_rows = lines[len(layout.titles) :][:HEAD_ROWS]
    columns = _columns(layout, first_rows)
    if is_labview:
        labview.describe(layout, columns)

    def blocks(positions: Sequence[int]) -> Iterator[Sequence[np.ndarray]]:
        for position in positions:
            _refuse_thousands(path, layout, first_rows, position, columns[position])
        with path.open(encoding=encoding, errors="replace") as file:
            yield from RowReader(path, layout, positions).blocks(file)

    yield Source(columns, blocks, estimated_rows=size * middle.count(b"\n") // len(middle))


def _columns(layout: Layout, lines: list[str]) -> list[Column]:
    stated = values_in_titles(map(layout.dialect.as_words, layout.titles))
    rate, shaft_rpm = stated_rate(stated), stated_rpm(stated)
    names, units = names_and_units(layout)
    heads = dict(zip(layout.filled, _heads(layout, lines), strict=True))
    columns = []
    for position in range(layout.n_cells):
        column = Column(names[position], heads.get(position, np.empty(0)), None)
        column.unit, column.rate, column.shaft_rpm = units[position], rate, shaft_rpm
        if position in layout.clocks:
            column.role, column.unit = Role.TIME, "s"
        elif position not in layout.numbers:
            column.role = Role.TEXT
        columns.append(column)
    return columns


def _heads(layout: Layout, lines: list[str]) -> list[np.ndarray]:
    """The first values of the filled columns. Odd cells are skipped: reading reports them."""
    if heads := parse_clean(layout, layout.filled, "\n".join(lines[1:]).encode()):
        return heads
    rows = [layout.dialect.split(line) for line in lines]
    heads = [np.array([layout.value(row, p) for row in rows], float) for p in layout.filled]
    return [head[np.isfinite(head)] for head in heads]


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


def _sideways_source(path: Path, dialect: Dialect, encoding: str) -> Source:
    """One long line per channel, as MATLAB writes a row vector."""
    require_size(path, MAX_SIDEWAYS_BYTES, "text with one line per channel")
    with path.open(encoding=encoding) as file:
        lines = [
            line.lstrip("\ufeff").rstrip(f"\n {dialect.delimiter}").replace(dialect.decimal, ".")
            for line in file
        ]
    variables = Variables(path)
    variables.add((), np.loadtxt(lines, delimiter=dialect.delimiter.strip(" ") or None))
    return variables.source()
