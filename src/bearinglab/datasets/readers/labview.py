"""The header of a LabVIEW measurement file. Its rows are an ordinary text table.

The lvm_read package is not used: it holds every cell as a Python object, turns a bad cell into
NaN, and by default unpickles a file that it finds beside the recording.
"""

from collections import Counter
from pathlib import Path

from bearinglab.datasets.readers.rates import rate_from_step
from bearinglab.datasets.readers.source import Column, Role, truncated
from bearinglab.datasets.readers.text_cells import Dialect
from bearinglab.datasets.readers.text_layout import Layout

SEGMENT_KEYS = frozenset(
    {"Channels", "Samples", "Date", "Time", "Y_Unit_Label", "X_Dimension", "X_Unit_Label"}
    | {"Y_Dimension", "X0", "Delta_X", "Notes", "***End_of_Header***", "X_Value"}
)
"""A header like the first may open every further segment."""


def is_labview(lines: list[str]) -> bool:
    return lines[0].startswith("LabVIEW Measurement")


def find_layout(path: Path, lines: list[str]) -> Layout:
    start = next((n + 1 for n, line in enumerate(lines) if line.startswith("X_Value")), len(lines))
    if not any(lines[start:]):
        raise truncated(path, "no samples follow its header")
    delimiter = lines[start - 1].removeprefix("X_Value")[0]
    header = _header(Dialect(delimiter), lines[:start])
    dialect = Dialect(delimiter, "," if header.get("Decimal_Separator", [])[1:2] == [","] else ".")
    first = int(header.get("X_Columns", [])[1:2] == ["No"])
    names = header["X_Value"]
    numbers = tuple(p for p in range(first, len(names)) if names[p] not in ("Comment", ""))
    widths = Counter(line.count(delimiter) + 1 for line in lines[start : start + 200])
    n_cells = max(widths.most_common(1)[0][0], numbers[-1] + 1)
    return Layout(dialect, n_cells, numbers, (), tuple(lines[:start]))


def describe(layout: Layout, columns: list[Column]) -> None:
    """Names the channels, sets their rates from Delta_X, and marks the X columns as time."""
    header = _header(layout.dialect, layout.titles)
    steps = dict(enumerate(header.get("Delta_X", [])))
    for position, (column, name) in enumerate(zip(columns, header["X_Value"], strict=False)):
        column.name, column.unit = name, ""
        if name == "X_Value" and position in layout.numbers:
            column.role = Role.TIME
        # LabVIEW writes a step of 1 for values that carry no timing.
        elif (layout.dialect.number(steps.get(position, "")) or 1) != 1:
            column.rate = rate_from_step(steps[position].replace(",", "."))


def _header(dialect: Dialect, lines: list[str] | tuple[str, ...]) -> dict[str, list[str]]:
    return {cells[0]: cells for cells in map(dialect.split, lines)}
