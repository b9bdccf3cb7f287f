"""Tables for the terminal and for spreadsheets."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from bearinglab.support.storage import written_whole
from bearinglab.support.text import printable

if TYPE_CHECKING:
    import pandas as pd

FORMULA_START = r"^(?=[=+\-@\t\r])"
QUOTED_OR_ROW_END = re.compile(r'("[^"]*")|\r\n')


def text_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    cells = [[_on_one_line(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def _on_one_line(cell: object) -> str:
    return printable(f"{cell}").replace("\n", r"\n").replace("\t", r"\t")


def write_csv(table: "pd.DataFrame", path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = table.replace(FORMULA_START, "'", regex=True)
    safe.columns = safe.columns.astype(str).str.replace(FORMULA_START, "'", regex=True)
    # The writer quotes a cell's carriage return only if rows end in one too.
    text = safe.to_csv(index=False, lineterminator="\r\n")
    with written_whole(path) as scratch:
        scratch.write_bytes(QUOTED_OR_ROW_END.sub(lambda match: match[1] or "\n", text).encode())
