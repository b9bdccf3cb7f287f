"""Finding what can be labelled in a source. One bad file must not stop the others."""

from collections.abc import Container, Iterator
from dataclasses import replace
from statistics import median

from bearinglab.datasets.files import Entry
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Recording
from bearinglab.domain.speed import MEASURED
from bearinglab.features.base import Extractor
from bearinglab.features.windowing import Windowing
from bearinglab.ingest.copies import find_copies
from bearinglab.labelling.channels import Candidate, candidates_of, items_of
from bearinglab.labelling.inspection import inspect_files, measured_speeds

# Of the usual window length or sampling rate. Fitting all recordings to one that falls below this
# would spoil them all.
ODD = 0.1


class Screening:
    """A dataset of the channels in `kept`; `notices` says what became of the others."""

    def __init__(self, entries: list[Entry], answered: Container[str]) -> None:
        """`answered` holds the digests that the log knows."""
        self.notices: list[str] = []
        self.kept: list[Candidate] = []
        for file in inspect_files(entries):
            self.notices += [f"Left out: {problem}" for problem in file.problems]
            self.kept += candidates_of(file, answered)
        self._drop_copies(find_copies([each.inspected.sketch for each in self.kept]), answered)
        self._require_any()

    def recordings(self) -> Iterator[Recording]:
        return (each.entry.read() for each in self.kept)

    def measure_missing_speeds(self) -> None:
        """As `diagnose` does. It stops at the first that shows none, since features need all."""
        lacking = [item for item in items_of(self.kept) if not item[0].info.shaft_rpm]
        if not lacking or not all(each.info.orders for each in self.kept):
            return
        speeds = measured_speeds([item[0].whole for item in lacking])
        found = {item[0].identity: rpm for item, rpm in zip(lacking, speeds, strict=False) if rpm}
        self.kept = [
            each.with_info(shaft_rpm=found[each.identity], rpm_source=MEASURED)
            if each.identity in found
            else each
            for each in self.kept
        ]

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
        windowing, problems, fitting = replace(windowing, per_class=None), {}, set()
        for each in self.kept:
            if (size := (each.n_samples, each.info.rate_hz)) not in fitting:
                try:
                    windowing.plan([each.info], [each.n_samples])
                    fitting.add(size)
                except BearingLabError as error:
                    problems[each.digest] = str(error)
        self.drop(problems)

    def drop(self, problems: dict[str, str]) -> None:
        self.notices += [f"Left out: {problem}" for problem in problems.values()]
        self.kept = [each for each in self.kept if each.digest not in problems]
        self._require_any()

    def _drop_copies(self, groups: list[list[int]], answered: Container[str]) -> None:
        kept, disputed = dict(enumerate(self.kept)), set()
        for group in (each for each in groups if len(each) > 1):
            stays = min(
                group, key=lambda i: (kept[i].identity not in answered, not kept[i].info.label)
            )
            entry = kept[stays].entry
            if len(labels := {kept[i].info.label for i in group} - {None}) > 1:
                listed = " and ".join(sorted(map(str, labels)))
                self.notices.append(f"Copies of {entry.name} are labelled {listed}; none counts.")
                disputed.add(kept[stays].identity)
            for copy in (kept.pop(i).entry for i in group if i != stays):
                self.notices.append(f"Left out: {copy.name} is a copy of {entry.name}.")
        self.kept = [
            each.unlabelled() if each.identity in disputed else each for each in kept.values()
        ]

    def _require_any(self) -> None:
        if not self.kept:
            reasons = [notice.removeprefix("Left out: ") for notice in self.notices[:5]]
            raise BearingLabError("\n  ".join(["No recording can be used:", *reasons]))
