"""A first pass over a dataset, so that bad input shows before any long work."""

import copy
import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from operator import length_hint
from typing import Any, NamedTuple, Protocol

import numpy as np

from bearinglab.datasets.files import Files
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Dataset, Recording, RecordingInfo
from bearinglab.domain.windows import Windows
from bearinglab.dsp.band_levels import band_levels_db
from bearinglab.dsp.quality import DEAD
from bearinglab.dsp.resample import resample
from bearinglab.ingest import parallel
from bearinglab.ingest.copies import Sketch, find_copies, label_conflict
from bearinglab.ingest.loading import Recordings
from bearinglab.ingest.reading import flagged
from bearinglab.support.progress import progress
from bearinglab.support.storage import digest_of

KEPT_BYTES = 256 * 2**20


class WindowPlanner(Protocol):
    def plan(self, recordings: Sequence[RecordingInfo], n_samples: Sequence[int]) -> Windows:
        """Lay windows over recordings that have `n_samples` each."""


class Inspected(NamedTuple):
    """What stays of a recording once its samples are gone."""

    info: RecordingInfo
    n_samples: int
    digest: str
    sketch: Sketch

    @classmethod
    def of(cls, recording: Recording, digest: str | None = None) -> Inspected:
        """`recording` has one channel, and has its quality flags already."""
        samples = recording.samples
        levels_db = band_levels_db(samples, rate_hz=recording.rate_hz)
        info = replace(recording.info(), levels_db=levels_db)
        return cls(info, len(samples), digest or samples_digest(recording), Sketch.of(samples))


class Survey:
    """A dataset's windows and digests. Samples stay in memory only if they are few.

    Each recording gets its quality flags. Of several with the same samples only one stays, so
    that no split can put them on both sides. Each channel counts as a recording.
    """

    def __init__(
        self, dataset: Dataset, windowing: WindowPlanner, known: Sequence[Inspected] = ()
    ) -> None:
        """`known` spares the pass, for a caller that has made its own and dropped the copies."""
        self._dataset = dataset
        self._kept: list[Recording] = []
        self._change: Callable[[np.ndarray], np.ndarray] | None = None
        self._steady_speeds: dict[int, dict[str, Any]] = {}
        inspected = known or self._inspect()
        copies = [] if known else find_copies([each.sketch for each in inspected])
        if not inspected:
            raise BearingLabError("The dataset holds no recordings. Check its settings.")
        infos = [each.info for each in inspected]
        self._digests = [each.digest for each in inspected]
        _require_usable(infos, copies)
        self._used = _without_copies(infos, copies)
        used = list(self._used.values())
        self.positions = list(self._used)
        """Where each of `windows.recordings` stands in the dataset."""
        self.sample_digests = [self._digests[position] for position in self.positions]
        self.windows = windowing.plan(used, [inspected[i].n_samples for i in self.positions])
        self.digest = digest_of(
            self.sample_digests, [(i.label, i.bearing, i.load, i.conditions()) for i in used]
        )

    @property
    def notices(self) -> list[str]:
        """Which files the dataset left out, if it says so."""
        return self._dataset.notices() if isinstance(self._dataset, Files | Recordings) else []

    def altered(self, change: Callable[[np.ndarray], np.ndarray]) -> Survey:
        """The same windows, of recordings whose samples went through `change` at the windows' rate.

        Speeds and signs are measured anew, and the sample digests are those of the new samples.
        """
        twin = copy.copy(self)
        twin._change, twin._steady_speeds = change, {}
        twin.sample_digests = list(map(samples_digest, twin.recordings()))
        return twin

    def recordings(self) -> Iterable[Recording]:
        """In the order of `windows.recordings`."""
        if self._change is None:
            return self._as_read()
        changed = partial(_changed, self._change)
        return map(changed, self._as_read(), self.windows.rates_hz, strict=False)

    def _as_read(self) -> Iterator[Recording]:
        source = iter(self._kept) if self._kept else self._channels()
        for position, digest in enumerate(self._digests):
            recording = next(source, None)
            if position in self._used:
                if recording is None or not (self._kept or samples_digest(recording) == digest):
                    name = self._used[position].name
                    raise BearingLabError(f"{name} changed while in use. Run again.")
                yield recording
            del recording

    def recordings_at(self, positions: Collection[int]) -> Iterator[tuple[int, Recording]]:
        """Those of `recordings()`, each with its position, in order."""
        recordings = iter(self.recordings())
        for position in range(max(positions) + 1):
            recording = next(recordings)
            if position in positions:
                yield position, recording
            del recording  # a long one must be gone before the next is read

    def at_measured_speed(self, position: int, recording: Recording) -> Recording:
        """That one of `recordings()`. A steady speed is measured once, for every extractor."""
        from bearinglab.ingest.measuring import at_measured_speed, steady_speed  # slow to import

        if position in self._steady_speeds:
            return replace(recording, **self._steady_speeds[position])
        measured = at_measured_speed(recording)
        if found := steady_speed(recording, measured):
            self._steady_speeds[position] = found
        return measured

    def measure_speeds(self, positions: Collection[int], workers: int) -> None:
        """Do the work of `at_measured_speed` ahead, if there is enough for several processes."""
        unknown = set(positions) - set(self._steady_speeds)
        self._measure_ahead(self.recordings_at(unknown), len(unknown), workers)

    def _measure_ahead(
        self, recordings: Iterable[tuple[int, Recording]], count: int, workers: int
    ) -> None:
        if workers > 1 and count >= parallel.SEARCHES_WORTH_PROCESSES:
            from bearinglab.ingest.measuring import steady_speeds

            self._steady_speeds |= steady_speeds(recordings, count, workers)

    def _channels(self) -> Iterator[Recording]:
        return chain.from_iterable(map(Recording.each_channel, self._dataset.recordings()))

    def _inspect(self) -> list[Inspected]:
        inspected, n_bytes = [], 0
        with progress("Reading", "recordings", total=length_hint(self._dataset) or None) as bar:
            for recording in self._channels():
                inspected.append(Inspected.of(flagged(recording)))
                n_bytes += recording.samples.nbytes
                self._kept.append(recording)
                if n_bytes > KEPT_BYTES:
                    self._kept.clear()
                del recording  # a long one must be gone before the next is read
                bar.update()
        return inspected


