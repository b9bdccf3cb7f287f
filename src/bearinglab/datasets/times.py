"""Times of acquisition, as people write them in tables and in file names."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import with_zone

EXAMPLE = "2024-03-01 14:30"
SPREADSHEET_DAY_ZERO = datetime(1899, 12, 30)
# Hours from UTC. Names that stand for several zones, such as CST and IST, are left out.
ZONES = {"UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
ZONES |= {"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}

_MARK = r"[-._:/ ]"
_CLOCK = r"[T_ ./-]{0,3}(\d\d)[-._:h]?(\d\d)(?:[-._:m]?(\d\d)(\.\d{1,6})?s?)?"
_ZONE = r"(Z(?![a-z])|\+\d\d:?\d\d)"
YEAR_FIRST = rf"((?:19|20)\d\d){_MARK}?(\d\d){_MARK}?(\d\d)(?:{_CLOCK}{_ZONE}?)?"
YEAR_LAST = rf"(\d\d?)[-._/](\d\d?)[-._/]((?:19|20)\d\d)(?:{_CLOCK})?"
SINCE_1970 = r"1\d{9}(?:\d{3})?"  # in seconds or milliseconds
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH_NAME = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>(?:19|20)\d\d)"
_MONTH, _GAP = rf"(?<![a-z])(?P<month>{MONTH_NAME})", r"[-_., ]{0,2}"
_ANY_MONTH = re.compile(MONTH_NAME, re.I)
_WORDED_DATES = [
    re.compile(rf"(?<!\d){_GAP.join(parts)}(?!\d)", re.I)
    for parts in ((_DAY, _MONTH, _YEAR), (_MONTH, _DAY, _YEAR), (_YEAR, _MONTH, _DAY))
]
_IN_A_NAME = re.compile(rf"(?<!\d){YEAR_FIRST}(?!\d)")
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)[-./] ?(\d\d?)[-./] ?(?:\d{4}|\d\d)(?!\d)")


def with_months_in_digits(name: str) -> str:
    """The name, with the year first in any date that spells out its month.

    >>> with_months_in_digits("fan_1-Mar-2024_1430.wav")
    'fan_2024-03-01_1430.wav'
    """

    def in_digits(date: re.Match[str]) -> str:
        month = MONTHS.index(date["month"][:3].lower()) + 1
        return f"{date['year']}-{month:02}-{int(date['day']):02}"

    if _ANY_MONTH.search(name):
        for worded in _WORDED_DATES:
            name = worded.sub(in_digits, name)
    return name


def time_in_name(name: str) -> datetime | None:
    """The first date in a file's name that begins with its year or spells out its month.

    >>> time_in_name("2004.02.12.10.32.39").strftime("%d %B %Y, %X")
    '12 February 2004, 10:32:39'
    """
    for match in _IN_A_NAME.finditer(with_months_in_digits(name)):
        with suppress(ValueError):  # digits that only look like a date
            return _year_first(match)
    return None


def days_come_first(texts: Iterable[str]) -> bool | None:
    """What dates such as 13/02/2024 show of their column's order; None if they leave it open."""
    dates = [match for text in texts if (match := _DAY_AND_MONTH.search(text))]
    first, second = (any(int(date[part]) > 12 for date in dates) for part in (1, 2))
    return first if first != second else None


def parse_time(text: str, day_first: bool | None = None) -> datetime:
    """A date, with or without a time of day and a zone. `day_first` settles 01/02/2024.

    >>> parse_time("1 March 2024 2:30 pm UTC+1").isoformat()
    '2024-03-01T14:30:00+01:00'
    """
    try:
        return with_zone(_parse(text.strip(), day_first))
    except BearingLabError:
        raise
    except (ValueError, OverflowError) as error:
        raise BearingLabError(
            f"The time {text!r} is not a whole date. Write it as in {EXAMPLE}."
        ) from error


def _parse(text: str, day_first: bool | None) -> datetime:
    with suppress(ValueError):
        if re.match(r"\d{4}-\d\d-\d\d([T ]\d\d:|$)", text):
            return datetime.fromisoformat(text)
    if re.fullmatch(rf"{SINCE_1970}(\.\d+)?", text):
        is_in_ms = len(text.partition(".")[0]) > 10
        return datetime.fromtimestamp(float(text) / (1000 if is_in_ms else 1), UTC)
    if re.fullmatch(r"[3-6]\d{4}([.,]\d+)?", text):  # a spreadsheet's count of days
        days = float(text.replace(",", "."))
        return SPREADSHEET_DAY_ZERO + timedelta(seconds=round(days * 86400))
    if match := re.fullmatch(YEAR_FIRST, text):
        return _year_first(match)
    if match := re.fullmatch(YEAR_LAST, text):
        first, second, year, hour, minute, seconds, fraction = match.groups("")
        clock = f"{hour or 0}:{minute or '00'}:{seconds or '00'}{fraction}"
        return _in_words(f"{first}/{second}/{year} {clock}", text, day_first)
    return _in_words(text, text, day_first)


def _year_first(match: re.Match[str]) -> datetime:
    year, month, day, hour, minute, second, fraction, zone = match.groups("")
    clock = f"{hour or '00'}:{minute or '00'}:{second or '00'}{fraction}{zone}"
    return with_zone(datetime.fromisoformat(f"{year}-{month}-{day}T{clock}"))


def _in_words(text: str, written: str, day_first: bool | None) -> datetime:
    from dateutil import parser

    if date := _DAY_AND_MONTH.search(text):
        day_first = days_come_first([text]) if day_first is None else day_first
        if day_first is None and int(date[1]) != int(date[2]) and int(date[1]) <= 12:
            raise BearingLabError(
                f"The time {written!r} could begin with the day or with the month. "
                f"Write the year first, as in {EXAMPLE}."
            )
    text = re.sub(r"(?:UTC|GMT)(?=[+-])", "", text)  # dateutil would turn the sign round
    # It fills in what is missing from a default, so two defaults show whether anything is.
    one, other = (
        parser.parse(text, default=default, dayfirst=bool(date and day_first), tzinfos=_offset_s)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    if one != other:
        raise ValueError(text)
    return one


def _offset_s(name: str | None, offset_s: int | None) -> int | None:
    if name is None or offset_s is not None:
        return offset_s
    if name not in ZONES:
        raise BearingLabError(f"The time zone {name} is unclear. Write its offset, as in +01:00.")
    return ZONES[name] * 3600
