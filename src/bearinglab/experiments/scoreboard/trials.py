"""Judging labelled recordings under disturbances, on every core."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple
from zlib import crc32

import numpy as np

from bearinglab.datasets.files import Entry
from bearinglab.datasets.simulated_rig import Scenario
from bearinglab.diagnosis.judging import judge
from bearinglab.domain.diagnosis import Diagnosis
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.finding import PART_NAMES
from bearinglab.domain.recording import Recording
from bearinglab.experiments.scoreboard.disturbances import (
    AS_RECORDED,
    DISTURBANCES,
    TWO_FAULTS,
    Ramp,
    summed,
)
from bearinglab.experiments.scoreboard.measures import Verdict
from bearinglab.ingest.reading import checked
from bearinglab.support.process import tie_workers_to_this_process
from bearinglab.support.progress import progress

if TYPE_CHECKING:
    from bearinglab.model.fault_model import FaultModel

SAME_SPEED = 0.003  # two recordings are summed only if their speeds agree this well
TRIALS_WORTH_PROCESSES = 200  # each process spends a second or two on its imports


@dataclass(frozen=True)
class Case:
    """A labelled recording that has not been read yet."""

    rig: str
    source: Entry | Scenario


class Tried(NamedTuple):
    """A case's verdicts, the undisturbed one first."""

    case: Case
    verdicts: list[Verdict]
    rpm: float | None
    setup: tuple[object, ...]
    """What two recordings must share to be summed."""


@dataclass(frozen=True)
class Trials:
    """How every case is disturbed and judged."""

    disturbances: Sequence[str]
    model: FaultModel | None
    threshold: float
    seed: int

    def verdicts(self, cases: Sequence[Case]) -> list[Verdict]:
        is_many = len(cases) * len(self.disturbances) >= TRIALS_WORTH_PROCESSES
        tried = list(_each("Scoring", self._try, cases, is_many))
        verdicts = [verdict for each in tried for verdict in each.verdicts]
        if TWO_FAULTS in self.disturbances:
            verdicts += _each("Summing", self._try_sum, list(self._pairs(tried)), is_many)
        return verdicts

    def _try(self, case: Case) -> Tried:
        source, recording, verdicts = case.source, case.source.read(), []
        for name in (name for name in self.disturbances if name != TWO_FAULTS):
            disturb, rng = DISTURBANCES[name], self._generator(case)
            if isinstance(source, Scenario) and isinstance(disturb, Ramp):
                # Warping moves the resonances with the speed; simulating anew does not.
                direction, ramp = disturb.draw(rng)
                variants = {direction: replace(source, ramp=ramp, tacho=disturb.tacho).read()}
            else:
                variants = disturb(recording, rng)
            verdicts += [self._judge(case, name, *each) for each in variants.items()]
        setup = (case.rig, recording.point, recording.rate_hz, recording.orders)
        return Tried(case, verdicts, recording.shaft_rpm, (*setup, len(recording.signals)))

    def _pairs(self, tried: list[Tried]) -> Iterator[tuple[Case, Case]]:
        """Each inner fault that is found alone, with one such outer fault at the same speed."""
        found = [each for each in tried if each.rpm and each.verdicts[0].is_right]
        outers = [each for each in found if each.verdicts[0].label == "outer"]
        for inner in (each for each in found if each.verdicts[0].label == "inner"):
            partners = [
                each.case
                for each in outers
                if each.setup == inner.setup
                and np.isclose(each.rpm or 0, inner.rpm or 0, rtol=SAME_SPEED)
            ]
            if partners:
                yield inner.case, partners[self._generator(inner.case).integers(len(partners))]

    def _try_sum(self, pair: tuple[Case, Case]) -> Verdict:
        first, second = (checked(each.source.read()) for each in pair)
        return self._judge(pair[0], TWO_FAULTS, pair[1].source.name, summed(first, second))

    def _judge(self, case: Case, disturbance: str, variant: str, recording: Recording) -> Verdict:
        try:
            found = judge(checked(recording), self.model, self.threshold)
        except BearingLabError as error:  # a refusal is an answer too
            found = Diagnosis(recording.name, None, reason=str(error))
        by_model = [found.verdict] if found.verdict in PART_NAMES else []
        return Verdict(
            rig=case.rig,
            recording=case.source.name,
            disturbance=disturbance,
            variant=variant,
            label=str(recording.label),
            status=found.status,
            faults="+".join(dict.fromkeys([*by_model, *found.faults])),
            first=found.ranking[0] if found.ranking else "",
            rpm=found.rpm,
            reason=found.reason,
        )

    def _generator(self, case: Case) -> np.random.Generator:
        """The same draws for a recording, wherever it is stored and whatever else is scored."""
        source = case.source
        key = f"{source.path.name}:{source.channel}" if isinstance(source, Entry) else source.name
        return np.random.default_rng([self.seed, crc32(key.encode(errors="surrogatepass"))])


def with_baseline(names: Sequence[str]) -> list[str]:
    """Disturbed verdicts are set against the undisturbed one, which therefore comes first."""
    return list(dict.fromkeys([AS_RECORDED, *names]))


def _each(title: str, work: Callable[[Any], Any], items: Sequence[Any], parallel: bool) -> Any:
    from joblib import Parallel, delayed

    results = map(work, items)
    if parallel:
        tie_workers_to_this_process()
        results = Parallel(-1, return_as="generator")(map(delayed(work), items))
    return progress(title, "recordings", results, len(items))
