"""From a CSV or Excel file to a header and numbered rows of text."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import charset_normalizer

from bearinglab.datasets.manifest_columns import column_of
from bearinglab.datasets.manifest_values import number_text
from bearinglab.domain.errors import BearingLabError

MOST_BYTES = 32 * 2**20
MOST_ROWS = 200_000
HEADER_WITHIN = 50
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    rows: dict[int, list[str]]
    """By the number that a spreadsheet shows. Empty rows are left out."""


def read_sheet(path: Path) -> Sheet:
    if path.stat().st_size > MOST_BYTES:
        raise BearingLabError(
            f"{path} is larger than {MOST_BYTES >> 20} MB, the limit for a manifest. "
            "If it is a recording, give its folder."
        )
    readings = _worksheets(path) if path.suffix.lower() in (".xlsx", ".xlsm") else _splittings(path)
    try:
        candidates = [found for rows in readings if (found := _from_header(rows))]
    except (csv.Error, BadZipFile, ParseError, KeyError) as error:
        raise BearingLabError(
            f"Cannot read {path} as a manifest: {error}. Save it again as CSV or xlsx."
        ) from error
    if not candidates:
        raise BearingLabError(
            f"{path} has no column called 'file'. A manifest is a CSV or xlsx table with a header "
            "row; `bearinglab manifest FOLDER` drafts one. If this is a recording, give its folder."
        )
    sheet = max(candidates, key=lambda each: _n_known(each.header))
    if len(sheet.rows) > MOST_ROWS:
        raise BearingLabError(f"{path} has more than {MOST_ROWS} rows, the limit. Split it.")
    return sheet


def _splittings(path: Path) -> Iterator[Iterator[list[str]]]:
    """The text split at each delimiter in turn. The right one reveals the most columns."""
    text = charset_normalizer.from_path(path, cp_isolation=ENCODINGS, threshold=1).best() or ""
    for delimiter in ",;\t|":
        lines = io.StringIO(str(text), newline="")
        yield csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _worksheets(path: Path) -> Iterator[Iterator[list[str]]]:
    import openpyxl

    with path.open("rb") as file:
        for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some programs state a wrong size
            yield ([_cell_text(cell) for cell in row] for row in sheet.iter_rows(values_only=True))


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        return number_text(value)
    return "" if value is None else str(value)


def _from_header(rows: Iterator[list[str]]) -> Sheet | None:
    numbered = ((number, [cell.strip() for cell in row]) for number, row in enumerate(rows, 1))
    filled = ((number, row) for number, row in numbered if any(row))
    top = list(islice(filled, HEADER_WITHIN))
    headers = [(n, row) for n, row in top if any(column_of(cell)[0] == "file" for cell in row)]
    if not headers:
        return None
    first, header = max(headers, key=lambda each: _n_known(each[1]))
    body = [*top, *islice(filled, MOST_ROWS + 1)]
    return Sheet(header, {n: row for n, row in body if n > first and row != header})


def _n_known(header: list[str]) -> int:
    return sum(column_of(cell)[0] is not None for cell in header)
