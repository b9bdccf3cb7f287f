"""How strongly a machine vibrates, and which zone of severity that is."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, replace

from bearinglab.domain.errors import BearingLabError

ZONES = "ABCD"
NORMAL, ALERT, DANGER = "normal", "alert", "danger"
ALARMS = (NORMAL, ALERT, DANGER)
ZONE_ALARMS = {"A": NORMAL, "B": NORMAL, "C": ALERT, "D": DANGER}
# ISO 10816-3:2009 as it is quoted second hand; the standard itself was not seen.
# Medium is 15 to 300 kW and large is above that; the mounting is rigid or flexible.
MACHINE_CLASSES = {
    "medium-rigid": (1.4, 2.8, 4.5),
    "medium-flexible": (2.3, 4.5, 7.1),
    "large-rigid": (2.3, 4.5, 7.1),
    "large-flexible": (3.5, 7.1, 11.0),
}
_NUMBER = r"\d+(?:[.,]\d+)?"


@dataclass(frozen=True)
class ZoneLimits:
    """The velocity RMS, in mm/s, between zones A and B, B and C, and C and D."""

    mm_s: tuple[float, ...]

    @classmethod
    def parse(cls, text: str) -> ZoneLimits:
        """Read a machine class, or three limits in mm/s.

        >>> ZoneLimits.parse("Medium rigid") == ZoneLimits.parse("1,4 / 2,8 / 4,5")
        True
        """
        plain = text.strip().casefold()
        if limits := MACHINE_CLASSES.get("-".join(re.split(r"[\s,_/-]+", plain))):
            return cls(limits)
        plain = plain.removesuffix("mm/s").strip()
        # Commas part the numbers only where nothing else does.
        parts = re.split(r",?[\s/;]+", plain) if re.search(r"[\s/;]", plain) else plain.split(",")
        if len(parts) == len(ZONES) - 1 and all(re.fullmatch(_NUMBER, part) for part in parts):
            first, second, third = (float(part.replace(",", ".")) for part in parts)
            if 0 < first < second < third:
                return cls((first, second, third))
        raise BearingLabError(
            f"The machine class or limits {text!r} are not understood. Choose from "
            f"{', '.join(MACHINE_CLASSES)}, or give three rising limits in mm/s, as in 1.4/2.8/4.5."
        )

    @classmethod
    def of(cls, given: str | Iterable[float] | None) -> ZoneLimits | None:
        """From an option, which in Python may also be three numbers."""
        if isinstance(given, Iterable) and not isinstance(given, str):
            given = "/".join(map(str, given))
        return None if given is None else cls.parse(str(given))

    def __str__(self) -> str:
        return "/".join(f"{limit:g}" for limit in self.mm_s)


@dataclass(frozen=True)
class Levels:
    """Overall levels, about the signal's mean. Of several channels, each is the highest.

    Examples
    --------
    >>> levels = Levels(rms=3, peak=6, crest=2, kurtosis=1.8, envelope=0, velocity_mm_s=3)
    >>> levels.zoned(ZoneLimits.parse("medium-rigid")).zone
    'C'
    """

    rms: float
    peak: float
    """The largest distance from the mean, on either side."""
    crest: float | None
    """Peak over RMS; None for a constant."""
    kurtosis: float | None
    """Pearson's: 3 for Gaussian noise, 1.5 for a sine; None for a constant."""
    envelope: float
    """The RMS of the high-frequency envelope about its own mean."""
    units: str | None = None
    """Of `rms`, `peak` and `envelope`."""
    velocity_mm_s: float | None = None
    """The RMS from 10 to 1,000 Hz."""
    zone: str | None = None
    """One of `ZONES`."""
    zone_limits: tuple[float, ...] | None = None
    note: str | None = None
    """Why a velocity or a zone is missing, or what it leaves out."""

    def zoned(self, limits: ZoneLimits | None) -> Levels:
        """With the zone of its velocity. A velocity on a limit is in the lower zone."""
        if limits is None:
            return self
        if self.velocity_mm_s is None:
            needed = "A zone needs units of vibration: give the units, and any sensitivity."
            return replace(self, zone_limits=limits.mm_s, note=self.note or needed)
        zone = ZONES[bisect_left(limits.mm_s, self.velocity_mm_s)]
        return replace(self, zone=zone, zone_limits=limits.mm_s)


@dataclass(frozen=True)
class AgainstBaseline:
    """How a recording compares with known-good ones."""

    status: str
    """One of `ALARMS`, `stopped`, or `not_judged` if it could not be compared."""
    reason: str
    level_db: float | None = None
    """How far it lies above them."""

    @property
    def brief(self) -> str:
        level = "" if self.level_db is None else f" {round(self.level_db):+d} dB"
        return self.status.replace("_", " ") + level

    @property
    def is_notable(self) -> bool:
        return self.status != NORMAL


def worst_alarm(*statuses: str | None) -> str | None:
    """The worst of those that are `ALARMS`.

    >>> worst_alarm("alert", None, "normal", "stopped")
    'alert'
    """
    return next((alarm for alarm in reversed(ALARMS) if alarm in statuses), None)
