"""A pattern such as {machine}_{rpm}_{time}, which says what the parts of a file's name mean."""

import re
from datetime import datetime
from pathlib import Path
from typing import Any

from bearinglab.datasets.manifest_values import RATE, RPM
from bearinglab.datasets.times import SINCE_1970, YEAR_FIRST, YEAR_LAST, parse_time
from bearinglab.domain.bearing import FaultOrders
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import with_zone
from bearinglab.domain.units import parse_unit

_TEXT, _NUMBER = r"[^/]+?", r"\d+(?:[.,]\d+)?"
# For each field: the attribute of an entry that it fills, what it looks like, and how it is read.
FIELDS: dict[str, tuple[str, str, Any]] = {
    "machine": ("machine", _TEXT, str),
    "point": ("point", _TEXT, str),
    "time": ("time", f"{SINCE_1970}|{YEAR_FIRST}|{YEAR_LAST}", parse_time),
    "rpm": ("shaft_rpm", rf"{_NUMBER}(?: ?rpm| ?hz)?", RPM.parse),
    "rate_hz": ("rate_hz", rf"{_NUMBER}(?: ?k?hz|k)?", RATE.parse),
    "label": ("label", _TEXT, str),
    "bearing_id": ("bearing", _TEXT, str),
    "bearing_type": ("orders", _TEXT, FaultOrders.parse),
    "load": ("load", _TEXT, str),
    "units": ("units", _TEXT, parse_unit),
}
_ALIASES = {"rate": "rate_hz", "speed": "rpm", "date": "time", "class": "label"}
_SUFFIXES = r"(?:\.[a-z][a-z0-9]*)?(?:\.gz)?"


class NamePattern:
    """Matches the end of a path, so a file means the same from whichever folder it is reached.

    Parameters
    ----------
    text : fields in braces, `*` for a part to pass over, and `/` between folders. The suffix may
        be left out. `{time:%d-%m-%Y}` gives the time's format, as for `strptime`

    Examples
    --------
    >>> NamePattern("{machine}/{point}_{rpm}").fields(Path("plant/pump 3/drive_end_1797.wav"))
    {'machine': 'pump 3', 'point': 'drive_end', 'shaft_rpm': 1797.0}
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self._time_format = ""
        self._names: list[str] = []
        parts = re.split(r"(\{[^{}]*\}|\*)", text.replace("\\", "/").removeprefix("./"))
        self.n_folders = "".join(parts).count("/")
        self._regex = re.compile("".join(map(self._regex_of, parts)) + _SUFFIXES, re.IGNORECASE)
        if not self._names:
            raise BearingLabError(
                f"The pattern {text!r} has no field. Write it as in {{machine}}_{{rpm}}_{{time}}."
            )

    def fields(self, path: Path) -> dict[str, Any]:
        """What the name says, by the attributes of an entry. Raises if it does not fit."""
        name = "/".join(path.parts[-1 - self.n_folders :])
        if not (match := self._regex.fullmatch(name)):
            raise BearingLabError(
                f"{name} does not fit the pattern {self.text}. Rename or move the file, or "
                "change the pattern; * stands for any text."
            )
        values = {}
        for field in self._names:
            try:
                values[FIELDS[field][0]] = self._value(field, match[field])
            except ValueError as error:
                cause = f"{name}: {str(error).rstrip('.')}."
                if field == "time":
                    cause += " The pattern can give its format, as in {time:%d-%m-%Y}."
                raise BearingLabError(cause) from error
        return values

    def _value(self, field: str, text: str) -> Any:
        if field == "time" and self._time_format:
            return with_zone(datetime.strptime(text, self._time_format))
        return FIELDS[field][2](text)

    def _regex_of(self, part: str) -> str:
        if part in ("*", "{}"):
            return "[^/]*?"
        if not (part.startswith("{") and part.endswith("}")):
            return re.escape(part)
        written, _, time_format = part[1:-1].partition(":")
        field = _ALIASES.get(written.strip().lower(), written.strip().lower())
        if field not in FIELDS or field in self._names or (time_format and field != "time"):
            raise BearingLabError(
                f"The pattern {self.text} cannot use {part}. Use each of these at most once, and "
                f"* for other parts: {', '.join(FIELDS)}."
            )
        self._names.append(field)
        if not time_format:
            return f"(?P<{field}>{FIELDS[field][1]})"
        self._time_format = time_format
        shape = re.sub("%[dmyYHIMSjf]", r"\\d+", re.escape(time_format))
        return f"(?P<time>{re.sub('%.', _TEXT, shape)})"