def _changed(
    change: Callable[[np.ndarray], np.ndarray], recording: Recording, rate_hz: float
) -> Recording:
    # Resampling afterwards would filter the change by each recording's own rate, and so mark it.
    samples = resample(recording.samples, from_hz=recording.rate_hz, to_hz=rate_hz)
    return replace(recording, samples=change(samples), rate_hz=rate_hz, signs=None)


def _require_usable(infos: list[RecordingInfo], groups: list[list[int]]) -> None:
    problems = [
        f"{info.name} {DEAD}. Choose another channel, or leave the recording out."
        for info in infos
        if DEAD in info.flags and info.label is not None
    ]
    problems += filter(None, (label_conflict([infos[i] for i in group]) for group in groups))
    if problems:
        raise BearingLabError("\n  ".join(["The dataset cannot be used as it is:", *problems]))


def _without_copies(
    infos: list[RecordingInfo], groups: list[list[int]]
) -> dict[int, RecordingInfo]:
    """By position in the dataset. The one that stays is the one of which most is known."""
    used = dict(enumerate(infos))
    for group in groups:
        kept = min(group, key=lambda i: _unknowns(infos[i]))
        names = [used.pop(position).name for position in group if position != kept]
        flag = f"has the same samples as {', '.join(names)}, left out as a copy"
        used[kept] = replace(infos[kept], flags=(flag, *infos[kept].flags))
    return used


def _unknowns(info: RecordingInfo) -> list[bool]:
    return [each is None for each in (info.label, info.bearing, info.take, info.shaft_rpm)]


def samples_digest(recording: Recording) -> str:
    return hashlib.sha256(recording.samples.data).hexdigest()
