"""How a text table spells its cells, and how that is told from a few of its lines."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass

DELIMITERS = "\t;|, "

CLOCK = r"(?:(?P<h>\d+):)?(?P<m>\d+):(?P<s>\d\d(?:[.,]\d+)?)"
"""The time of day is all that a rate needs, so the order of day and month never matters."""

_COMMENT = re.compile(r"\s*(#(?!N/A|[A-Z/0]+[!?])|%|//)")
"""Not a spreadsheet's #N/A or #DIV/0!, which stand where a sample should."""

_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?:[ '\u2019\xa0\u202f]\d{3})+(?:\.\d+)?")
_GROUP_MARKS = re.compile(r"[ '\u2019\xa0\u202f]")
_SHORTEST_SIDEWAYS = 32
_CLOCK = re.compile(rf"(?:[\w ,./-]{{1,30}}[ T_])?{CLOCK} ?(?:[AP]M|Z|UTC|[+-]\d\d:?\d\d)?", re.I)
_NUMBER = re.compile(r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?", re.I)
_SPLIT_NUMBER = re.compile(r"[+-]?\d+(,\d+(e[+-]?\d+)?)?", re.I)
_DECIMAL_COMMA = re.compile(r"^ *(-0,\d+|[+-]?\d+,(0\d+|\d+e[+-]?\d+)) *$", re.I | re.M)
_NEGATIVE_SECOND = re.compile(r"\d,-\d")


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    """A space stands for any run of spaces and tabs."""
    decimal: str = "."

    def split(self, line: str) -> list[str]:
        if '"' in line:
            line = " ".join(line.split()) if self.delimiter == " " else line
            cells = next(csv.reader([line], delimiter=self.delimiter, skipinitialspace=True))
        else:
            cells = line.split(None if self.delimiter == " " else self.delimiter)
        return list(map(str.strip, cells))

    def as_words(self, line: str) -> str:
        """A title row in which a delimiter cannot pass for part of a number."""
        return line if self.delimiter != "," or re.search("[:=]", line) else line.replace(",", ";")

    def number(self, cell: str) -> float | None:
        if self.decimal == ",":
            if "." in cell:
                return None
            cell = cell.replace(",", ".")
        try:
            return float(cell.replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            return float(_GROUP_MARKS.sub("", cell)) if _GROUPED.fullmatch(cell) else None


def is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line))


def clock_seconds(cell: str) -> float | None:
    if not (match := _CLOCK.fullmatch(cell)):
        return None
    return 3600 * int(match["h"] or 0) + 60 * int(match["m"]) + float(match["s"].replace(",", "."))


def sniff_dialect(
    rows: Sequence[str], everything: Sequence[str], delimiters: str = DELIMITERS
) -> Dialect:
    """The dialect that makes numbers of most of the cells in `rows`."""

    def cells_of(delimiter: str) -> list[str]:
        return [cell for row in rows for cell in Dialect(delimiter).split(row) if cell]

    def score(delimiter: str) -> float:
        cells = cells_of(delimiter)
        values = sum(bool(_NUMBER.fullmatch(c) or _CLOCK.fullmatch(c)) for c in cells)
        return values / max(1, len(cells))

    text = "".join(rows)
    marks = [mark for mark in delimiters if mark in text]
    present = [mark for mark in marks if 2 * sum(mark in row for row in rows) > len(rows)]
    delimiter = present[0] if len(present) == 1 else max(present, key=score, default=";")
    if delimiter == "," and _is_one_column(rows, everything):
        delimiter = ";"
    if "," not in text or (delimiter == "," and '"' not in text):
        return Dialect(delimiter)
    numbers = [cell for cell in cells_of(delimiter) if _NUMBER.fullmatch(cell)]
    commas, points = (sum(mark in cell for cell in numbers) for mark in ",.")
    return Dialect(delimiter, "," if commas > points else ".")


def sideways_dialect(lines: Sequence[str]) -> Dialect | None:
    """The dialect, if the text is a few lines that each hold a whole signal."""
    if len(lines) > 2 * _SHORTEST_SIDEWAYS or not (rows := [n[:2000] for n in lines if n.strip()]):
        return None
    dialect = sniff_dialect(rows[:1], [])
    cells = dialect.split(rows[0])[:-1]
    is_long = len(cells) >= _SHORTEST_SIDEWAYS and len(dialect.split(lines[0])) > 4 * len(rows)
    return dialect if is_long and all(map(_NUMBER.fullmatch, cells[:-1])) else None


def _is_one_column(rows: Sequence[str], everything: Sequence[str]) -> bool:
    """`12,5` may be two whole numbers, but `-0,5` and `12,05` have a decimal comma."""
    if 10 * sum(bool(_SPLIT_NUMBER.fullmatch(row.strip())) for row in rows) < 6 * len(rows):
        return False
    text = "\n".join(everything)
    return bool(_DECIMAL_COMMA.search(text)) and not _NEGATIVE_SECOND.search(text)
