"""Following every point of a folder or a manifest over time."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from datetime import date
from typing import Any

from bearinglab.datasets.files_folder import some_of
from bearinglab.datasets.readers import ALL
from bearinglab.datasets.signal_options import SignalOptions
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.levels import ZoneLimits
from bearinglab.domain.recording import Recording
from bearinglab.ingest.in_memory import chosen_channels, described
from bearinglab.ingest.listing import PathLike, find_entries
from bearinglab.ingest.reading import Problem
from bearinglab.monitoring.alarms import LEARNING_COUNT
from bearinglab.monitoring.copies import without_copies
from bearinglab.monitoring.judging import judge_machine, urgency
from bearinglab.monitoring.measured import Measured, measure_entries, measure_recordings
from bearinglab.monitoring.names import without_point
from bearinglab.monitoring.ordering import in_order, with_times_from_paths
from bearinglab.monitoring.restarts import Restart
from bearinglab.monitoring.results import Trends
from bearinglab.monitoring.series import Series, group
from bearinglab.monitoring.wording import problem_summary

FOLDER_PER_RECORDING = (
    "Each folder was taken for a machine, and holds one recording of it. If the folders are runs "
    "of the same machines, give --pattern '*/{machine}'."
)
When = str | date | os.PathLike[str]


def trend(
    source: PathLike | Iterable[PathLike] | Iterable[Recording],
    *,
    rate_hz: float | None = None,
    rpm: float | None = None,
    bearing_type: str | int | None = None,
    channel: str | int | None = None,
    units: str | None = None,
    sensitivity: str | None = None,
    pattern: str | None = None,
    tacho: str | int | None = None,
    pulses_per_turn: float | None = None,
    machine_class: str | Iterable[float] | None = None,
    restart: When | Iterable[When] = (),
) -> Trends:
    """Judge each point against its own earlier recordings. A bad file stops no other.

    It raises `BearingLabError` if nothing can be read.

    Parameters
    ----------
    source
        Folders, manifests or files, one or several; or a list of `Recording`.
    rpm, bearing_type
        As for `diagnose`. Needed only to name the damaged part.
    rate_hz, channel, units, sensitivity, pattern, tacho, pulses_per_turn
        As for `diagnose`.
    machine_class
        For velocity zones: a class such as "medium-rigid", or "1.4/2.8/4.5" in mm/s.
    restart
        Repairs, from which a new baseline is learnt. Each is a time or the first file afterwards,
        with the machine or point in front if there are several: "pump 3=2024-03-01".

    Returns
    -------
    Trends
        A list of `PointTrend`, the most urgent first, with `.table`, `.history`, `.problems` and
        `.notices`.

    Examples
    --------
    >>> import numpy as np
    >>> noise = np.random.default_rng(0).standard_normal((41, 4096))
    >>> noise[40] *= 20
    >>> for day, samples in enumerate(noise):
    ...     np.save(f"fan_{day}.npy", samples)
    >>> (fan,) = trend(".", rate_hz=12000)
    >>> fan.status, fan.first_alarm
    ('danger', 'fan_40.npy')
    """
    options = SignalOptions(
        rate_hz, rpm, bearing_type, channel, units, sensitivity, pattern, tacho, pulses_per_turn
    )
    trends = trend_of(_as_list(source), options, _as_list(restart or ()), machine_class)
    if not trends:
        raise BearingLabError(problem_summary(trends.problems))
    return trends


def _as_list(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def trend_of(
    sources: Sequence[PathLike | Recording],
    options: SignalOptions,
    restarts: Sequence[When],
    machine_class: str | Iterable[float] | None,
) -> Trends:
    """As `trend`, for a caller that holds the signal options as one object."""
    limits = ZoneLimits.of(machine_class)
    paths = [each for each in sources if isinstance(each, str | os.PathLike)]
    held = [each for each in sources if isinstance(each, Recording)]
    if not sources or len(paths) + len(held) < len(sources):
        raise BearingLabError(
            "A trend needs recordings. Give a folder, a manifest, files or a list of Recording."
        )
    listing = find_entries(paths, options)
    outcomes = measure_entries(listing.entries) + measure_recordings(
        channel
        for recording in held
        for channel in chosen_channels(described(recording, options), options.channel)
    )
    rows = with_times_from_paths([each for each in outcomes if isinstance(each, Measured)])
    asked = asdict(options)
    asked |= {"machine_class": limits and str(limits), "restart": list(map(str, restarts))}
    trends = Trends(
        problems=[each for each in outcomes if isinstance(each, Problem)],
        notices=listing.notices(),
        source=", ".join(os.fspath(path) for path in paths),
        options={name: value for name, value in asked.items() if value not in (None, [])},
    )
    if not rows:
        return trends
    every = _tidied(group(rows, channels_are_axes=str(options.channel).lower() == ALL), trends)
    every = [_on_its_machine(series) for series in every]
    if _has_a_folder_per_recording(every):
        trends.notices.append(FOLDER_PER_RECORDING)
    machines = defaultdict(list)
    for series, repairs in zip(every, _repairs(every, restarts), strict=True):
        machines[series.machine].append((series, repairs))
    for points in machines.values():
        trends += judge_machine(points, limits)
    trends.sort(key=urgency)
    return trends


def _on_its_machine(series: Series) -> Series:
    """Folders such as pump1/DE and pump1/NDE are two points of one machine."""
    if series.machine and not series.rows[0].machine:
        return replace(series, machine=without_point(series.machine))
    return series


def _has_a_folder_per_recording(every: Sequence[Series]) -> bool:
    if any(len(each.rows) > 1 or each.rows[0].machine for each in every):
        return False
    return len({each.rows[0].entry.path.parent for each in every}) > LEARNING_COUNT


def _tidied(every: Sequence[Series], trends: Trends) -> list[Series]:
    """Each in order and without copies. What is left out is noted in `trends`."""
    tidy = []
    copies: dict[str, str] = {}
    for series in every:
        rows, problems = in_order(series.rows)
        rows, originals = without_copies(rows)
        tidy.append(replace(series, rows=rows))
        trends.problems += problems
        copies |= originals
    if copies:
        names = some_of([f"{copy} (of {original})" for copy, original in copies.items()])
        trends.notices.append(f"Copies, so counted once ({len(copies)}): {names}.")
    return tidy


def _repairs(every: Sequence[Series], restarts: Sequence[When]) -> list[set[int]]:
    """For each series: the positions that the manifest or the caller marks."""
    repairs = [{at for at, row in enumerate(each.rows) if row.entry.restart} for each in every]
    for given in restarts:
        for which, position in Restart.parse(given).positions(every).items():
            if position < len(every[which].rows):
                repairs[which].add(position)
    return repairs
