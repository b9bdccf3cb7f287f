"""A first pass over a dataset, so that bad input shows before any long work."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from operator import length_hint
from typing import NamedTuple

from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Dataset, Recording, RecordingInfo
from bearinglab.dsp.band_levels import band_levels_db
from bearinglab.dsp.quality import DEAD, quality_flags
from bearinglab.features.windowing import Windowing
from bearinglab.ingest.copies import Copies, label_conflict
from bearinglab.support.progress import progress
from bearinglab.support.storage import digest_of

KEPT_BYTES = 256 * 2**20


class Inspected(NamedTuple):
    """What stays of a recording once its samples are gone."""

    info: RecordingInfo
    n_samples: int
    digest: str

    @classmethod
    def of(cls, recording: Recording) -> "Inspected":
        return cls(flagged(recording), len(recording.samples), samples_digest(recording))


class Survey:
    """A dataset's windows and digests. Samples stay in memory only if they are few.

    Each recording gets its quality flags. Of several with the same samples only one stays, so
    that no split can put them on both sides.
    """

    def __init__(
        self, dataset: Dataset, windowing: Windowing, known: Sequence[Inspected] = ()
    ) -> None:
        """`known` spares the pass, for a caller that has made its own and dropped the copies."""
        self._dataset = dataset
        self._kept: list[Recording] = []
        inspected, copies = (known, []) if known else self._inspect()
        if not inspected:
            raise BearingLabError("The dataset holds no recordings. Check its settings.")
        infos, n_samples, self._digests = map(list, zip(*inspected, strict=True))
        _require_usable(infos, copies)
        self._used = _without_copies(infos, copies)
        used = list(self._used.values())
        self.positions = list(self._used)
        """Where each of `windows.recordings` stands in the dataset."""
        self.sample_digests = [self._digests[position] for position in self.positions]
        self.windows = windowing.plan(used, [n_samples[position] for position in self.positions])
        self.digest = digest_of(
            self.sample_digests, [(i.label, i.bearing, i.load, i.conditions()) for i in used]
        )

    def recordings(self) -> Iterable[Recording]:
        """In the order of `windows.recordings`."""
        source: Iterator[Recording] = iter(self._kept or self._dataset.recordings())
        for position, digest in enumerate(self._digests):
            recording = next(source, None)
            if position in self._used:
                if recording is None or not (self._kept or samples_digest(recording) == digest):
                    name = self._used[position].name
                    raise BearingLabError(f"{name} changed while in use. Run again.")
                yield recording
            del recording

    def _inspect(self) -> tuple[list[Inspected], list[list[int]]]:
        inspected, n_bytes, copies = [], 0, Copies()
        with progress("Reading", "recordings", total=length_hint(self._dataset) or None) as bar:
            for recording in self._dataset.recordings():
                inspected.append(Inspected.of(recording))
                copies.add(recording.samples)
                n_bytes += recording.samples.nbytes
                self._kept.append(recording)
                if n_bytes > KEPT_BYTES:
                    self._kept.clear()
                del recording  # a long one must be gone before the next is read
                bar.update()
        return inspected, copies.groups()


def flagged(recording: Recording) -> RecordingInfo:
    found = quality_flags(recording.samples, rate_hz=recording.rate_hz)
    levels_db = band_levels_db(recording.samples, rate_hz=recording.rate_hz)
    return replace(recording.info(), flags=(*recording.flags, *found), levels_db=levels_db)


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
