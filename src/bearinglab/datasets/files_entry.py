"""A recording that is listed but not yet read, and which statement about it wins."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, time
from pathlib import Path
from typing import Any

from bearinglab.datasets.readers import (
    ALL,
    EACH,
    ChannelInfo,
    list_channels,
    read_recording,
    read_recordings,
)
from bearinglab.domain.bearing import FAULTS, HEALTHY, FaultOrders
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.levels import ZoneLimits
from bearinglab.domain.recording import Recording
from bearinglab.domain.speed import STATED, SpeedProfile
from bearinglab.domain.units import SENSOR_OUTPUTS, Sensitivity, known_unit
from bearinglab.support.text import encodable

FREE_TEXT = ("label", "bearing", "load", "machine", "point")
# For each number: its unit, and the share by which two statements of it may differ and agree.
# An induction motor slips by about 3%; 0.1% lets 48828 Hz stand for 48828.125.
AGREEMENT = {"shaft_rpm": ("rpm", 0.03), "rate_hz": ("Hz", 0.001)}


@dataclass(frozen=True)
class Entry:
    """What a manifest, a name or an option says of a file. It wins over what the file states."""

    path: Path
    name: str
    """The path within the source, and the channel if the source lists the file several times."""
    channel: str | None = None
    rate_hz: float | None = None
    shaft_rpm: float | None = None
    label: str | None = None
    bearing: str | None = None
    """The physical bearing, not its type."""
    orders: FaultOrders | None = None
    load: str | None = None
    machine: str | None = None
    point: str | None = None
    time: datetime | None = None
    units: str | None = None
    """Of the samples as stored, before `sensitivity` is applied."""
    sensitivity: Sensitivity | None = None
    tacho: str | None = None
    pulses_per_turn: float | None = None
    zone_limits: ZoneLimits | None = None
    restart: bool = field(default=False, compare=False)
    """Whether a trend learns a new baseline from here on, as after a repair."""
    take: str | None = field(default=None, compare=False)
    row: int | None = field(default=None, compare=False)
    flags: tuple[str, ...] = field(default=(), compare=False)
    """Conflicts among the statements about it."""
    problem: str | None = field(default=None, compare=False)
    """Why it cannot be used, if that shows without reading."""

    def __post_init__(self) -> None:
        # These come from file and folder names, which need not be UTF-8.
        for attribute in ("name", *FREE_TEXT):
            if text := getattr(self, attribute):
                object.__setattr__(self, attribute, encodable(text))

    @property
    def wants_each(self) -> bool:
        """Whether each of the file's channels is a recording of its own."""
        return (self.channel or "").lower() == EACH

    def read(self) -> Recording:
        """The chosen channel or channels, as one recording."""
        return self.describe(read_recording(self.path, channel=self.channel, **self._reading()))

    def read_each(self) -> list[tuple[Entry, Recording]]:
        """Each chosen channel as a recording, with the entry that reads it again."""
        if (self.channel or "").lower() in (ALL, EACH):
            found = read_recordings(self.path, channel=EACH, **self._reading())
        else:
            found = read_recording(
                self.path, channel=self.channel, **self._reading()
            ).each_channel()
        if len(found) == 1:
            entry = replace(self, channel=None) if self.wants_each else self
            return [(entry, entry.describe(found[0]))]
        names = [each.channels[0] for each in found]
        if not all(_is_clear(name, names) for name in names):
            names = list(channel_choices(self.path))
            if len(names) != len(found):
                raise BearingLabError(
                    f"The chosen channels of {self.name} have no distinct names. Choose one, "
                    "or all."
                )
        entries = named_apart([replace(self, channel=name) for name in names])
        return [(entry, entry.describe(each)) for entry, each in zip(entries, found, strict=True)]

    def describe(self, found: Recording) -> Recording:
        """`found`, with all that this entry says of it."""
        speed, speed_flags = self._speed(found)
        scale, scale_flags = self._scale(found)
        texts = {name: getattr(self, name) or getattr(found, name) for name in FREE_TEXT}
        return replace(
            found,
            name=self.name,
            take=self.take,
            orders=self.orders or found.orders,
            time=self._time(found),
            flags=(*found.flags, *self.flags, *speed_flags, *scale_flags),
            **texts | speed | scale,
        )

    def _reading(self) -> dict[str, Any]:
        if self.problem:
            raise BearingLabError(self.problem)
        pulses = self.pulses_per_turn or 1
        return {"rate_hz": self.rate_hz, "tacho": self.tacho, "pulses_per_turn": pulses}

    def _speed(self, found: Recording) -> tuple[dict[str, Any], list[str]]:
        given, own, profile = self.shaft_rpm, found.shaft_rpm, found.speed_profile
        if given is None:
            return {}, []
        if own is None:
            return {"shaft_rpm": given}, []
        if self.tacho:
            return {}, conflict("shaft_rpm", own, given, "its stated speed is")
        if profile is None:
            flags = conflict("shaft_rpm", given, own, "the file states")
            return {"shaft_rpm": given, "rpm_source": STATED}, flags
        if not (flags := conflict("shaft_rpm", given, own, "its speed channel gives")):
            return {}, []
        # The channel may be another shaft's, or count other pulses. Its changes still hold.
        scaled = SpeedProfile(profile.seconds, profile.rpm * given / own)
        flag = f"{flags[0]}: name that channel with --tacho to trust it, or set --pulses-per-turn"
        return {"shaft_rpm": given, "rpm_source": STATED, "speed_profile": scaled}, [flag]

    def _scale(self, found: Recording) -> tuple[dict[str, Any], list[str]]:
        own = found.units and (known_unit(found.units) or found.units)
        units = self.units or own
        flags = conflict("units", units, own, "the file states")
        if self.sensitivity is None:
            return {"units": units}, flags
        if factor := self.sensitivity.factor_from(units):
            return {"units": self.sensitivity.measured, "samples": found.samples * factor}, flags
        if own and own == units and units not in SENSOR_OUTPUTS:
            return {"units": units}, [f"is in {units} already, so no sensitivity was applied"]
        stored = "counts" if self.sensitivity.output == "counts" else "V or mV"
        raise BearingLabError(
            f"{self.name} is in {units or 'unknown units'}, so a sensitivity of {self.sensitivity} "
            f"cannot be applied. Give the units of the stored samples ({stored}) with --units or "
            "the manifest's units column; if they are vibration already, give no sensitivity."
        )

    def _time(self, found: Recording) -> datetime | None:
        """A date alone gives way to the file's own time on that day."""
        if self.time and found.time and self.time.time() == time.min:
            return found.time if found.time.date() == self.time.date() else self.time
        return self.time or found.time


