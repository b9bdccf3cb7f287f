"""A user's own table of bearing types, as text."""

import csv
import json
import os
import re
from pathlib import Path

from bearinglab.domain.errors import BearingLabError

VARIABLE = "BEARINGLAB_BEARINGS"
MOST_BYTES = 16 * 2**20
_TYPE_COLUMNS = ("type", "bearing type", "bearing", "designation", "name")
_GEOMETRY_COLUMNS = {
    "balls": r"(n|number of) balls",
    "ball": r"ball diameter",
    "pitch": r"pitch diameter",
    "angle": r"(contact )?angle( deg\w*)?",
}


def table_path() -> Path | None:
    """The CSV file that the environment names, if any."""
    return Path(named).expanduser() if (named := os.environ.get(VARIABLE)) else None


def read_table(path: Path) -> list[tuple[str, dict[str, str]]]:
    """Each row's type, and its filled cells by their column's name in lower case."""
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
        lines = data.decode(json.detect_encoding(data), errors="replace").splitlines()
        found = next(filter(None, (_rows(lines, delimiter) for delimiter in ",;\t|")), None)
    except (OSError, csv.Error) as error:
        raise BearingLabError(f"Cannot read {path}: {error}. Correct {VARIABLE}.") from error
    if len(data) > MOST_BYTES or not found:
        raise BearingLabError(
            f"{path} is no table of bearings. {VARIABLE} names a CSV file of up to "
            f"{MOST_BYTES >> 20} MB with the column type, and bpfi, bpfo, bsf and ftf or balls, "
            "ball, pitch and angle."
        )
    return found


def _rows(lines: list[str], delimiter: str) -> list[tuple[str, dict[str, str]]]:
    rows = ([cell.strip() for cell in row] for row in csv.reader(lines, delimiter=delimiter))
    for row in rows:
        header = list(map(_column_name, row))
        key = next((name for name in _TYPE_COLUMNS if name in header), None)
        if key and len(header) > 1:
            filled = ({n: c for n, c in zip(header, each, strict=False) if c} for each in rows)
            return [(cells[key], cells) for cells in filled if key in cells]
    return []


def _column_name(heading: str) -> str:
    words = re.sub(r"[\W_]+", " ", heading.lower()).strip()
    return next((n for n, form in _GEOMETRY_COLUMNS.items() if re.fullmatch(form, words)), words)
