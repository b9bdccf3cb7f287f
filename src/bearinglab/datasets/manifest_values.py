"""The text of a manifest's cells, in both directions."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass

from bearinglab.domain.bearing import CATALOGUE, FaultOrders
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.levels import ZoneLimits

BLANKS = ("n/a", "#n/a", "na", "nan", "null", "?", "-", "\N{EN DASH}", "\N{EM DASH}")
YES, NO = ("yes", "y", "true", "1", "x"), ("no", "n", "false", "0")
# reports.tables.write_csv puts an apostrophe before text that a spreadsheet would run.
GUARDED = re.compile(r"'+[=+\-@]")
TWO_READINGS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class Quantity:
    name: str
    units: Mapping[str, float]
    """Factors, by the unit's name without slashes."""
    low: float
    high: float
    example: str

    def parse(self, text: str, header_unit: str = "") -> float:
        """1,250 is read both ways, and accepted if only one reading is within the limits."""
        compact = re.sub(r"[\s'\N{RIGHT SINGLE QUOTATION MARK}]", "", text.lower())
        match = re.fullmatch(r"\+?([\d.,]+(?:e[+-]?\d+)?)(.*)", compact)
        if match and not match[2] and header_unit not in self.units:
            raise BearingLabError(
                f"The header of {self.name} has the unknown unit {header_unit!r}. "
                f"Leave that out, and write values as in {self.example}."
            )
        factor = self.units.get(match[2].replace("/", "") or header_unit) if match else None
        if not match or not factor or not (readings := _readings(match[1])):
            raise BearingLabError(f"{self.name} is {text!r}. Write it as in {self.example}.")
        scaled = [each if factor == 1 else round(each * factor, 6) for each in readings]
        possible = [value for value in scaled if self.low <= value <= self.high]
        if len(possible) > 1:
            raise BearingLabError(
                f"{self.name} {text!r} could mean {possible[0]:g} or {possible[1]:g}. "
                "Leave out the thousands separator, or add a fourth decimal."
            )
        if not possible:
            raise BearingLabError(
                f"{self.name} is {text!r}, outside {self.low:g} to {self.high:.0f}. "
                f"Write it as in {self.example}."
            )
        return possible[0]


RATE = Quantity(
    "rate",
    dict.fromkeys(("", "hz", "ss", "sps", "sampless"), 1) | dict.fromkeys(("k", "khz", "kss"), 1e3),
    100,
    1e7,
    "12000 or 12 kHz",
)
RPM = Quantity(
    "rpm",
    dict.fromkeys(("", "rpm", "1min", "min", "rmin", "revmin"), 1) | {"hz": 60, "rps": 60},
    0.01,
    5e5,
    "1797 or 29.95 Hz",
)
PULSES = Quantity("pulses_per_turn", {"": 1}, 0.001, 1e5, "1 or 60")


def _readings(digits: str) -> list[float]:
    readings = []
    if re.fullmatch(r"(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", digits):
        readings.append(float(digits.replace(",", ".")))
    if match := re.fullmatch(r"([1-9]\d{0,2}(?:([.,])\d{3})+)(?:(?!\2)[.,](\d+))?", digits):
        readings.append(float(f"{re.sub('[.,]', '', match[1])}.{match[3] or 0}"))
    return readings


def zone_limits(text: str, header_unit: str = "") -> ZoneLimits:
    if header_unit not in ("", "mms"):
        raise BearingLabError("The header of velocity_limits names a unit other than mm/s.")
    return ZoneLimits.parse(text)


def is_restart(text: str) -> bool:
    if text.casefold() not in (*YES, *NO):
        raise BearingLabError(f"restart is {text!r}. Write yes, or leave it empty.")
    return text.casefold() in YES


def number_text(value: float | None) -> str:
    """Exact, and never of a form that could be taken for thousands."""
    text = "" if value is None else repr(float(value)).removesuffix(".0")
    return f"{text}0" if TWO_READINGS.fullmatch(text) else text


def orders_text(orders: FaultOrders | None) -> str:
    if orders is None:
        return ""
    spelt_out = " ".join(f"{name}={float(value)!r}" for name, value in asdict(orders).items())
    return next((name for name, known in CATALOGUE.items() if known == orders), spelt_out)


def from_cell(cell: str) -> str:
    if cell.casefold() in BLANKS:
        return ""
    return cell[1:] if _needs_guard(cell) and cell.startswith("'") else cell


def to_cell(text: str | None) -> str:
    """Adds an apostrophe where `from_cell` would otherwise change the text."""
    return f"'{text}" if text and _needs_guard(text) else text or ""


def _needs_guard(text: str) -> bool:
    return bool(GUARDED.match(text)) or text.lstrip("'").casefold() in BLANKS
