"""A table with one row per recording. docs/own-data.md describes its columns."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

from bearinglab.datasets.files_entry import Entry, spelt_alike
from bearinglab.datasets.manifest_columns import ORDER_COLUMNS, column_of, find_columns
from bearinglab.datasets.manifest_sheet import read_sheet
from bearinglab.datasets.manifest_values import (
    RATE,
    RPM,
    from_cell,
    number_text,
    orders_text,
    to_cell,
)
from bearinglab.domain.bearing import FaultOrders
from bearinglab.domain.errors import BearingLabError
from bearinglab.support.text import encodable, with_raw_bytes

if TYPE_CHECKING:
    import pandas as pd

HEADER = ("file", "channel", "rate_hz", "rpm", "label", "bearing_id", "bearing_type", "load")


def manifest_table(entries: Iterable[Entry], folder: Path) -> "pd.DataFrame":
    """A manifest to save in `folder` with reports.tables.write_csv."""
    import pandas as pd

    rows = [
        (
            to_cell(encodable(_relative(entry.path, Path(folder)))),
            to_cell(None if entry.channel is None else str(entry.channel)),
            number_text(entry.rate_hz),
            number_text(entry.shaft_rpm),
            to_cell(entry.label),
            to_cell(entry.bearing),
            orders_text(entry.orders),
            to_cell(entry.load),
        )
        for entry in entries
    ]
    return pd.DataFrame(rows, columns=HEADER)


def read_manifest(path: Path) -> list[Entry]:
    """Raises one error that lists every problem, by row."""
    sheet, folder = read_sheet(path), path.absolute().parent
    width = len(sheet.header)
    rows = {n: [*map(from_cell, row), *[""] * (width - len(row))] for n, row in sheet.rows.items()}
    columns, general = find_columns(sheet.header, lambda i: {r[i] for r in rows.values()} - {""})
    units = {name: column_of(sheet.header[position])[1] for name, position in columns.items()}
    if rows and (stated := _unit_row(rows[min(rows)], columns)):
        units |= stated
        del rows[min(rows)]
    entries, problems = [], defaultdict(list)
    first_rows: dict[tuple[str, str | None], int] = {}
    for number, row in rows.items():
        cells = defaultdict(str, {name: row[position] for name, position in columns.items()})
        if not any(cells.values()):
            continue
        entry, found = _entry(cells, units, folder)
        if any(row[width:]):
            found.append("It has more cells than the header. Put quotes around text with commas.")
        first = first_rows.setdefault((entry.name, entry.channel), number)
        if first != number and cells["file"]:
            found.append(f"It repeats the file and channel of row {first}. Remove one.")
        for problem in found:
            problems[problem].append(number)
        entries.append(replace(entry, row=number))
    if not entries:
        general.append("It lists no recordings. Add one row for each.")
    if listed := general + [f"{_rows(rows)}: {problem}" for problem, rows in problems.items()]:
        raise BearingLabError("\n  ".join([f"Cannot use the manifest {path}:", *listed]))
    return spelt_alike(named_apart(entries))


def named_apart(entries: list[Entry]) -> list[Entry]:
    """Channels of one file get names of their own, and share a take."""
    counts = Counter(entry.name for entry in entries)
    return [
        replace(entry, name=f"{entry.name}:{entry.channel}", take=entry.name)
        if counts[entry.name] > 1 and entry.channel
        else entry
        for entry in entries
    ]


def _entry(
    cells: Mapping[str, str], units: Mapping[str, str], folder: Path
) -> tuple[Entry, list[str]]:
    problems = []

    def parsed(parse: Callable[[str], Any], text: str) -> Any:
        try:
            return parse(text) if text else None
        except BearingLabError as error:
            problems.append(str(error))
            return None

    path, exists = _located(cells["file"], folder)
    if not cells["file"]:
        problems.append("It names no file. Fill that in, or remove the row.")
    elif not exists:
        problems.append(f"There is no file {cells['file']!r}. Give its path from the manifest.")
    four = " ".join(f"{name}={cells[name]}" for name in ORDER_COLUMNS if cells[name])
    entry = Entry(
        path=path,
        name=_relative(path, folder),
        channel=cells["channel"] or None,
        rate_hz=parsed(lambda text: RATE.parse(text, units["rate"]), cells["rate"]),
        shaft_rpm=parsed(lambda text: RPM.parse(text, units["rpm"]), cells["rpm"]),
        label=cells["label"] or None,
        bearing=cells["bearingid"] or None,
        orders=parsed(_orders, four or cells["orders"] or cells["bearingtype"]),
        load=cells["load"] or None,
    )
    return entry, problems


def _unit_row(row: list[str], columns: Mapping[str, int]) -> dict[str, str]:
    """The units, if this row holds those in place of a recording."""
    texts = {name: row[columns[name]] for name in ("rate", "rpm") if name in columns}
    units = {name: column_of(f"{name} ({text})")[1] for name, text in texts.items() if text}
    is_units = all(unit in RATE.units or unit in RPM.units for unit in units.values())
    return units if is_units and not row[columns["file"]].strip("[]()-") else {}


def _located(written: str, folder: Path) -> tuple[Path, bool]:
    """The path, and whether a file is there."""
    text = written.replace("\\", "/")
    # macOS stores accents apart from their letters. Links stay unresolved, to keep names stable.
    spellings = [text, normalize("NFC", text), normalize("NFD", text)]
    spellings.append(with_raw_bytes(written).replace("\\", "/"))  # a name that is not UTF-8
    paths = [os.path.normpath(folder / spelling) for spelling in spellings]
    found = next(filter(os.path.isfile, paths), None)
    return Path(found or paths[0]), found is not None


@cache
def _orders(text: str) -> FaultOrders:
    return FaultOrders.parse(text)


def _relative(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # on another Windows drive
        return path.as_posix()


def _rows(numbers: list[int]) -> str:
    """As in "Rows 2-40, 45"."""
    members = set(numbers)
    firsts = [number for number in numbers if number - 1 not in members]
    lasts = [number for number in numbers if number + 1 not in members]
    runs = (f"{a}" if a == b else f"{a}-{b}" for a, b in zip(firsts, lasts, strict=True))
    return f"Row{'s' if len(numbers) > 1 else ''} {', '.join(runs)}"
