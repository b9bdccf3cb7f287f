"""Excel workbooks. The sheet that holds the samples is read as the text table that it shows."""

import io
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import openpyxl

from bearinglab.datasets.readers.arrays import MIN_SAMPLES
from bearinglab.datasets.readers.source import HEAD_ROWS, MAX_COLUMNS, Source, require_size
from bearinglab.datasets.readers.text import table_source
from bearinglab.domain.errors import BearingLabError

MAX_UNPACKED_BYTES = 400 * 10**6
"""A full sheet of a million rows, with a time column and eight channels."""


@contextmanager
def open_file(path: Path) -> Iterator[Source]:
    with ZipFile(path) as archive:
        n_bytes = sum(member.file_size for member in archive.infolist())
    require_size(path, n_bytes, MAX_UNPACKED_BYTES, "an unpacked workbook")
    with (
        path.open("rb") as raw,
        warnings.catch_warnings(action="ignore"),
        closing(openpyxl.load_workbook(raw, read_only=True, data_only=True)) as book,
    ):
        data = _as_text(path, _sheet_of_samples(path, book))
    yield table_source(path, lambda: io.BytesIO(data), delimiters="\t")


def _sheet_of_samples(path: Path, book: Any) -> Any:
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    for sheet in visible:
        sheet.reset_dimensions()  # One stray cell can make the stated size billions of cells.
    # Beside a long sheet, a short one holds settings.
    counts = [sum(map(_has_number, islice(sheet.values, 2 * HEAD_ROWS))) for sheet in visible]
    enough = max(MIN_SAMPLES, max(counts) / 4)
    sheets = [sheet for sheet, count in zip(visible, counts, strict=True) if count >= enough]
    if len(sheets) > 1:
        raise BearingLabError(
            f"{path} has samples on each of the sheets {', '.join(s.title for s in sheets)}. "
            "Hide all but one, or save each as a file of its own."
        )
    return (sheets or visible)[0]


def _has_number(row: tuple[object, ...]) -> bool:
    return any(isinstance(value, int | float) for value in row)


def _as_text(path: Path, sheet: Any) -> bytes:
    """One line per row, so that a message's line number is the row's."""
    width = max(map(len, islice(sheet.values, HEAD_ROWS)), default=1)
    text = io.BytesIO()
    for row in sheet.iter_rows(max_col=min(width, MAX_COLUMNS + 1), values_only=True):
        cells = ("" if value is None else " ".join(str(value).split()) for value in row)
        text.write("\t".join(cells).encode() + b"\n")
        require_size(path, text.tell(), MAX_UNPACKED_BYTES, "an unpacked workbook")
    return text.getvalue()
