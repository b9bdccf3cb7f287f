"""What the names of files and folders say about the machine, once their dates are taken out."""

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from bearinglab.datasets.times import MONTH_NAME, YEAR_FIRST, YEAR_LAST, with_months_in_digits
from bearinglab.monitoring.measured import Measured
from bearinglab.monitoring.ordering import CLOCK, is_date, without_suffix

_DATE = rf"(?<!\d)(?:{YEAR_FIRST}|{YEAR_LAST})(?!\d)"
_PERIOD = r"(?:day|week|month|hour)[-_ ]?\d+"
_DATED_FOLDER = re.compile(
    rf"/(?:{YEAR_FIRST}|{YEAR_LAST}|{_PERIOD}|20\d\d(?:[-_./]w?\d\d?){{0,3}})(?=/|$)", re.I
)
_DATE_IN_FOLDER = re.compile(rf"[-_ ]*({_DATE})[-_ ]*")
_MONTH_FOLDER = re.compile(rf"/(?:\d+[-_ ])?{MONTH_NAME}(?:[-_ ]?\d+)?(?=/|$)", re.I)
_DATE_IN_NAME = re.compile(_DATE)
_RUNNING_NUMBER = re.compile(r".*(?<!\d)(?<!ch)(?<!channel)(?<!sensor)(\d+)", re.I)
_COUNTER = re.compile(r"(?<!\d)(?:0\d\d+|\d{6,})$|^\d+$")
_NO_PART_OF_A_NAME = re.compile(rf"\d+ ?(?:rpm|k?hz)|{_PERIOD}|(?<![a-z])copy\b|\(\d+\)", re.I)
_POINT_AT_THE_END = re.compile(
    r"(?:^|[-_/ ])(?:n?de|(?:non[-_ ]?)?drive[-_ ]?end|fan[-_ ]?end|inboard|outboard)"
    r"(?:[-_/ ](?:[hvaxyz]|horizontal|vertical|axial|radial))?$",
    re.I,
)


def subfolders(rows: Sequence[Measured]) -> Callable[[Measured], str]:
    """Gives a row's folder below the one that all share, without what names a date."""
    folder = {row.file: row.file.rpartition(os.sep)[0] for row in rows}
    is_timed = all(row.time for row in rows)
    undated = {each: _undated(each, is_timed) for each in set(folder.values())}
    shared = len(Path(os.path.commonpath(list(undated.values()))).parts)
    below = {each: "/".join(path.parts[shared:]) for each, path in undated.items()}
    return lambda row: below[folder[row.file]]


def folder_name(row: Measured) -> str:
    """The innermost of its folders that is not named for a date."""
    return _undated(str(row.entry.path.parent), bool(row.time)).name


def _undated(folder: str, is_timed: bool) -> Path:
    path = _DATED_FOLDER.sub("", with_months_in_digits(Path(folder).absolute().as_posix()))
    path = _DATE_IN_FOLDER.sub(lambda match: "" if is_date(match[1]) else match[0], path)
    # Without times, files count in the order of their paths, and April would come before March.
    return Path((_MONTH_FOLDER.sub("", path) if is_timed else path) or "/")


def name_stem(file: str) -> str:
    """What a file's name says besides its time, its running number and the speed.

    >>> name_stem("pump2_2024-03-01_1480rpm.wav"), name_stem("fan_0017 - Copy.csv")
    ('pump2', 'fan')
    >>> name_stem("run12_ch3.wav")
    'run_ch3'
    """
    name = _bare_name(file)
    if date := _DATE_IN_NAME.search(name) or CLOCK.search(name):
        name = name[: date.start()] + name[date.end() :]
    elif number := _RUNNING_NUMBER.match(name):
        name = name[: number.start(1)] + name[number.end(1) :]
    return _tidy(name)


def running_number(file: str) -> float:
    """The last number of a file's name; 0 without one."""
    match = _RUNNING_NUMBER.match(_bare_name(file))
    return float(match[1]) if match else 0


def recurring_names(files: Collection[str]) -> dict[str, str | None]:
    """Each file's machine if the same names come back in folder after folder; else empty.

    A number in such a name tells machines apart, unless it is written as a counter.

    >>> recurring_names(["a/pump1.wav", "a/pump2.wav", "b/pump1.wav", "b/pump2.wav"])["b/pump2.wav"]
    'pump2'
    """
    counts = Counter(file.rpartition(os.sep)[2] for file in files)
    if 2 * sum(count for count in counts.values() if count > 1) <= len(files):
        return {}
    names = {file: _tidy(_COUNTER.sub("", CLOCK.sub("", _bare_name(file)))) for file in files}
    is_one = len(set(names.values())) == 1
    return {file: None if is_one else name for file, name in names.items()}


def without_point(machine: str) -> str | None:
    """The machine's own name, if a path gave it with that of a measuring point.

    >>> without_point("pump1/NDE"), without_point("fan_DE_H"), without_point("site/blade")
    ('pump1', 'fan', 'site/blade')
    """
    return _POINT_AT_THE_END.sub("", machine) or None


def _bare_name(file: str) -> str:
    name = with_months_in_digits(without_suffix(file.rpartition(os.sep)[2]))
    return _NO_PART_OF_A_NAME.sub("", name)


def _tidy(name: str) -> str:
    return re.sub(r"[-_. ]+", "_", name).strip("_")
