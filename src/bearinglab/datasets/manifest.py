"""A table with one row per recording. docs/own-data.md describes its columns."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

from bearinglab.datasets.files_entry import Entry, named_apart
from bearinglab.datasets.manifest_columns import ORDER_COLUMNS, column_of, find_columns
from bearinglab.datasets.manifest_sheet import read_sheet
from bearinglab.datasets.manifest_values import (
    PULSES,
    RATE,
    RPM,
    from_cell,
    is_restart,
    number_text,
    orders_text,
    to_cell,
    zone_limits,
)
from bearinglab.datasets.readers import is_recording_file
from bearinglab.datasets.times import days_come_first, parse_time
from bearinglab.domain.bearing import FaultOrders
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.units import Sensitivity, parse_unit
from bearinglab.support.text import encodable, with_raw_bytes

if TYPE_CHECKING:
    import pandas as pd

HEADER = ("file", "channel", "rate_hz", "rpm", "label", "bearing_id", "bearing_type", "load")
# These are written only if some recording has a value for them.
OPTIONAL = ("machine", "point", "time", "units", "sensitivity", "tacho", "pulses_per_turn")


def manifest_table(entries: Iterable[Entry], folder: Path) -> pd.DataFrame:
    """A manifest to save in `folder` with reports.tables.write_csv."""
    import pandas as pd

    entries = list(entries)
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
    table = pd.DataFrame(rows, columns=HEADER)
    for name in OPTIONAL:
        if any(values := [getattr(entry, name) for entry in entries]):
            table[name] = [to_cell(value and str(value)) for value in values]
    if any(entry.zone_limits for entry in entries):
        table["velocity_limits"] = [str(entry.zone_limits or "") for entry in entries]
    if any(entry.restart for entry in entries):
        table["restart"] = ["yes" if entry.restart else "" for entry in entries]
    return table


def is_manifest(path: Path) -> bool:
    """Whether a file that was named lists recordings, rather than being one."""
    if path.name.lower().startswith("manifest"):
        return True
    try:
        if path.suffix.lower() != ".xlsx" and not _has_file_column(path):
            return False
        sheet = read_sheet(path)
    except BearingLabError, OSError:  # the reader of recordings will say what is wrong
        return False
    position = [column_of(text)[0] for text in sheet.header].index("file")
    cells = [row[position] for row in sheet.rows.values() if row[position:]]
    names = [cell for cell in cells if cell]
    return 2 * sum(_names_a_recording(name, path.parent) for name in names[:10]) > len(names[:10])


def _has_file_column(path: Path) -> bool:
    if path.suffix.lower() != ".csv" or not path.is_file():
        return False
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        cells = re.split(r"[,;\t|]", file.readline(1000))
    return any(column_of(cell)[0] == "file" for cell in cells)


def _names_a_recording(text: str, folder: Path) -> bool:
    has_suffix = Path(text).suffix[1:2].isalpha()
    return (has_suffix and is_recording_file(Path(text))) or _located(text, folder)[1]


def read_manifest(path: Path, *, allow_missing: bool = False) -> list[Entry]:
    """Raises one error that lists every problem, by row.

    With `allow_missing`, a file that is gone is only its entry's `problem`, unless all are.
    """
    sheet, folder = read_sheet(path), path.absolute().parent
    width = len(sheet.header)
    rows = {n: [*map(from_cell, row), *[""] * (width - len(row))] for n, row in sheet.rows.items()}
    columns, general = find_columns(sheet.header, lambda i: {r[i] for r in rows.values()} - {""})
    units = {name: column_of(sheet.header[position])[1] for name, position in columns.items()}
    if rows and (stated := _unit_row(rows[min(rows)], columns)):
        units |= stated
        del rows[min(rows)]
    dated = [columns[name] for name in ("date", "time") if name in columns]
    day_first = days_come_first(row[position] for row in rows.values() for position in dated)
    entries, problems = [], defaultdict(list)
    first_rows: dict[tuple[str, str | None], int] = {}
    for number, row in rows.items():
        cells = defaultdict(str, {name: row[position] for name, position in columns.items()})
        if not any(cells.values()):
            continue
        entry, found = _entry(number, cells, units, folder, day_first)
        if any(row[width:]):
            found.append("It has more cells than the header. Put quotes around text with commas.")
        first = first_rows.setdefault((entry.name, entry.channel), number)
        if first != number and cells["file"]:
            found.append(f"It repeats the file and channel of row {first}. Remove one.")
        for problem in found:
            problems[problem].append(number)
        entries.append(entry)
    if not entries:
        general.append("It lists no recordings. Add one row for each.")
    if not allow_missing or all(entry.problem for entry in entries):
        for entry in entries:
            if entry.problem and entry.row:
                problems[entry.problem].append(entry.row)
    by_row = sorted(problems.items(), key=lambda item: item[1][0])
    if listed := general + [f"{_rows(rows)}: {problem}" for problem, rows in by_row]:
        raise BearingLabError("\n  ".join([f"Cannot use the manifest {path}:", *listed]))
    return named_apart(entries)


def _entry(
    row: int,
    cells: Mapping[str, str],
    units: Mapping[str, str],
    folder: Path,
    day_first: bool | None,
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
    missing = f"There is no file {cells['file']!r}. Give its path from the manifest."
    four = " ".join(f"{name}={cells[name]}" for name in ORDER_COLUMNS if cells[name])
    own_limits = parsed(
        lambda text: zone_limits(text, units["velocitylimits"]), cells["velocitylimits"]
    )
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
        machine=cells["machine"] or None,
        point=cells["point"] or None,
        time=parsed(lambda text: parse_time(text, day_first), _date_and_time(cells)),
        units=parsed(parse_unit, cells["units"]),
        sensitivity=parsed(
            lambda text: _sensitivity(text, units["sensitivity"]), cells["sensitivity"]
        ),
        tacho=cells["tacho"] or None,
        pulses_per_turn=parsed(PULSES.parse, cells["pulsesperturn"]),
        zone_limits=own_limits or parsed(zone_limits, cells["machineclass"]),
        restart=bool(parsed(is_restart, cells["restart"])),
        row=row,
        problem=missing if cells["file"] and not exists else None,
    )
    return entry, problems


def _date_and_time(cells: Mapping[str, str]) -> str:
    """They may have a column each. A workbook's dates come with the time 00:00:00."""
    date, time = cells["date"], cells["time"]
    if date and re.match(r"\d\d?[:h]\d\d", time):
        return f"{date.removesuffix(' 00:00:00')} {time}"
    return time or date


