"""A moment as a header or a time stamp spells it."""

import re
import warnings
from datetime import datetime

_YEAR = re.compile(r"(?<![\d.,:])\d{4}(?!\d)|\d\.\d\d?\.\d{4}(?!\d)")
_YEAR_FIRST = re.compile(r"\W*\d{4}")
_DOTTED = re.compile(r"\d\d?\.\d\d?\.\d{4}")
"""Those who write dates with dots put the day first."""


def moment_of(text: str) -> datetime | None:
    """None unless the text has one meaning: `1/2/2024` has two. It has a zone only if stated.

    >>> moment_of("13/2/2024 10:00"), moment_of("1/2/2024 10:00")
    (datetime.datetime(2024, 2, 13, 10, 0), None)
    """
    if not _YEAR.search(text):
        return None
    from dateutil import parser

    day_first = (False, False) if _YEAR_FIRST.match(text) else (True, bool(_DOTTED.search(text)))
    # Read twice with other defaults, a date with a part missing comes out differently too.
    defaults = datetime(2000, 1, 1), datetime(2004, 3, 2)
    try:
        with warnings.catch_warnings(action="ignore", category=parser.UnknownTimezoneWarning):
            first, second = (
                parser.parse(text, default=default, dayfirst=order)
                for default, order in zip(defaults, day_first, strict=True)
            )
    except (ValueError, OverflowError):
        return None
    return first if first == second else None
