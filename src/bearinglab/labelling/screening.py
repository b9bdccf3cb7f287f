"""Finding what can be labelled in a source. One bad file must not stop the others."""

import hashlib
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from statistics import median

from bearinglab.datasets.files import Entry
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Recording, RecordingInfo
from bearinglab.features.base import Extractor
from bearinglab.features.windowing import Windowing
from bearinglab.ingest.copies import find_copies
from bearinglab.ingest.reading import partition, read_all
from bearinglab.ingest.survey import Inspected, Survey

# Of the usual window length or sampling rate. Fitting all recordings to one that falls below this
# would spoil them all.
ODD = 0.1


def identity(recording: Recording) -> str:
    """The label log knows recordings by this, so it must never change."""
    return hashlib.sha256(recording.samples.astype("<f4", copy=False).data).hexdigest()


@dataclass(frozen=True)
class Candidate:
    entry: Entry
    inspected: Inspected
    digest: str

    @property
    def info(self) -> RecordingInfo:
        return self.inspected.info

    @property
    def n_samples(self) -> int:
        return self.inspected.n_samples

    @property
    def seconds(self) -> float:
        return self.n_samples / self.info.rate_hz


class Screening:
    """A dataset of the recordings in `kept`; `notices` says what became of the others."""

    def __init__(self, entries: list[Entry], answered: Container[str]) -> None:
        """`answered` holds the digests that the log knows."""
        outcomes = read_all(entries, _inspect, split_channels=True, description="Checking")
        usable, problems = partition(outcomes)
        self.notices = [f"Left out: {problem.message}" for problem in problems]
        self.kept = [Candidate(each.entry, *each.result) for each in usable]
        self._drop_copies(find_copies([each.inspected.sketch for each in self.kept]), answered)
        self._require_any()

    def recordings(self) -> Iterator[Recording]:
        return (each.entry.read() for each in self.kept)

    def survey(self, windowing: Windowing) -> Survey:
        return Survey(self, windowing, [each.inspected for each in self.kept])

    def unsuited(self, extractor: Extractor) -> dict[str, str]:
        """By digest, why the extractor cannot handle a recording even at its full length."""
        problems = {}
        for each in self.kept:
            try:
                extractor.check(each.n_samples, each.info.conditions())
            except BearingLabError as error:
                problems[each.digest] = f"{each.entry.name}: {error}"
        return problems

    def drop_too_slow(self) -> None:
        usual_hz = median(each.info.rate_hz for each in self.kept)
        self.drop(
            {
                each.digest: f"{each.entry.name} is sampled at {each.info.rate_hz:g} Hz, far below "
                f"the usual {usual_hz:g} Hz. Check its rate, or set window.rate_hz."
                for each in self.kept
                if each.info.rate_hz < ODD * usual_hz
            }
        )

    def shortened(self, windowing: Windowing) -> Windowing:
        """A window that fits every recording but the odd stub."""
        usual_s = min(windowing.seconds, median(each.seconds for each in self.kept))
        shortest_s = min(each.seconds for each in self.kept if each.seconds >= ODD * usual_s)
        if shortest_s >= windowing.seconds:
            return windowing
        rate_hz = min(each.info.rate_hz for each in self.kept)
        notice = f"Windows are {shortest_s:.3g} s long, to fit the shortest recording."
        self.notices.insert(0, notice)
        return replace(windowing, seconds=max(1, int(shortest_s * rate_hz + 1e-6)) / rate_hz)

    def drop_too_short(self, windowing: Windowing) -> None:
        if windowing.rate_hz == "lowest":
            windowing = replace(windowing, rate_hz=min(each.info.rate_hz for each in self.kept))
        problems = {}
        for each in self.kept:
            try:
                replace(windowing, per_class=None).plan([each.info], [each.n_samples])
            except BearingLabError as error:
                problems[each.digest] = str(error)
        self.drop(problems)

    def drop(self, problems: dict[str, str]) -> None:
        self.notices += [f"Left out: {problem}" for problem in problems.values()]
        self.kept = [each for each in self.kept if each.digest not in problems]
        self._require_any()

    def _drop_copies(self, groups: list[list[int]], answered: Container[str]) -> None:
        kept = dict(enumerate(self.kept))
        for group in (each for each in groups if len(each) > 1):
            stays = min(
                group, key=lambda i: (kept[i].digest not in answered, not kept[i].info.label)
            )
            entry = kept[stays].entry
            if len(labels := {kept[i].info.label for i in group} - {None}) > 1:
                listed = " and ".join(sorted(map(str, labels)))
                self.notices.append(f"Copies of {entry.name} are labelled {listed}; none counts.")
                kept[stays] = replace(kept[stays], entry=replace(entry, label=None))
            for copy in (kept.pop(i).entry for i in group if i != stays):
                self.notices.append(f"Left out: {copy.name} is a copy of {entry.name}.")
        self.kept = list(kept.values())

    def _require_any(self) -> None:
        if not self.kept:
            reasons = [notice.removeprefix("Left out: ") for notice in self.notices[:5]]
            raise BearingLabError("\n  ".join(["No recording can be used:", *reasons]))


def _inspect(recording: Recording) -> tuple[Inspected, str]:
    return Inspected.of(recording), identity(recording)
