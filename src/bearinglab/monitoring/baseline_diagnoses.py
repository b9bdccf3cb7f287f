"""Adding to diagnoses what known-good recordings say about them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from bearinglab.datasets.files import Entry
from bearinglab.datasets.signal_options import SignalOptions
from bearinglab.diagnosis.api import Judged
from bearinglab.domain.diagnosis import Diagnosis
from bearinglab.domain.finding import NOT_JUDGED
from bearinglab.domain.levels import ALERT, DANGER, NORMAL, AgainstBaseline, worst_alarm
from bearinglab.domain.recording import Recording
from bearinglab.ingest.listing import PathLike
from bearinglab.ingest.reading import Problem
from bearinglab.monitoring.against_baseline import judge_against
from bearinglab.monitoring.course import STOPPED

# A channel that could not be compared keeps its recording from being called normal.
WORST_FIRST = (DANGER, ALERT, NOT_JUDGED, NORMAL, STOPPED)
Outcome = AgainstBaseline | Problem


def with_baseline(judged: Judged, folder: PathLike, options: SignalOptions) -> list[Diagnosis]:
    """The diagnoses, with `baseline` and `alarm` set on those whose recording could be read."""
    readable = [source for source, result in judged if result.levels]
    entries = [each for each in readable if isinstance(each, Entry)]
    recordings = [each for each in readable if isinstance(each, Recording)]
    by_name: dict[str | None, list[Outcome]] = defaultdict(list)
    for entry, outcome in judge_against(entries, folder, options) if entries else []:
        for name in {entry.name, entry.take}:  # channels judged together go by their take
            by_name[name].append(outcome)
    # Recordings in memory may share a name, so they go by their order.
    in_order = iter(judge_against(recordings, folder, options) if recordings else [])

    def compared(source: Entry | Recording, result: Diagnosis) -> Diagnosis:
        if isinstance(source, Entry):
            worst = _worst(by_name[source.name])
        else:
            worst = _worst([outcome for _, outcome in islice(in_order, len(source.signals))])
        return replace(result, baseline=worst, alarm=worst_alarm(result.alarm, worst.status))

    return [compared(source, result) if result.levels else result for source, result in judged]


def _worst(channels: Sequence[Outcome]) -> AgainstBaseline:
    comparisons = (
        AgainstBaseline(NOT_JUDGED, each.message) if isinstance(each, Problem) else each
        for each in channels
    )
    return min(
        comparisons, key=lambda each: (WORST_FIRST.index(each.status), -(each.level_db or 0))
    )
