"""What a file states by name, in variables or title rows: rate, speed, unit, time and place."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from bearinglab.datasets.readers.rates import LOWEST_PLAUSIBLE_HZ, Rate, exact_rate
from bearinglab.datasets.readers.source import Column, Role
from bearinglab.datasets.times import parse_time
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.units import known_unit

NOT_THE_SHAFTS = re.compile(
    r"(?<![a-z])(rated|nom(inal)?|nameplate|max(imum)?|min(imum)?(?<!/min)(?<!per min)|limit\w*"
    r"|range|set ?point|target|sync(hronous)?|critical|alarm|trip|threshold|nenn\w*)(?![a-z])",
    re.I,
)
"""Words that make a speed a rating or a setting."""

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
_KEY_AND_VALUE = re.compile(r"""\W*([A-Za-z][\w ./-]*?)[\s"]*[:=;,\t][\s:=;,"]*(.*?)[\s;,"]*""")
_START = r"((start|acquisition|measurement|recording|trigger) ?)?"
_KEYS = {
    "machine": r"(machine|asset|equipment)( (name|id))?",
    "point": r"((measur\w+|meas) )?point( (name|id))?|(sensor|measur\w+) (location|position)",
    "unit": r"((y|vert\w*|engineering) )?units?",
    "date": rf"{_START}(date ?(and )?time|date|time ?stamp)|start|recorded|acquired|datum",
    "time": rf"{_START}time|zeit|uhrzeit",
    "kind": r"((data|signal|function|measurement) )?type|domain|function|(x|horz) (axis|units?)",
}
_SPECTRAL = re.compile(r"spe[ck]tr(um|al)|\b(fft|psd)\b|^freq(uency)?\b|^k?hz$", re.I)
_WAVEFORM = re.compile(r"time|wave|analy[sz]er|converter|inverter", re.I)
"""A `Type` may also be that of the instrument or of the drive."""
_YEAR = re.compile(r"(?<![\d.,:])\d{4}(?!\d)|\d\.\d\d?\.\d{4}(?!\d)")
_DOTTED_DATE = re.compile(r"\d\d?\.\d\d?\.\d{4}")
"""Those who write dates with dots put the day first."""
_BRACKETED_UNIT = re.compile(r"[(\[]([^()\[\]]*[^\d()\[\]][^()\[\]]*)[)\]]\s*$")
_UNIT_SUFFIX = re.compile(r"(?:_| in |\w / )(g|mg|mps2|mm?/s.{0,2})$")
"""Not `_v`, which is as often a vertical sensor as a voltage."""


def describe(columns: Sequence[Column], lines: Sequence[str]) -> None:
    """Fills in what lines such as `Machine: Pump 3` say, where the columns do not know it yet."""
    numbers, texts = values_in_titles(lines), _texts_in_titles(lines)
    rate, shaft_rpm = stated_rate(numbers), stated_rpm(numbers)
    date, time, kind = (texts.get(key, "") for key in ("date", "time", "kind"))
    start = moment_of(time) or moment_of(f"{date} {time}") or moment_of(date)
    speeds = [f"{rpm:g}" for rpm in _speeds_in_titles(lines)]
    for column in columns:
        if len(speeds) > 1:
            column.flags += (f"states several speeds ({', '.join(speeds)} rpm), so none counts",)
        column.rate, column.shaft_rpm = column.rate or rate, column.shaft_rpm or shaft_rpm
        column.time = column.time or start
        column.machine = column.machine or texts.get("machine")
        column.point = column.point or texts.get("point")
        if not column.unit and not unit_in_heading(column.name):
            column.unit = known_unit(texts.get("unit", "")) or ""
        if column.role is None and _SPECTRAL.search(kind) and not _WAVEFORM.search(kind):
            column.role = Role.SPECTRUM


def moment_of(text: str) -> datetime | None:
    """None unless the text has a whole year and one meaning: `1/2/2024` has two."""
    day_first = True if _DOTTED_DATE.search(text) else None
    try:
        return parse_time(text, day_first) if _YEAR.search(text) else None
    except BearingLabError:
        return None


def unit_in_heading(name: str) -> str:
    """What stands in the place of a unit, as in `accel [g]` and `accel_g`; or nothing."""
    match = _BRACKETED_UNIT.search(name) or _UNIT_SUFFIX.search(name)
    return match[1].strip() if match else ""


def _texts_in_titles(lines: Iterable[str]) -> dict[str, str]:
    """The first value under each of _KEYS."""
    texts: dict[str, str] = {}
    for line in lines:
        if (match := _KEY_AND_VALUE.fullmatch(line[:200])) and match[2]:
            key = " ".join(re.split(r"[\W_]+", match[1].lower())).strip()
            for field, spellings in _KEYS.items():
                if re.fullmatch(spellings, key):
                    texts.setdefault(field, match[2])
    return texts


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


def values_in_titles(lines: Sequence[str]) -> dict[str, float]:
    """Reads lines such as `Sample rate: 25.6 kHz` and `RPM;1797`."""
    values: dict[str, float] = {}
    for line in lines:
        if (match := _RATE_LINE.search(line)) and match[4].lower() in ("", "hz", "s", "sps"):
            kilo = bool(match[1] or match[3])
            values["fs"] = _number(match[2], grouped=not kilo) * (1000 if kilo else 1)
    if speeds := _speeds_in_titles(lines):
        values["rpm"] = speeds[0] if len(speeds) == 1 else math.nan
    return values


def _speeds_in_titles(lines: Sequence[str]) -> list[float]:
    """The different speeds that may be the shaft's."""
    speeds = []
    for line in lines:
        for match in _RPM_LINE.finditer(line):
            # Its own words reach back to the number before, and on into a bracket.
            before = re.split(r"\d", line[: match.start()])[-1]
            bracket = re.sub(r"(\s*\(.*?\))?.*", r"\1", line[match.end() :], count=1)
            if not NOT_THE_SHAFTS.search(before + match[0] + bracket):
                speeds.append(_number(match[1] or match[2], grouped=True))
    return list(dict.fromkeys(speeds))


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
