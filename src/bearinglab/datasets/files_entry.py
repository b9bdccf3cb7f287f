"""One channel of one file, as a folder or a manifest describes it."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from bearinglab.datasets.readers import read_recording
from bearinglab.domain.bearing import FAULTS, HEALTHY, FaultOrders
from bearinglab.domain.recording import Recording
from bearinglab.support.text import encodable


@dataclass(frozen=True)
class Entry:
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
    take: str | None = field(default=None, compare=False)
    row: int | None = field(default=None, compare=False)
    rpm_is_default: bool = field(default=False, compare=False)
    """If true, `shaft_rpm` gives way to a speed that the file states."""

    def __post_init__(self) -> None:
        # These come from file and folder names, which need not be UTF-8.
        for attribute in ("name", "label", "bearing"):
            if text := getattr(self, attribute):
                object.__setattr__(self, attribute, encodable(text))

    def read(self) -> Recording:
        found = read_recording(self.path, channel=self.channel, rate_hz=self.rate_hz)
        rpm = (self.rpm_is_default and found.shaft_rpm) or self.shaft_rpm or found.shaft_rpm
        flags = found.flags
        if rpm and found.shaft_rpm and abs(rpm / found.shaft_rpm - 1) > 0.03:
            flags += (f"states {found.shaft_rpm:g} rpm, but {rpm:g} was given and used",)
        return replace(
            found,
            flags=flags,
            name=self.name,
            take=self.take,
            shaft_rpm=rpm,
            label=self.label,
            bearing=self.bearing,
            orders=self.orders or found.orders,
            load=self.load,
        )


def spelt_alike(entries: Sequence[Entry]) -> list[Entry]:
    """Differing case or stray spaces make no new class, bearing or load."""
    labels = _one_spelling([entry.label for entry in entries], preferred=(HEALTHY, *FAULTS))
    bearings = _one_spelling([entry.bearing for entry in entries])
    loads = _one_spelling([entry.load for entry in entries])
    return [
        replace(entry, label=label, bearing=bearing, load=load)
        for entry, label, bearing, load in zip(entries, labels, bearings, loads, strict=True)
    ]


def _one_spelling(texts: Sequence[str | None], preferred: Iterable[str] = ()) -> list[str | None]:
    tidy = [" ".join(unicodedata.normalize("NFC", text or "").split()) for text in texts]
    # Lower case sorts last and so wins, whatever the order of the rows.
    chosen = {text.casefold(): text for text in [*sorted(set(tidy)), *preferred]}
    return [chosen[text.casefold()] or None for text in tidy]
