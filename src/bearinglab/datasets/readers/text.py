"""CSV, TSV and other tables in text."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from charset_normalizer import from_bytes

from bearinglab.datasets.readers import labview
from bearinglab.datasets.readers.source import HEAD_ROWS, Column, Role, Source
from bearinglab.datasets.readers.stated import stated_rate, stated_rpm, values_in_titles
from bearinglab.datasets.readers.text_layout import Layout, find_layout, names_and_units
from bearinglab.datasets.readers.text_rows import RowReader
from bearinglab.domain.errors import BearingLabError

_HEAD_BYTES = 2**16
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "gb18030"]


@contextmanager
def open_file(path: Path) -> Iterator[Source]:
    size = path.stat().st_size
    with path.open("rb") as raw:
        start = raw.read(_HEAD_BYTES)
        raw.seek(size // 2)
        middle = raw.read(_HEAD_BYTES)
    decoded = from_bytes(start, cp_isolation=_ENCODINGS, threshold=10, steps=1).best()
    if decoded is None or "\0" in str(decoded):
        raise BearingLabError(
            f"{path} is a binary file in no supported format. Export it as CSV, WAV, MATLAB, "
            "NumPy, Parquet, TDMS or UFF."
        )
    lines = str(decoded).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    if size > _HEAD_BYTES and len(lines) > 1:
        lines.pop()
    layout = find_layout(path, lines)
    columns = _columns(layout, lines[len(layout.titles) :][:HEAD_ROWS])
    if labview.is_labview(lines):
        labview.describe(layout, columns)

    def blocks(positions: Sequence[int]) -> Iterator[list[np.ndarray]]:
        with path.open(encoding=decoded.encoding, errors="replace") as file:
            yield from RowReader(path, layout, positions).blocks(file)

    yield Source(columns, blocks, estimated_rows=size * middle.count(b"\n") // len(middle))


def _columns(layout: Layout, lines: list[str]) -> list[Column]:
    stated = values_in_titles(layout.titles)
    rate, shaft_rpm = stated_rate(stated), stated_rpm(stated)
    names, units = names_and_units(layout)
    rows = [layout.dialect.split(line) for line in lines]
    columns = []
    for position in range(layout.n_cells):
        values = [layout.value(row, position) for row in rows] if position in layout.filled else []
        column = Column(names[position], np.array(values, float), None, unit=units[position])
        column.rate, column.shaft_rpm = rate, shaft_rpm
        column.head = column.head[np.isfinite(column.head)]
        if position in layout.clocks:
            column.role, column.unit = Role.TIME, "s"
        elif position not in layout.numbers:
            column.role = Role.TEXT
        columns.append(column)
    return columns
