"""The cells of an Excel workbook as text.

openpyxl's usual mode makes an object for every cell of a merged range, and of the rectangle up
to a stray cell. So the rows are streamed, and the merged ranges read from the sheet's XML.
"""

import warnings
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

from bearinglab.datasets.manifest_values import number_text

_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"


def visible_sheets(path: Path, n_rows: int, n_columns: int) -> dict[str, Iterator[list[str]]]:
    """The first rows and columns by sheet. A cell merged downwards counts for each of its rows."""
    import openpyxl

    sheets = {}
    with (
        ZipFile(path) as archive,
        warnings.catch_warnings(action="ignore"),
    ):
        members = _members(archive)
        with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
            for sheet in book.worksheets:
                if sheet.sheet_state == "visible":
                    cells = _filled_cells(sheet, n_rows, n_columns)
                    _fill_down(cells, _merged_ranges(archive, members[sheet.title]))
                    sheets[sheet.title] = _rows(cells)
    return sheets


def _filled_cells(sheet: Any, n_rows: int, n_columns: int) -> dict[int, dict[int, str]]:
    """By row and column, both from 1."""
    rows = sheet.iter_rows(max_row=n_rows, max_col=n_columns, values_only=True)
    return {
        number: {column: _text(value) for column, value in enumerate(row, 1) if value is not None}
        for number, row in enumerate(rows, 1)
        if row.count(None) < len(row)
    }


def _text(value: object) -> str:
    return number_text(value) if isinstance(value, float) else str(value)


def _fill_down(cells: dict[int, dict[int, str]], ranges: Iterator[str]) -> None:
    from openpyxl.utils import range_boundaries

    last_row = max(cells, default=0)
    for column, top, _, bottom in map(range_boundaries, ranges):
        if text := cells.get(top, {}).get(column):
            for row in range(top, min(bottom, last_row) + 1):
                cells.setdefault(row, {})[column] = text


def _rows(cells: dict[int, dict[int, str]]) -> Iterator[list[str]]:
    columns = range(1, max(map(max, cells.values()), default=0) + 1)
    for row in range(1, max(cells, default=0) + 1):
        yield [cells[row].get(column, "") for column in columns] if row in cells else []


def _members(archive: ZipFile) -> dict[str, str]:
    """Where in the archive each sheet is, by its title."""
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {each.attrib["Id"]: each.attrib["Target"] for each in relations}
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    found = {sheet.attrib["name"]: targets[sheet.attrib[_RELATION]] for sheet in sheets}
    return {title: to[1:] if to.startswith("/") else f"xl/{to}" for title, to in found.items()}


def _merged_ranges(archive: ZipFile, member: str) -> Iterator[str]:
    with archive.open(member) as file:
        for _, element in ElementTree.iterparse(file):
            if element.tag.endswith("}mergeCell"):
                yield element.attrib["ref"]
            element.clear()
