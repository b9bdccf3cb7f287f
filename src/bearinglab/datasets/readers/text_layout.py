"""Where a text table's numbers start, and which of its columns hold them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from bearinglab.datasets.readers.source import require_few_columns
from bearinglab.datasets.readers.text_cells import (
    Dialect,
    clock_seconds,
    is_comment,
    sniff_dialect,
)
from bearinglab.domain.errors import BearingLabError

_SAMPLE_ROWS = 24
_LONGEST_SIDE_TABLE = 200
_DIGIT = re.compile(r"\d")
_SPOILED = re.compile(r"n/?a|null|none|#.*|[^:=]{0,8}\d[.,\uff0e]\d+\D?", re.I)


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    n_cells: int
    """In a usual row."""
    numbers: tuple[int, ...]
    """The positions of the columns of numbers."""
    clocks: tuple[int, ...]
    """The positions of the columns of times such as 10:32:39.001."""
    titles: tuple[str, ...] = ()
    """The lines above the first row of numbers."""

    @cached_property
    def filled(self) -> list[int]:
        return sorted(self.numbers + self.clocks)

    def value(self, cells: Sequence[str], position: int) -> float | None:
        if position >= len(cells):
            return None
        cell = cells[position]
        return clock_seconds(cell) if position in self.clocks else self.dialect.number(cell)


def find_layout(path: Path, lines: list[str], delimiters: str) -> Layout:
    """Judged from the first lines of a file."""
    # The later lines are past any titles; a spread of them outvotes a footer.
    content = [line for line in lines if line.strip(' \t,;|"')]
    rows = _spread(content[len(content) // 2 :]) or _spread(content)
    dialect = sniff_dialect(rows, content, delimiters)
    table = [dialect.split(row) for row in rows]
    n_cells = Counter(map(len, table)).most_common(1)[0][0] if table else 0
    require_few_columns(path, n_cells)
    numbers, clocks = [], []
    for position in range(n_cells):
        cells = [row[position] for row in table if position < len(row) and row[position]]
        # A channel with many bad cells is still a channel, lest its neighbour be read instead.
        if _at_least(len(cells) // 5 + 1, map(dialect.number, cells)):
            numbers.append(position)
        elif _at_least(len(cells) // 2 + 1, map(clock_seconds, cells)):
            clocks.append(position)
    layout = Layout(dialect, n_cells, tuple(numbers), tuple(clocks))
    start = _first_row(layout, lines) if numbers else None
    if start is None:
        example = f" (one line reads {content[-1][:60]!r})" if content else ""
        raise BearingLabError(
            f"{path} has no rows of numbers{example}. Give a table with one row per sample."
        )
    return Layout(dialect, n_cells, layout.numbers, layout.clocks, tuple(lines[:start]))


def _at_least(count: int, values: Iterable[float | None]) -> bool:
    """Whether that many of the values are numbers. It stops looking once they are."""
    return len(list(islice((value for value in values if value is not None), count))) == count


def _spread(lines: list[str]) -> list[str]:
    picked = lines[:: max(1, len(lines) // _SAMPLE_ROWS)]
    return [line for line in picked if _DIGIT.search(line) and not is_comment(line)]


def _first_row(layout: Layout, lines: list[str]) -> int | None:
    under_heading = False
    for index, line in enumerate(lines):
        cells = layout.dialect.split(line)
        if is_comment(line) or len(cells) <= layout.filled[-1]:
            continue
        found = [layout.value(cells, position) is not None for position in layout.filled]
        lead = cells[layout.filled[0]]
        if found[0] or (not lead and any(found)):
            following = lines[index + 1 : index + _LONGEST_SIDE_TABLE]
            is_setting = _has_new_heading(layout, following, lines[:index])
            if not is_setting and not _only_numbers_the_columns(layout, cells, following[:8]):
                return index
        elif under_heading and all(found[1:]):
            # A first row with a spoiled cell is to be reported, not taken for the heading.
            after = layout.dialect.number("".join(lines[index + 1 : index + 2]))
            if _SPOILED.fullmatch(lead) or (line == '""' and after is not None):
                return index
        under_heading = not any(found)
    return None


def _has_new_heading(layout: Layout, following: list[str], titles: list[str]) -> bool:
    """True within a table of settings or events: another heading comes before the next sample."""
    for line in following:
        cells = layout.dialect.split(line)
        filled = [position for position, cell in enumerate(cells) if cell]
        values = [layout.value(cells, p) for p in layout.filled if p in filled]
        if any(value is not None for value in values):
            if None not in values and filled[-1] < layout.n_cells:
                return False
            continue
        words = [cell for cell in cells if cell and not _SPOILED.fullmatch(cell)]
        if len(words) >= max(2, len(layout.filled)) and line not in titles and not is_comment(line):
            return True
    return False


def _only_numbers_the_columns(layout: Layout, cells: list[str], following: list[str]) -> bool:
    """pandas heads unnamed columns `0,1,2`, or `,0` after an index."""
    named = cells[1:] if not cells[0] and 0 in layout.filled else cells
    if len(cells) < 2 or named != [str(position) for position in range(len(named))]:
        return False
    return (
        not cells[0]
        or len(cells) > 2
        or all(
            layout.dialect.decimal in cell
            for line in following
            for cell in layout.dialect.split(line)
        )
    )
