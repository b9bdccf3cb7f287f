"""What a user can say about files that the files do not say themselves."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from bearinglab.datasets.files_entry import Entry, conflict
from bearinglab.datasets.name_pattern import NamePattern
from bearinglab.datasets.times import time_in_name
from bearinglab.domain.bearing import FaultOrders
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.units import Sensitivity, parse_unit
from bearinglab.support.settings import Positive, check


@dataclass(frozen=True)
class SignalOptions:
    """The options that the command line, Python and `dataset=files` share.

    The more particular statement wins: a manifest's row, then the file's name, then these
    options, then the file itself. Speeds, rates and units that disagree are reported.

    Parameters
    ----------
    rate_hz : the sampling rate. It is refused if it contradicts the file
    rpm : the shaft speed
    bearing_type : a catalogued type such as "6205", the fault orders or the geometry
    channel : a name, a unique part of one, a position from 0, "all" (together) or "each"
    units : of the samples as stored, such as "g", "mm/s" or "V"
    sensitivity : such as "100 mV/g"; turns volts or counts into vibration
    pattern : what file names mean, such as "{machine}_{rpm}_{time}"
    tacho : the channel that holds tachometer pulses or the speed; it wins over a stated speed
    pulses_per_turn : of the tachometer; 1 if not given

    Examples
    --------
    >>> from pathlib import Path
    >>> options = SignalOptions(rate_hz=12000, pattern="{machine}_{rpm}")
    >>> entry = options.complete(Entry(Path("fan_1480.csv"), "fan_1480.csv"))
    >>> entry.machine, entry.shaft_rpm, entry.rate_hz
    ('fan', 1480.0, 12000)
    """

    rate_hz: float | None = None
    rpm: float | None = None
    bearing_type: str | int | None = None
    channel: str | int | None = None
    units: str | None = None
    sensitivity: str | None = None
    pattern: str | None = None
    tacho: str | int | None = None
    pulses_per_turn: float | None = None

    def __post_init__(self) -> None:
        check("The sampling rate", self.rate_hz, Positive | None)
        check("The shaft speed", self.rpm, Positive | None)
        check("The number of pulses per turn", self.pulses_per_turn, Positive | None)
        _ = self.stated, self.name_pattern  # a bad option shows before any file is read

    @cached_property
    def stated(self) -> dict[str, Any]:
        """The options that are set, parsed, by the attributes of an entry."""
        parsers: dict[str, tuple[Callable[[str], object], object]] = {
            "orders": (FaultOrders.parse, self.bearing_type),
            "channel": (str, self.channel),
            "units": (parse_unit, self.units),
            "sensitivity": (Sensitivity.parse, self.sensitivity),
            "tacho": (str, self.tacho),
        }
        values: dict[str, Any] = {
            name: parse(str(given))
            for name, (parse, given) in parsers.items()
            if given not in (None, "")
        }
        numbers = {"rate_hz": self.rate_hz, "shaft_rpm": self.rpm}
        numbers["pulses_per_turn"] = self.pulses_per_turn
        return values | {name: value for name, value in numbers.items() if value is not None}

    @cached_property
    def name_pattern(self) -> NamePattern | None:
        return NamePattern(str(self.pattern)) if self.pattern else None

    def complete(self, entry: Entry) -> Entry:
        """Fill in what `entry` leaves open, from its file's name and from these options."""
        try:
            named = self.name_pattern.fields(entry.path.absolute()) if self.name_pattern else {}
        except BearingLabError as error:
            return replace(entry, problem=str(error))
        named.setdefault("time", time_in_name(entry.path.name))
        values: dict[str, Any] = {}
        conflicts = []
        for source, stated in (("its name gives", named), ("the options give", self.stated)):
            for name, value in stated.items():
                used = values.get(name, getattr(entry, name))
                if used is None:
                    values[name] = value
                else:
                    conflicts += conflict(name, used, value, source)
        return replace(entry, flags=(*entry.flags, *conflicts), **values)
