"""Diagnosing files, folders and arrays."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from bearinglab.datasets.files import Entry
from bearinglab.datasets.readers import EACH
from bearinglab.datasets.signal_options import SignalOptions
from bearinglab.diagnosis.diagnoses import Diagnoses
from bearinglab.diagnosis.judging import judge, judge_or_measure, zoned
from bearinglab.domain.diagnosis import THRESHOLD, Diagnosis
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.levels import ZoneLimits
from bearinglab.domain.recording import Recording
from bearinglab.ingest.in_memory import as_recording, chosen_channels, described, is_samples
from bearinglab.ingest.listing import PathLike, find_entries
from bearinglab.ingest.loading import Recordings
from bearinglab.ingest.reading import Problem, checked, read_all
from bearinglab.support.settings import ShareOrZero, check

if TYPE_CHECKING:
    from bearinglab.model.fault_model import FaultModel

Judged = Sequence[tuple[Entry | Recording, Diagnosis]]


def diagnose(
    paths: PathLike | Recording | ArrayLike | Iterable[PathLike | Recording],
    *,
    model: FaultModel | PathLike | None = None,
    rate_hz: float | None = None,
    rpm: float | None = None,
    bearing_type: str | int | None = None,
    channel: str | int | None = None,
    units: str | None = None,
    sensitivity: str | None = None,
    pattern: str | None = None,
    tacho: str | int | None = None,
    pulses_per_turn: float | None = None,
    threshold: float = THRESHOLD,
    machine_class: str | Iterable[float] | None = None,
) -> Diagnoses:
    """Say which fault each recording shows. A bad file has `error` set, and stops no other.

    Parameters
    ----------
    As for `bearinglab.diagnose`, which also takes a `baseline`.

    Examples
    --------
    >>> from bearinglab.datasets.simulated import Simulated
    >>> recordings = Simulated(severity=[2, 3]).recordings()
    >>> simulated = next(r for r in recordings if r.label == "outer")
    >>> diagnose(simulated).table.verdict.tolist()
    ['outer']
    """
    options = SignalOptions(
        rate_hz, rpm, bearing_type, channel, units, sensitivity, pattern, tacho, pulses_per_turn
    )
    return diagnose_sources(paths, options, model, threshold, machine_class)


def diagnose_sources(
    paths: Any,
    options: SignalOptions,
    model: FaultModel | PathLike | None,
    threshold: float,
    machine_class: str | Iterable[float] | None,
    compare: Callable[[Judged], list[Diagnosis]] | None = None,
) -> Diagnoses:
    """The work of `diagnose`. `compare` adds what a baseline says to the diagnoses."""
    check("The threshold (a fraction)", threshold, ShareOrZero)
    limits = ZoneLimits.of(machine_class)
    opened = open_model(model) if model else None
    sources = paths
    if isinstance(sources, str | os.PathLike | Recording):
        sources = [sources]
    elif is_samples(sources):
        sources = [as_recording(sources, options.rate_hz)]
        options = replace(options, channel=EACH if options.channel is None else options.channel)

    judged: list[tuple[Entry | Recording, Diagnosis]] = []
    passed_over = []
    for in_memory, group in groupby(sources, lambda each: isinstance(each, Recording)):
        if in_memory:
            for recording in group:
                judged += _diagnose_recording(recording, options, opened, threshold, limits)
        else:
            listing = find_entries(group, options)
            judged += diagnose_entries(listing.entries, opened, threshold, limits)
            passed_over += listing.passed_over
    results = Diagnoses(compare(judged) if compare else (each for _, each in judged), passed_over)
    if isinstance(paths, Recordings):  # what `load` left out stays in sight
        results += map(_not_judged, paths.problems)
        results.passed_over += paths.passed_over
    return results


def diagnose_signal(
    samples: ArrayLike,
    *,
    rate_hz: float,
    model: FaultModel | PathLike | None = None,
    rpm: float | None = None,
    bearing_type: str | None = None,
    threshold: float = THRESHOLD,
) -> Diagnosis:
    """Judge one signal. Bad input raises `BearingLabError`.

    Parameters
    ----------
    samples : a list, Series, array or table of numbers. Several columns are judged together
    rate_hz, model, rpm, bearing_type, threshold : as for `diagnose`

    Examples
    --------
    >>> import numpy as np
    >>> noise = np.random.default_rng(0).standard_normal(24000)
    >>> diagnose_signal(noise, rate_hz=12000, rpm=1800, bearing_type="6205").verdict
    'none'
    """
    check("The threshold (a fraction)", threshold, ShareOrZero)
    options = SignalOptions(rpm=rpm, bearing_type=bearing_type)
    recording = described(as_recording(samples, rate_hz), options)
    return judge(checked(recording), open_model(model) if model else None, threshold)


def open_model(model: FaultModel | PathLike) -> FaultModel:
    """Load a model once, to pass to `diagnose` many times.

    Parameters
    ----------
    model : a model folder, a run's output folder, a run id, or a registered `NAME`, `NAME/2` or
        `NAME@alias`

    Examples
    --------
    >>> model = open_model("outputs/pumps")  # doctest: +SKIP
    >>> diagnose("today", model=model, rpm=1800, bearing_type="6205")  # doctest: +SKIP
    """
    from bearinglab.model.folder import load_model

    if not isinstance(model, str | os.PathLike):
        return model
    if (folder := Path(model)).exists():
        # The second and third are a run's output folder and a model downloaded from MLflow.
        places = (folder / "model", folder / "data" / "model", folder / "model/data/model")
        return load_model(next((p for p in places if (p / "model.json").is_file()), folder))
    from bearinglab.tracking.registry import download_model, run_of_model
    from bearinglab.tracking.search import existing_store

    try:
        store = existing_store()
    except BearingLabError as error:
        raise BearingLabError(f"There is no model folder {model}. {error}") from error
    with TemporaryDirectory() as scratch:
        return load_model(download_model(store, run_of_model(store, str(model)), Path(scratch)))


def diagnose_entries(
    entries: Sequence[Entry],
    model: FaultModel | None,
    threshold: float,
    limits: ZoneLimits | None = None,
) -> list[tuple[Entry, Diagnosis]]:
    """Each diagnosis, with the entry that reads it again. Its own limits win over `limits`."""
    results = []
    use = partial(judge_or_measure, model=model, threshold=threshold)
    for outcome in read_all(entries, use, searches=True, description="Diagnosing"):
        entry = outcome.entry
        if isinstance(outcome, Problem):
            results.append((entry, _not_judged(outcome)))
        else:
            result = zoned(outcome.result, entry.zone_limits or limits)
            results.append((entry, replace(result, file=entry.take or entry.name)))
    return results


def _diagnose_recording(
    recording: Recording,
    options: SignalOptions,
    model: FaultModel | None,
    threshold: float,
    limits: ZoneLimits | None,
) -> list[tuple[Recording, Diagnosis]]:
    results = []
    for chosen in chosen_channels(described(recording, options), options.channel):
        channel = ",".join(chosen.channels) or None
        # A channel that was named apart as file:channel is reported under its file.
        file = chosen.name.removesuffix(f":{channel}")
        try:
            result = zoned(judge_or_measure(checked(chosen), model, threshold), limits)
        except BearingLabError as error:
            result = Diagnosis(file, None, error=str(error), channel=channel, **_place(chosen))
        results.append((chosen, replace(result, file=file)))
    return results


def _not_judged(problem: Problem) -> Diagnosis:
    entry = problem.entry
    channel = None if entry.wants_each else entry.channel
    return Diagnosis(
        entry.take or entry.name, None, error=problem.message, channel=channel, **_place(entry)
    )


def _place(source: Entry | Recording) -> dict[str, Any]:
    return {"machine": source.machine, "point": source.point, "time": source.time}
