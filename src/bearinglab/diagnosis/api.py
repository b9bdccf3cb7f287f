"""Diagnosing files, folders and arrays."""

import os
from collections.abc import Iterable, Sequence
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
from bearinglab.diagnosis.judging import judge
from bearinglab.domain.diagnosis import THRESHOLD, Diagnosis
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Recording
from bearinglab.ingest.in_memory import as_recording, chosen_channels, described, is_samples
from bearinglab.ingest.listing import PathLike, find_entries
from bearinglab.ingest.loading import Recordings
from bearinglab.ingest.reading import Problem, checked, read_all
from bearinglab.support.settings import ShareOrZero, check

if TYPE_CHECKING:
    from bearinglab.model.fault_model import FaultModel


def diagnose(
    paths: PathLike | Recording | ArrayLike | Iterable[PathLike | Recording],
    *,
    model: "FaultModel | PathLike | None" = None,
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
) -> Diagnoses:
    """Say which fault each recording shows. A bad file has `error` set, and stops no other.

    Parameters
    ----------
    paths : files, folders, manifests or `Recording`s, one or several; or, with `rate_hz`, samples
        of shape (n_samples,) or (n_samples, n_channels)
    model : what `open_model` takes or returns. Without one, the fault lines decide
    rate_hz, rpm, bearing_type : the sampling rate, the shaft speed, and a type such as "6205"
    channel : a name or a position; "all" judges the channels together, "each" one by one. The
        default is "each", but a `Recording` is judged whole
    units, sensitivity : of the stored samples, such as "V", and of the sensor, such as "100 mV/g"
    pattern : what file names mean, such as "{machine}_{rpm}_{time}"
    tacho, pulses_per_turn : a file's channel that measures the speed, and its pulses per turn
    threshold : the probability that a model's class must pass

    Returns
    -------
    A list of `Diagnosis`, with `.table` and `.passed_over`.

    Examples
    --------
    >>> from bearinglab.datasets.simulated import Simulated
    >>> simulated = next(r for r in Simulated().recordings() if r.label == "outer")
    >>> diagnose(simulated).table.verdict.tolist()
    ['outer']
    """
    options = SignalOptions(
        rate_hz, rpm, bearing_type, channel, units, sensitivity, pattern, tacho, pulses_per_turn
    )
    check("The threshold (a fraction)", threshold, ShareOrZero)
    opened = open_model(model) if model else None
    sources: Any = paths
    if isinstance(sources, str | os.PathLike | Recording):
        sources = [sources]
    elif is_samples(sources):
        sources = [as_recording(sources, rate_hz)]
        options = replace(options, channel=EACH if channel is None else channel)

    results = Diagnoses()
    for in_memory, group in groupby(sources, lambda each: isinstance(each, Recording)):
        if in_memory:
            for recording in group:
                results += _diagnose_recording(recording, options, opened, threshold)
        else:
            listing = find_entries(group, options)
            results += [
                result for _, result in diagnose_entries(listing.entries, opened, threshold)
            ]
            results.passed_over += listing.passed_over
    if isinstance(paths, Recordings):  # what `load` left out stays in sight
        results += map(_not_judged, paths.problems)
        results.passed_over += paths.passed_over
    return results


def diagnose_signal(
    samples: ArrayLike,
    *,
    rate_hz: float,
    model: "FaultModel | PathLike | None" = None,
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


def open_model(model: "FaultModel | PathLike") -> "FaultModel":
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
    entries: Sequence[Entry], model: "FaultModel | None", threshold: float
) -> list[tuple[Entry, Diagnosis]]:
    """Each diagnosis, with the entry that reads its recording again."""
    results = []
    use = partial(judge, model=model, threshold=threshold)
    for outcome in read_all(entries, use, description="Diagnosing"):
        entry = outcome.entry
        if isinstance(outcome, Problem):
            results.append((entry, _not_judged(outcome)))
        else:
            results.append((entry, replace(outcome.result, file=entry.take or entry.name)))
    return results


def _diagnose_recording(
    recording: Recording, options: SignalOptions, model: "FaultModel | None", threshold: float
) -> list[Diagnosis]:
    results = []
    for chosen in chosen_channels(described(recording, options), options.channel):
        channel = ",".join(chosen.channels) or None
        # A channel that was named apart as file:channel is reported under its file.
        file = chosen.name.removesuffix(f":{channel}")
        try:
            results.append(replace(judge(checked(chosen), model, threshold), file=file))
        except BearingLabError as error:
            results.append(Diagnosis(file, None, error=str(error), channel=channel))
    return results


def _not_judged(problem: Problem) -> Diagnosis:
    entry = problem.entry
    channel = None if entry.wants_each else entry.channel
    return Diagnosis(entry.take or entry.name, None, error=problem.message, channel=channel)
