"""What samples are measured in, and how a sensor's output becomes vibration."""

import re
import unicodedata
from dataclasses import dataclass

from bearinglab.domain.errors import BearingLabError

# Each unit, with its other spellings as `_bare` leaves them.
SPELLINGS = {
    "g": "gs g's gn",
    "mg": "",
    "m/s2": "m/s/s ms-2",
    "mm/s2": "mm/s/s mms-2",
    "m/s": "ms-1",
    "mm/s": "mms-1",
    "in/s": "ips inch/s",
    "m": "",
    "mm": "",
    "um": "micron microns",
    "mil": "mils",
    "Pa": "",
    "V": "volt volts",
    "mV": "millivolt millivolts",
    "counts": "count lsb",
}
VOLTS = {"V": 1.0, "mV": 1e-3}
SENSOR_OUTPUTS = (*VOLTS, "counts")
_UNITS = {each: unit for unit, more in SPELLINGS.items() for each in (unit.lower(), *more.split())}


def known_unit(text: str) -> str | None:
    """The one spelling of a unit, or None if it is not known.

    >>> known_unit("m/s²"), known_unit("[Volts]"), known_unit("bar")
    ('m/s2', 'V', None)
    """
    return _UNITS.get(_bare(text))


def parse_unit(text: str) -> str:
    """As `known_unit`, but an unknown unit is an error."""
    if unit := known_unit(text):
        return unit
    raise BearingLabError(f"The units {text!r} are unknown. Choose from: {', '.join(SPELLINGS)}.")


@dataclass(frozen=True)
class Sensitivity:
    """A sensor gives `value` of `output` for each of `measured`, as in 100 mV/g."""

    value: float
    output: str
    measured: str

    @classmethod
    def parse(cls, text: str) -> Sensitivity:
        """Read what a data sheet prints.

        >>> print(Sensitivity.parse("10,2 mV/(m/s²)"))
        10.2 mV/(m/s2)
        """
        if match := re.fullmatch(r"(\d*[.,]?\d+(?:e[+-]?\d+)?)([a-z]+)/(.+)", _bare(text)):
            if re.fullmatch(r"[1-9]\d{0,2},\d{3}", match[1]):
                raise BearingLabError(
                    f"The comma in the sensitivity {text!r} could mark thousands or decimals. "
                    "Leave it out, or write a point."
                )
            value = float(match[1].replace(",", "."))
            output, measured = known_unit(match[2]), known_unit(match[3])
            if value and output in SENSOR_OUTPUTS and measured and measured not in SENSOR_OUTPUTS:
                return cls(value, output, measured)
        raise BearingLabError(
            f"The sensitivity is {text!r}. Write it with its units, as in 100 mV/g, "
            "10.2 mV/(m/s2) or 16384 counts/g."
        )

    def factor_from(self, units: str | None) -> float | None:
        """What turns samples in `units` into `measured`; None if they are not the output."""
        if self.output == "counts":
            return 1 / self.value if units == "counts" else None
        return VOLTS[units] / VOLTS[self.output] / self.value if units in VOLTS else None

    def __str__(self) -> str:
        measured = f"({self.measured})" if "/" in self.measured else self.measured
        return f"{self.value:.10g} {self.output}/{measured}"


def _bare(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text).casefold()
    plain = plain.replace("\N{GREEK SMALL LETTER MU}", "u").replace("\N{MINUS SIGN}", "-")
    return re.sub(r"[\s()\[\]^*·]", "", plain).replace("sec", "s")
