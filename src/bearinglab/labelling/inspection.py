"""What labelling must know of each file, from the cache unless the file has changed."""

import hashlib
import json
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from dataclasses import asdict, fields, replace
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from bearinglab.datasets.files import Entry
from bearinglab.domain.bearing import FaultOrders
from bearinglab.domain.recording import Recording, RecordingInfo
from bearinglab.domain.speed import SpeedProfile
from bearinglab.ingest.copies import Sketch
from bearinglab.ingest.file_cache import Address, Cache
from bearinglab.ingest.reading import CheckedFile, Problem, partition, read_by_entry
from bearinglab.ingest.survey import Inspected

NOT_IN_KEY = frozenset({"path", "row"})
OF_A_CHANNEL = ("name", "channel", "take")  # where its entry differs from its file's
STATED_FIELDS = [each.name for each in fields(RecordingInfo)]


def identity(recording: Recording) -> str:
    """The label log knows recordings by this, so it must never change."""
    return hashlib.sha256(recording.samples.astype("<f4", copy=False).data).hexdigest()


class InspectedFile(NamedTuple):
    entry: Entry
    address: Address | None
    channels: list[CheckedFile[Inspected]]
    """Each one's digest is its `identity`."""
    problems: list[str]


def inspect_files(entries: Sequence[Entry]) -> list[InspectedFile]:
    """One for each entry. A file with a problem is read at every start, since that may pass."""
    addresses = [Address.of(entry, NOT_IN_KEY) for entry in entries]
    with Cache("label", "labelling") as cache:
        stored = cache.get(addresses)
        unknown = [entry for entry, content in zip(entries, stored, strict=True) if not content]
        fresh = read_by_entry(unknown, _inspect, split_channels=True, description="Checking")
        files = []
        for entry, address, content in zip(entries, addresses, stored, strict=True):
            problems: list[Problem] = []
            if content:
                channels = [_decoded(entry, row) for row in json.loads(content)]
            else:
                channels, problems = partition(next(fresh))
                if address and not problems:
                    cache.put(address, json.dumps(list(map(_encoded, channels))).encode())
            files.append(InspectedFile(entry, address, channels, [p.message for p in problems]))
        next(fresh, None)  # ends its progress bar and its workers
    return files


def measured_speeds(entries: Sequence[Entry]) -> Iterator[float | None]:
    """The rpm that each recording's lines show, up to the first that shows none."""
    addresses = [Address.of(entry, NOT_IN_KEY) for entry in entries]
    with Cache("label-speeds", "labelling") as cache:
        stored = cache.get(addresses)
        unknown = [entry for entry, content in zip(entries, stored, strict=True) if not content]
        fresh = read_by_entry(unknown, _speed, parallel=False, description="Measuring speeds")
        for address, content in zip(addresses, stored, strict=True):
            if content:
                rpm = json.loads(content)
            else:
                usable, _ = partition(next(fresh))
                rpm = usable[0].result if usable else None
                if address and usable:
                    cache.put(address, json.dumps(rpm).encode())
            yield rpm
            if not rpm:
                return


def _inspect(recording: Recording) -> Inspected:
    return Inspected.of(recording, identity(recording))


def _speed(recording: Recording) -> float | None:
    from bearinglab.ingest.measuring import at_measured_speed  # slow to import

    return at_measured_speed(recording).shaft_rpm


def _encoded(channel: CheckedFile[Inspected]) -> list[Any]:
    info, n_samples, digest, sketch = channel.result
    profile = info.speed_profile
    said = {name: getattr(info, name) for name in STATED_FIELDS} | {
        "tags": dict(info.tags),
        "time": info.time and info.time.isoformat(),
        "orders": info.orders and asdict(info.orders),
        "speed_profile": profile and [_text(profile.seconds), _text(profile.rpm)],
    }
    own = {name: getattr(channel.entry, name) for name in OF_A_CHANNEL}
    known = {name: value for name, value in said.items() if value is not None}
    return [own, known, n_samples, digest, _text(sketch.projection)]


def _decoded(file: Entry, row: list[Any]) -> CheckedFile[Inspected]:
    own, said, n_samples, digest, projection = row
    said |= {name: tuple(said[name]) for name in ("channels", "flags", "levels_db")}
    if "time" in said:
        said["time"] = datetime.fromisoformat(said["time"])
    if "orders" in said:
        said["orders"] = FaultOrders(**said["orders"])
    if "speed_profile" in said:
        seconds, rpm = map(_numbers, said["speed_profile"])
        said["speed_profile"] = SpeedProfile(seconds, rpm)
    is_whole = all(getattr(file, name) == value for name, value in own.items())
    sketch = Sketch(n_samples, _numbers(projection))
    inspected = Inspected(RecordingInfo(**said), n_samples, digest, sketch)
    return CheckedFile(file if is_whole else replace(file, **own), inspected)


def _text(numbers: np.ndarray) -> str:
    return b64encode(np.asarray(numbers, "<f8").tobytes()).decode()


def _numbers(text: str) -> np.ndarray:
    return np.frombuffer(b64decode(text), "<f8")
