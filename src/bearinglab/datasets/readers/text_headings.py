"""The names and units of a text table's columns, found among the lines above its numbers."""

import re

from bearinglab.datasets.readers.stated import values_in_titles
from bearinglab.datasets.readers.text_cells import is_comment
from bearinglab.datasets.readers.text_layout import Layout

_TIME_UNIT = re.compile(r"[(\[]?([mnuµμ]?s(ec)?|seconds)[)\]]?")
_UNIT = re.compile(
    r"[(\[].*[)\]]|m?[gvmas]|(volts?|counts?|n|nm|pa|hz|rpm|.c|-|units?)?|(m|mm|in) ?/ ?s.{0,3}",
    re.I,
)
_ROW_LABEL = re.compile(r"(\w+[ _])?(legend|names?|signals?|titles?|units?)", re.I)
"""What an analyser writes before a row of names or units, in a cell that has no column below."""


def names_and_units(layout: Layout) -> tuple[list[str], list[str]]:
    rows = [cells for line in layout.titles if (cells := heading(layout, line))]
    blank = [""] * layout.n_cells
    # The units stand just below the names, or just above them.
    unit_rows = [row for row in rows[-2:] if _is_units([row[p] for p in layout.filled])]
    units = unit_rows[-1] if unit_rows and len(rows) > 1 else blank
    rows = [row for row in rows if row is not units]
    distinct = [row for row in rows if not _repeats([row[p] for p in layout.filled])]
    return (distinct or rows or [blank])[-1], units


def _repeats(cells: list[str]) -> bool:
    """A row that says the same of most columns, such as ON or AC, is a setting."""
    return any(cells.count(cell) > max(1, len(cells) / 2) for cell in cells if cell)


def _is_units(cells: list[str]) -> bool:
    return any(map(_TIME_UNIT.fullmatch, cells)) or all(map(_UNIT.fullmatch, cells))


def heading(layout: Layout, line: str) -> list[str] | None:
    """The line's cells, if it has a word for most columns."""
    if values_in_titles([layout.dialect.as_words(line)]):
        return None
    cells = _cells(layout, line.lstrip("#%/ ") if is_comment(line) else line)
    filled = [cell for cell in cells if cell]
    words = [cell for cell in filled if layout.dialect.number(cell) is None]
    is_setting = len(words) == 1 and len(filled) > 1 and len(set(filled[1:])) == 1
    if not words or is_setting or len(cells) <= layout.filled[-1]:
        return None
    if 2 * len(filled) < len(layout.filled):
        return None
    if (
        len(filled) == len(layout.filled) + 1
        and layout.filled[0] == 0
        and _ROW_LABEL.fullmatch(cells[0])
    ):
        cells = cells[1:]
    return [" ".join(cell.split()) for cell in cells] + [""] * (layout.n_cells - len(cells))


def _cells(layout: Layout, line: str) -> list[str]:
    cells = layout.dialect.split(line)
    if layout.dialect.delimiter != " " or len(cells) <= layout.n_cells:
        return cells
    # Names may hold spaces themselves. If no way of splitting fits, the columns stay unnamed.
    ways = re.split(r"\s{2,}|\t", line.strip()), re.findall(r"\S+(?: [(\[][^)\]]*[)\]])?", line)
    return next((cells for cells in ways if len(cells) == layout.n_cells), [])
