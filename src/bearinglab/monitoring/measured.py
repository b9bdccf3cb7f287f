"""Measuring each channel of each file once, and taking it from the cache ever after."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from bearinglab.datasets.files import Entry
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.levels import Levels
from bearinglab.domain.recording import Recording
from bearinglab.dsp.levels import measure_levels
from bearinglab.ingest.copies import WIDTH, Sketch
from bearinglab.ingest.file_cache import Address, Cache
from bearinglab.ingest.reading import CheckedFile, Problem, checked, read_by_entry
from bearinglab.monitoring.snapshot import SNAPSHOT_SIZE, measure

NAME_MARK = "\0"  # stands for the file's name in a stored message, as the file has many spellings
# These say nothing about the samples, and change with the way in which a file is reached.
NOT_IN_KEY = frozenset({"path", "name", "take", "row", "label", "restart", "zone_limits"})


@dataclass(slots=True)
class Measured:
    """One channel of one recording, without its samples."""

    entry: Entry
    """As it was listed, which may be for all the file's channels."""
    file: str
    channel: str | None
    """What chooses this channel; None for a file's only one."""
    channel_name: str | None
    machine: str | None
    point: str | None
    time: datetime | None
    rate_hz: float
    units: str | None
    n_samples: int
    flags: list[str]
    levels: dict[str, Any]
    """The fields of `Levels`."""
    numbers: np.ndarray
    """The snapshot, then the sketch's projection."""

    @property
    def snapshot(self) -> np.ndarray:
        return self.numbers[:SNAPSHOT_SIZE]

    @property
    def sketch(self) -> Sketch:
        return Sketch(self.n_samples, self.numbers[SNAPSHOT_SIZE:])

    def own_entry(self) -> Entry:
        """The entry that reads just this channel."""
        return _for_channel(self.entry, self.channel)


def measure_entries(entries: Sequence[Entry]) -> list[Measured | Problem]:
    """Each channel of each entry, in order. Only files that are new or have changed are read."""
    addresses = [Address.of(entry, NOT_IN_KEY) for entry in entries]
    found: dict[int, Sequence[Measured | Problem]] = {}
    with Cache("trend", "monitoring") as cache:
        for position, content in enumerate(cache.get(addresses)):
            if content:
                found[position] = _unpacked(content, entries[position])
        new = [position for position in range(len(entries)) if position not in found]
        read = read_by_entry(
            [entries[position] for position in new],
            _facts_and_numbers,
            split_channels=True,
            description="Measuring",
            may_fork=True,
        )
        for position, outcomes in zip(new, read, strict=True):
            content = _packed(outcomes, entries[position])
            found[position] = _unpacked(content, entries[position])
            # A file that failed whole may be readable next time, though it has not changed.
            is_read = any(isinstance(each, CheckedFile) for each in outcomes)
            if is_read and (address := addresses[position]):
                cache.put(address, content)
    return [each for position in range(len(entries)) for each in found[position]]


@dataclass(frozen=True, kw_only=True)
class _HeldEntry(Entry):
    """Stands for a recording that is in memory."""

    recording: Recording = field(compare=False, repr=False)

    def read(self) -> Recording:
        return self.recording


def measure_recordings(recordings: Iterable[Recording]) -> list[Measured | Problem]:
    """Each channel of each recording that is in memory, in order."""
    outcomes: list[Measured | Problem] = []
    for recording in recordings:
        for channel in recording.each_channel():
            entry = _HeldEntry(
                Path(channel.take or channel.name),
                channel.name,
                channel.channels[0] if channel.channels else None,
                take=channel.take,
                bearing=channel.bearing,
                orders=channel.orders,
                recording=channel,
            )
            try:
                outcomes.append(
                    _measured(entry, entry.channel, *_facts_and_numbers(checked(channel)))
                )
            except BearingLabError as error:
                outcomes.append(Problem(entry, str(error)))
    return outcomes


def _facts_and_numbers(recording: Recording) -> tuple[dict[str, Any], np.ndarray]:
    numbers = [measure(recording), Sketch.of(recording.samples).projection]
    levels: Levels = measure_levels(
        recording.signals, rate_hz=recording.rate_hz, units=recording.units
    )
    facts = {
        "channel_name": recording.channels[0] if recording.channels else None,
        "machine": recording.machine,
        "point": recording.point,
        "time": recording.time and recording.time.isoformat(),
        "rate_hz": recording.rate_hz,
        "units": recording.units,
        "n_samples": len(recording.samples),
        "flags": list(recording.flags),
        "levels": vars(levels),
    }
    return facts, np.concatenate(numbers, dtype=np.float32)


def _packed(outcomes: Sequence[CheckedFile[Any] | Problem], entry: Entry) -> bytes:
    """A line of JSON with each channel's facts or problem, then the channels' numbers."""
    channels = [
        (each.entry.channel, each.message.replace(entry.name, NAME_MARK))
        if isinstance(each, Problem)
        else (each.entry.channel, each.result[0])
        for each in outcomes
    ]
    numbers = [each.result[1].tobytes() for each in outcomes if isinstance(each, CheckedFile)]
    return b"".join([json.dumps(channels, default=float).encode(), b"\n", *numbers])


def _unpacked(content: bytes, entry: Entry) -> list[Measured | Problem]:
    line, _, rest = content.partition(b"\n")
    numbers = iter(np.frombuffer(rest, np.float32).reshape(-1, SNAPSHOT_SIZE + WIDTH))
    return [
        Problem(_for_channel(entry, channel), facts.replace(NAME_MARK, entry.name))
        if isinstance(facts, str)
        else _measured(entry, channel, facts, next(numbers))
        for channel, facts in json.loads(line.decode())
    ]


def _measured(
    entry: Entry, channel: str | None, facts: dict[str, Any], numbers: np.ndarray
) -> Measured:
    facts["time"] = facts["time"] and datetime.fromisoformat(facts["time"])
    return Measured(entry, entry.take or entry.name, channel, numbers=numbers, **facts)


def _for_channel(entry: Entry, channel: str | None) -> Entry:
    if channel is None or channel == entry.channel:
        return replace(entry, channel=channel)
    take = entry.take or entry.name
    return replace(entry, channel=channel, name=f"{take}:{channel}", take=take)
