"""The 161 records of the Case Western Reserve University Bearing Data Center."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from bearinglab.domain.bearing import HEALTHY


@dataclass(frozen=True)
class CwruRecord:
    number: int
    rate_hz: int
    end: str  # "drive" or "fan"; empty for the healthy bearing
    fault: str
    diameter_mil: int
    clock: int  # position of an outer-race fault; otherwise 0
    load_hp: int
    nominal_rpm: int
    sha256: str

    @property
    def file_name(self) -> str:
        return f"{self.number}.mat"

    @property
    def bearing(self) -> str:
        """One physical bearing was recorded at every load, rate and clock position."""
        if self.fault == HEALTHY:
            return "cwru-healthy"
        return f"cwru-{self.end}-{self.fault}-{self.diameter_mil}"


@cache
def catalogue() -> tuple[CwruRecord, ...]:
    types = CwruRecord.__annotations__
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8") as file:
        return tuple(
            CwruRecord(**{name: types[name](value) for name, value in row.items()})
            for row in csv.DictReader(file)
        )