def _sensitivity(text: str, header_unit: str) -> Sensitivity:
    return Sensitivity.parse(text if "/" in text else f"{text} {header_unit}".strip())


def _unit_row(row: list[str], columns: Mapping[str, int]) -> dict[str, str]:
    """The units, if this row holds those in place of a recording."""
    texts = {name: row[columns[name]] for name in ("rate", "rpm") if name in columns}
    units = {name: column_of(f"{name} ({text})")[1] for name, text in texts.items() if text}
    is_units = all(unit in RATE.units or unit in RPM.units for unit in units.values())
    if "sensitivity" in columns and (text := row[columns["sensitivity"]]):
        units["sensitivity"] = text
    return units if is_units and not row[columns["file"]].strip("[]()-") else {}


def _located(written: str, folder: Path) -> tuple[Path, bool]:
    """The path, and whether a file is there."""
    text = written.replace("\\", "/")
    if os.path.isfile(as_written := os.path.normpath(os.path.join(folder, text))):  # noqa: PTH113, PTH118 (quicker)
        return Path(as_written), True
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
    # Most files lie within the folder, and `relpath` is slow.
    if (text := str(path)).startswith(inside := f"{folder}{os.sep}") and ".." not in text:
        return text.removeprefix(inside).replace(os.sep, "/")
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
