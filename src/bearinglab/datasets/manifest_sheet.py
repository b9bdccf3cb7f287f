"""From a CSV or Excel file to a header and numbered rows of text."""

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from zipfile import ZipFile

from bearinglab.datasets.manifest_columns import column_of
from bearinglab.datasets.manifest_workbook import visible_sheets
from bearinglab.datasets.readers.decoding import decoded
from bearinglab.domain.errors import BearingLabError

MOST_BYTES = 32 * 2**20
MOST_ROWS = 200_000
MOST_COLUMNS = 100
HEADER_WITHIN = 50


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    rows: dict[int, list[str]]
    """By the number that a spreadsheet shows. Empty rows are left out."""


def read_sheet(path: Path) -> Sheet:
    _require_small(path, path.stat().st_size)
    sheet = _from_workbook(path) if path.suffix.lower() in (".xlsx", ".xlsm") else _from_text(path)
    if sheet is None:
        raise BearingLabError(
            f"{path} has no column called 'file'. A manifest is a CSV or xlsx table with a header "
            "row; `bearinglab manifest FOLDER` drafts one. If this is a recording, give its folder."
        )
    if max(sheet.rows, default=0) > MOST_ROWS:
        raise BearingLabError(f"{path} has more than {MOST_ROWS} rows, the limit. Split it.")
    return sheet


def _require_small(path: Path, n_bytes: int) -> None:
    if n_bytes > MOST_BYTES:
        raise BearingLabError(
            f"{path} holds more than {MOST_BYTES >> 20} MB, the limit for a manifest. "
            "If it is a recording, give its folder."
        )


def _from_text(path: Path) -> Sheet | None:
    lines = io.StringIO(str(decoded(path.read_bytes())), newline=None).readlines()

    def n_columns(delimiter: str) -> int:
        tops = (line[:10_000] for line in lines[:HEADER_WITHIN])
        rows = (next(csv.reader([line], delimiter=delimiter), []) for line in tops)
        return max(map(_header_score, rows), default=0)

    delimiter = max(",;\t|", key=n_columns)
    if not n_columns(delimiter):
        return None
    # Unless strict, a quote that is never closed would swallow the rows below it.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return _from_rows(reader)
    except csv.Error as error:
        raise BearingLabError(
            f"Cannot read {path} at line {reader.line_num}: {error}. "
            "Look for a stray quotation mark there or above."
        ) from error


def _from_workbook(path: Path) -> Sheet | None:
    try:
        with ZipFile(path) as archive:
            _require_small(path, sum(member.file_size for member in archive.infolist()))
        cells = visible_sheets(path, MOST_ROWS + 1, MOST_COLUMNS)
    except BearingLabError, PermissionError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise BearingLabError(f"Cannot read {path}: {error}. Save it again as xlsx.") from error
    sheets = {title: found for title, rows in cells.items() if (found := _from_rows(rows))}
    most = max((_header_score(sheet.header) for sheet in sheets.values()), default=0)
    titles = [title for title, sheet in sheets.items() if _header_score(sheet.header) == most]
    if len(titles) > 1:
        raise BearingLabError(
            f"{path} has a manifest on each of the sheets {', '.join(titles)}. Join them, or hide "
            "all but one."
        )
    return sheets[titles[0]] if titles else None


def _from_rows(rows: Iterable[list[str]]) -> Sheet | None:
    numbered = enumerate(([cell.strip() for cell in row] for row in rows), 1)
    top = list(islice(numbered, HEADER_WITHIN))
    first, header = max(top, key=lambda each: _header_score(each[1]), default=(0, []))
    if not _header_score(header):
        return None
    body = [*top[first:], *islice(numbered, MOST_ROWS)]
    return Sheet(header, {number: row for number, row in body if any(row) and row != header})


def _header_score(row: list[str]) -> int:
    """How many columns it names, if the file column is among them."""
    names = {column_of(cell)[0] for cell in row[:MOST_COLUMNS]} - {None}
    return len(names) if "file" in names else 0