def conflict(name: str, used: Any, other: Any, source: str) -> list[str]:
    """The flag, if two statements of a speed, a rate or the units disagree."""
    if used is None or other is None:
        return []
    if name in AGREEMENT:
        unit, share = AGREEMENT[name]
        if abs(used / other - 1) > share:
            return [f"is taken at {used:g} {unit}, though {source} {other:g} {unit}"]
    elif name == "units" and used != other:
        return [f"is taken to be in {used}, though {source} {other}"]
    return []


def named_apart(entries: list[Entry]) -> list[Entry]:
    """Channels of one file get names of their own, and share a take."""
    counts = Counter(entry.name for entry in entries)
    return [
        replace(entry, name=f"{entry.name}:{entry.channel}", take=entry.take or entry.name)
        if counts[entry.name] > 1 and entry.channel
        else entry
        for entry in entries
    ]


def channel_choices(path: Path) -> dict[str, ChannelInfo]:
    """A file's channels, by the text that chooses each: its name if clear, else its position."""
    channels = list_channels(path)
    names = [each.name for each in channels]
    return {
        each.name if _is_clear(each.name, names) else str(each.position): each for each in channels
    }


def _is_clear(name: str, names: list[str]) -> bool:
    is_reserved = name.isdecimal() or name.lower() in ("", ALL, EACH) or name != name.strip()
    return names.count(name) == 1 and not is_reserved


def spelt_alike(entries: Sequence[Entry]) -> list[Entry]:
    """Differing case or stray spaces make no new class, bearing, load, machine or point."""
    preferred = {"label": (HEALTHY, *FAULTS)}
    columns: dict[str, list[Any]] = {
        name: _one_spelling([getattr(entry, name) for entry in entries], preferred.get(name, ()))
        for name in FREE_TEXT
    }
    spelt = []
    for position, entry in enumerate(entries):
        texts = {name: column[position] for name, column in columns.items()}
        is_changed = any(text != getattr(entry, name) for name, text in texts.items())
        spelt.append(replace(entry, **texts) if is_changed else entry)
    return spelt


def _one_spelling(texts: Sequence[str | None], preferred: Iterable[str] = ()) -> list[str | None]:
    tidy = [" ".join(unicodedata.normalize("NFC", text or "").split()) for text in texts]
    # Lower case sorts last and so wins, whatever the order of the rows.
    chosen = {text.casefold(): text for text in [*sorted(set(tidy)), *preferred]}
    return [chosen[text.casefold()] or None for text in tidy]
