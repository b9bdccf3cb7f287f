"""Tables for the terminal and for spreadsheets."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from bearinglab.support.storage import written_whole
from bearinglab.support.text import printable

if TYPE_CHECKING:
    import pandas as pd

COLUMN_GAP = 2
FORMULA_START = r"^(?=[=+\-@\t\r])"
QUOTED_OR_ROW_END = re.compile(r'("[^"]*")|\r\n')


def text_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Plain text with one line per row. No cell is wrapped, cut or read as markup.

    >>> print(text_table(["file", "verdict"], [["[red]pump.wav", "outer"]]))
    file           verdict
    -------------  -------
    [red]pump.wav  outer
    """
    from rich.cells import cell_len
    from rich.console import Console
    from rich.segment import Segment, Segments
    from rich.table import Table

    table = Table.grid(padding=(0, COLUMN_GAP))
    columns, total_width = [], 0
    for column in zip(header, *rows, strict=True):
        title, *cells = map(_on_one_line, column)
        width = max(map(cell_len, [title, *cells]))
        table.add_column(width=width, no_wrap=True)
        columns.append(Segments(map(Segment, [title, "-" * width, *cells]), new_lines=True))
        total_width += width + COLUMN_GAP
    # A whole column goes in as one cell, because rich takes several times as long cell by cell.
    table.add_row(*columns)
    console = Console(width=total_width, height=1, legacy_windows=False, force_jupyter=False)
    lines = console.render_lines(table, pad=False)
    return "\n".join("".join(part.text for part in line).rstrip() for line in lines)


def _on_one_line(cell: object) -> str:
    return printable(f"{cell}").replace("\n", r"\n").replace("\t", r"\t")


def write_csv(table: pd.DataFrame, path: Path, *, for_excel: bool = False) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe.

    With `for_excel`, a file that is not plain ASCII starts with a byte order mark, without which
    Excel garbles its accents.
    """
    safe = table.replace(FORMULA_START, "'", regex=True)
    safe.columns = safe.columns.astype(str).str.replace(FORMULA_START, "'", regex=True)
    # The writer quotes a cell's carriage return only if rows end in one too.
    text = safe.to_csv(index=False, lineterminator="\r\n")
    text = QUOTED_OR_ROW_END.sub(lambda match: match[1] or "\n", text)
    encoding = "utf-8-sig" if for_excel and not text.isascii() else "utf-8"
    with written_whole(path) as scratch:
        scratch.write_bytes(text.encode(encoding))
