"""The headers of a LabVIEW measurement file. Its rows are an ordinary text table.

The lvm_read package is not used: it holds every cell as a Python object, turns a bad cell into
NaN, and by default unpickles a file that it finds beside the recording.
"""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

from bearinglab.datasets.readers.rates import rate_from_step
from bearinglab.datasets.readers.roles import seconds_in
from bearinglab.datasets.readers.source import Column, Role, separate_segments, truncated
from bearinglab.datasets.readers.stated import moment_of
from bearinglab.datasets.readers.text_cells import Dialect
from bearinglab.datasets.readers.text_layout import Layout
from bearinglab.domain.errors import BearingLabError

_SAME_IN_SEGMENTS = {"X_Value": "channel", "Y_Unit_Label": "unit", "X_Dimension": "dimension"}
_CLOCK_SLACK = 0.05
"""Of a segment's duration. Its start is stamped by software, and Delta_X is rounded."""


class Header:
    """Rows that start with a key, and hold each channel's value in that channel's column."""

    def __init__(self, layout: Layout) -> None:
        self.rows = {cells[0]: cells for cells in map(layout.dialect.split, layout.titles)}

    def text(self, key: str, position: int) -> str:
        cells = self.rows.get(key, [])
        return cells[position] if position < len(cells) else ""

    def seconds(self, key: str, position: int) -> Decimal:
        """A value on the X axis, with the digits that it was written with."""
        unit = seconds_in(self.text("X_Unit_Label", position)) or 1
        value = Decimal(self.text(key, position).replace(",", ".") or 0)
        return value * Decimal(str(unit)).normalize()

    def step(self, position: int) -> Decimal | None:
        """LabVIEW writes a step of 1 for values that carry no timing."""
        step = self.seconds("Delta_X", position)
        return step if step not in (0, 1) else None

    def stamp(self, position: int) -> str:
        return f"{self.text('Date', position)} {self.text('Time', position)}".replace(",", ".")


def find_layout(path: Path, lines: list[str]) -> Layout:
    start = next((n + 1 for n, line in enumerate(lines) if line.startswith("X_Value")), len(lines))
    rows = [line for line in lines[start : start + 200] if line]
    if not rows:
        raise truncated(path, "no samples follow its header")
    delimiter = lines[start - 1].removeprefix("X_Value")[0]
    names = Dialect(delimiter).split(lines[start - 1])
    first = int(any(line.startswith(f"X_Columns{delimiter}No") for line in lines[:start]))
    numbers = tuple(p for p in range(first, len(names)) if names[p] not in ("Comment", ""))
    table = [row.split(delimiter) for row in rows]
    # Old files do not state their decimal mark.
    has_commas = any("," in cell for cell in table[0][: numbers[-1] + 1])
    has_commas = has_commas or f"Decimal_Separator{delimiter}," in "".join(lines[:start])
    n_cells = max(Counter(map(len, table)).most_common(1)[0][0], numbers[-1] + 1)
    dialect = Dialect(delimiter, "," if has_commas else ".")
    return Layout(dialect, n_cells, numbers, (), tuple(lines[:start]))


def describe(layout: Layout, columns: list[Column]) -> None:
    """Gives the channels their names, units, rates and times, and marks the X columns as time."""
    header = Header(layout)
    for position, column in enumerate(columns):
        column.name = header.text("X_Value", position)
        if position not in layout.numbers:
            continue
        if column.name == "X_Value":
            column.role, column.unit = Role.TIME, header.text("X_Unit_Label", position + 1)
            continue
        column.unit = header.text("Y_Unit_Label", position)
        column.time = moment_of(header.stamp(position))
        if header.text("X_Dimension", position) == "Frequency":
            column.role = Role.SPECTRUM
        elif step := header.step(position):
            column.rate = rate_from_step(str(step))
            # A lone X column is the first channel's.
            column.own_rate = header.text("X_Columns", 1) == "One" and step != header.step(1)


class Segments:
    """Checks that each further segment carries on the one before it."""

    def __init__(self, path: Path, layout: Layout, positions: Sequence[int]) -> None:
        self._path = path
        self._before, self._header = Header(layout), Header(layout)
        self._channels = [p for p in positions if self._header.text("X_Value", p) != "X_Value"]
        self._n_rows = 0
        self._new_keys: list[str] = []

    def add_header_row(self, cells: list[str]) -> None:
        self._header.rows[cells[0]] = cells
        self._new_keys.append(cells[0])

    def add_rows(self, n_rows: int) -> None:
        if self._new_keys:
            if not any(key.startswith(("***End", "X_Value")) for key in self._new_keys):
                raise BearingLabError(
                    f"{self._path} has {self._new_keys[0][:40]!r} in place of a number. "
                    "Correct the line, or cut the file there."
                )
            for position in self._channels:
                self._require_same_signal(position)
                self._require_no_pause(position)
            self._before.rows = dict(self._header.rows)
            self._n_rows, self._new_keys = 0, []
        self._n_rows += n_rows

    def _require_same_signal(self, position: int) -> None:
        for key, what in _SAME_IN_SEGMENTS.items():
            old, new = self._before.text(key, position), self._header.text(key, position)
            if old != new:
                raise separate_segments(self._path, f"the {what} changes from {old!r} to {new!r}")
        steps = self._before.step(position), self._header.step(position)
        if steps[0] != steps[1]:
            old, new = (f"{1 / float(step):g} Hz" if step else "none" for step in steps)
            raise separate_segments(self._path, f"the sampling rate changes from {old} to {new}")

    def _require_no_pause(self, position: int) -> None:
        """X0 and the clock each either stand still, or advance by the segment's duration."""
        if not (step := self._header.step(position)):
            return
        duration = self._n_rows * float(step)
        headers = self._before, self._header
        old_x0, new_x0 = (header.seconds("X0", position) for header in headers)
        old_time, new_time = (moment_of(header.stamp(position)) for header in headers)
        advances = [(float(new_x0 - old_x0), 2 * float(step))]
        if old_time and new_time:
            last_digit = 0.1 ** len(self._header.stamp(position).partition(".")[2])
            advances.append(((new_time - old_time).total_seconds(), last_digit))
        for advance, rounding in advances:
            if advance and abs(advance - duration) > rounding + _CLOCK_SLACK * duration:
                evidence = f"one lasts {duration:g} s, and the next starts {advance:g} s after it"
                raise separate_segments(self._path, evidence)
