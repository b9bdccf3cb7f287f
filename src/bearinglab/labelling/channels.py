"""Features come from single channels; an answer is about an item, a recording with all of them."""

import hashlib
from collections.abc import Collection, Container, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from typing import Any

import numpy as np

from bearinglab.datasets.files import Entry
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Dataset, Recording, RecordingInfo
from bearinglab.ingest.file_cache import Address
from bearinglab.ingest.survey import Inspected, Survey, WindowPlanner
from bearinglab.labelling.inspection import NOT_IN_KEY, InspectedFile


@dataclass(frozen=True)
class Candidate:
    """One channel."""

    entry: Entry
    inspected: Inspected
    whole: Entry
    """Its item's entry."""
    identity: str
    """Its item's digest in the label log."""
    address: Address | None

    @property
    def digest(self) -> str:
        return self.inspected.digest

    @property
    def info(self) -> RecordingInfo:
        return self.inspected.info

    @property
    def n_samples(self) -> int:
        return self.inspected.n_samples

    @property
    def seconds(self) -> float:
        return self.n_samples / self.info.rate_hz

    def with_info(self, **changes: Any) -> Candidate:
        return replace(self, inspected=self.inspected._replace(info=replace(self.info, **changes)))

    def unlabelled(self) -> Candidate:
        return replace(self, whole=replace(self.whole, label=None)).with_info(label=None)


def candidates_of(file: InspectedFile, answered: Container[str]) -> list[Candidate]:
    """Channels stay apart if the log knows one by itself: they may have differing labels."""
    apart = [
        Candidate(each.entry, each.result, each.entry, each.result.digest, file.address)
        for each in file.channels
    ]
    is_one_signal = len({(each.n_samples, each.info.rate_hz) for each in apart}) == 1
    if len(apart) < 2 or file.entry.wants_each or not is_one_signal:
        return apart
    identity = hashlib.sha256("".join(each.digest for each in apart).encode()).hexdigest()
    if identity not in answered and any(each.digest in answered for each in apart):
        return apart
    return [replace(each, whole=file.entry, identity=identity) for each in apart]


def items_of(channels: list[Candidate]) -> list[list[Candidate]]:
    return [list(item) for _, item in groupby(channels, lambda each: each.identity)]


def item_info(item: list[Candidate]) -> RecordingInfo:
    first = item[0]
    if first.identity == first.digest:
        return first.info
    flags = [
        flag if all(flag in other.info.flags for other in item) else f"{flag} (channel {name})"
        for each, name in zip(item, _names(item), strict=True)
        for flag in each.info.flags
    ]
    return replace(
        first.info, name=first.whole.name, channels=_names(item), flags=tuple(dict.fromkeys(flags))
    )


def read_item(item: list[Candidate]) -> Recording:
    whole = item[0].whole
    if len(item) == 1:
        return item[0].entry.read()
    found = {entry.name: recording for entry, recording in whole.read_each()}
    channels = [found.get(each.entry.name) for each in item]
    signals = [each.samples for each in channels if each]
    if not channels[0] or [len(each) for each in signals] != [each.n_samples for each in item]:
        raise changed_error(whole.name)
    samples = np.column_stack(signals)
    return replace(channels[0], name=whole.name, samples=samples, channels=_names(item))


def changed_error(name: str) -> BearingLabError:
    return BearingLabError(f"{name} has changed since the start. Restart `bearinglab label`.")


def _names(item: list[Candidate]) -> tuple[str, ...]:
    return tuple(str(each.entry.channel) for each in item)


class ChannelSurvey(Survey):
    """As in `diagnose`, an item's speed and signs are measured on its channels together."""

    def __init__(self, dataset: Dataset, windowing: WindowPlanner, kept: list[Candidate]) -> None:
        self._items = items_of(kept)
        self._places = [(i, k) for i, item in enumerate(self._items) for k in range(len(item))]
        self._read = lru_cache(maxsize=1)(self._read_unchanged)
        self._measured = lru_cache(maxsize=1)(self._measure)
        super().__init__(dataset, windowing, [each for item in self._items for each in _own(item)])

    def recordings_at(self, positions: Collection[int]) -> Iterator[tuple[int, Recording]]:
        for position in sorted(positions):
            item, channel = self._places[position]
            yield position, self._read(item).each_channel()[channel]

    def recordings(self) -> Iterator[Recording]:
        return (each for _, each in self.recordings_at(range(len(self._places))))

    def at_measured_speed(self, position: int, recording: Recording) -> Recording:
        item, channel = self._places[position]
        return self._measured(item).each_channel()[channel]

    def measure_speeds(self, positions: Collection[int], workers: int) -> None:
        items = sorted({self._places[position][0] for position in positions})
        self._measure_ahead(((item, self._read(item)) for item in items), len(items), workers)

    def _read_unchanged(self, item: int) -> Recording:
        first, recording = self._items[item][0], read_item(self._items[item])
        now = Address.of(first.whole, NOT_IN_KEY)
        if not (now and first.address and now.stamp == first.address.stamp):
            raise changed_error(first.whole.name)
        return recording

    def _measure(self, item: int) -> Recording:
        return super().at_measured_speed(item, self._read(item))


def _own(item: list[Candidate]) -> list[Inspected]:
    """Each item is a take of its own, and its channels' features are cached as depending on all."""
    others = "".join(each.digest for each in item) if len(item) > 1 else ""
    return [
        each.inspected._replace(
            digest=each.digest + others,
            info=replace(
                each.info, take=each.identity, bearing=each.info.known_bearing or each.info.take
            ),
        )
        for each in item
    ]
