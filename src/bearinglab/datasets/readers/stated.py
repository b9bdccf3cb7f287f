"""The sampling rate and shaft speed that a file states by name: in variables or title rows."""

import math
import re
from collections.abc import Iterable, Mapping

from bearinglab.datasets.readers.rates import LOWEST_PLAUSIBLE_HZ, Rate, exact_rate

_RATE = (
    r"(?:(?:fs|sr)(?! \d+\b(?! ?k?hz))|srate|fsamp|sampl(?:e|ing)?[ _-]?(?:rate|freq|frequency))"
)
"""`SR 785` is an analyser, not a rate."""

_RATE_NAME = re.compile(_RATE + r"(hz)?")
_STEP_NAME = re.compile(r"dt|deltat|increment|timestep|sampl(e|ing)(interval|period)")
_RPM_NAME = re.compile(r"(shaft|motor|rotation|rotational|x\d+)?(speed)?rpm")
_VALUE = r"""[\s:=,;"]*(\d+(?:[.,' ]\d{3}(?!\d))*(?:[.,]\d+)?(?:e[+-]?\d+)?)[\s,;"]*"""
_RATE_LINE = re.compile(rf"\b{_RATE}[ _]*[(\[]?(k?)(?:hz|s/s)?[)\]]?{_VALUE}(k?)([a-z]*)", re.I)
_RPM_LINE = re.compile(
    rf"^\W*(?:[a-z]+[ _]+){{0,3}}[(\[]?rpm[)\]]?{_VALUE}$|speed{_VALUE}rpm\b", re.I
)


def stated_rate(values: Mapping[str, float]) -> Rate | None:
    """None unless the names agree on one rate. Small values are shaft rates, as in `fs = 24.9`."""
    named = _by_plain_name(values)
    rates = [value for name, value in named if _RATE_NAME.fullmatch(name)]
    rates = rates or [float(f"{1 / v:.7g}") for name, v in named if _STEP_NAME.fullmatch(name)]
    rates = rates or [value for name, value in named if name in ("rate", "ratehz")]
    hz = _only(rate for rate in rates if rate >= LOWEST_PLAUSIBLE_HZ)
    return exact_rate(hz) if hz else None


def stated_rpm(values: Mapping[str, float]) -> float | None:
    return _only(value for name, value in _by_plain_name(values) if _RPM_NAME.fullmatch(name))


def values_in_titles(lines: Iterable[str]) -> dict[str, float]:
    """Reads lines such as `Sample rate: 25.6 kHz` and `RPM;1797`."""
    values = {}
    for line in lines:
        if (match := _RATE_LINE.search(line)) and match[4].lower() in ("", "hz", "s", "sps"):
            kilo = bool(match[1] or match[3])
            values["fs"] = _number(match[2], grouped=not kilo) * (1000 if kilo else 1)
        if match := _RPM_LINE.search(line):
            values["rpm"] = _number(match[1] or match[2], grouped=True)
    return values


def _number(text: str, *, grouped: bool) -> float:
    """No machine turns at 1.797 rpm or is sampled at 25.600 Hz, so those marks group digits."""
    if grouped:
        text = re.sub(
            r"^(\d{1,2}(?=\.)|\d{1,3}(?!\.))[.,' ](\d{3})(?![\de])", r"\1\2", text, flags=re.I
        )
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


def _by_plain_name(values: Mapping[str, float]) -> list[tuple[str, float]]:
    return [
        (re.sub(r"[\W_]", "", name).lower(), value)
        for name, value in values.items()
        if 0 < value < math.inf
    ]


def _only(values: Iterable[float]) -> float | None:
    distinct = set(values)
    return float(distinct.pop()) if len(distinct) == 1 else None
