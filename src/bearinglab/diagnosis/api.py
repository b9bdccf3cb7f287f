"""Diagnosing files, folders and arrays."""

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from bearinglab.datasets.files import Entry, Files
from bearinglab.diagnosis.by_lines import judge_by_lines
from bearinglab.domain.bearing import FaultOrders
from bearinglab.domain.diagnosis import THRESHOLD, Diagnosis
from bearinglab.domain.errors import BearingLabError, require_number
from bearinglab.domain.recording import Recording
from bearinglab.dsp.quality import DEAD, quality_flags
from bearinglab.support.progress import progress

if TYPE_CHECKING:
    from bearinglab.model.fault_model import FaultModel

PathLike = str | os.PathLike[str]
BYTES_IN_FLIGHT = 200 * 2**20
BYTES_WORTH_THREADS = 2**17  # on smaller files, threads mostly wait for the interpreter's lock


def diagnose(
    paths: PathLike | Iterable[PathLike],
    *,
    model: "FaultModel | PathLike | None" = None,
    rate_hz: float | None = None,
    rpm: float | None = None,
    bearing_type: str | None = None,
    channel: str | int | None = None,
    threshold: float = THRESHOLD,
) -> list[Diagnosis]:
    """One result per recording in these files and folders. A bad file has `error` set."""
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    entries = find_entries(given, rate_hz, rpm, bearing_type, channel)
    return diagnose_entries(entries, open_model(model) if model else None, threshold)


def diagnose_signal(
    samples: ArrayLike,
    *,
    rate_hz: float,
    model: "FaultModel | PathLike | None" = None,
    rpm: float | None = None,
    bearing_type: str | None = None,
    threshold: float = THRESHOLD,
) -> Diagnosis:
    """Judge one channel: a list, Series, array or one-column table of numbers.

    Bad input raises `BearingLabError`.
    """
    recording = Recording(
        name="The signal",
        samples=samples,  # type: ignore[arg-type]
        rate_hz=rate_hz,
        shaft_rpm=rpm,
        orders=_orders(bearing_type),
    )
    return _judge(recording, open_model(model) if model else None, threshold)


def open_model(model: "FaultModel | PathLike") -> "FaultModel":
    """From a model folder, a run's output folder, a run id or a registered name."""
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


def find_entries(
    paths: Iterable[PathLike],
    rate_hz: float | None,
    rpm: float | None,
    bearing_type: str | None,
    channel: str | int | None,
) -> list[Entry]:
    """Each is named by the path under which the user would look for it."""
    chosen, orders = None if channel is None else str(channel), _orders(bearing_type)
    entries = []
    for given in paths:
        path = Path(given)
        if path.is_dir() or _is_manifest(path):
            folder = path if path.is_dir() else path.parent
            files = Files(str(path), rate_hz, rpm, bearing_type, chosen)
            found = files.entries() + files.unlisted()  # no bad bearing may go unmentioned
            entries += [replace(entry, name=str(folder / entry.name)) for entry in found]
        else:
            settings = {"rate_hz": rate_hz, "shaft_rpm": rpm, "orders": orders, "channel": chosen}
            entries.append(Entry(path=path, name=os.fspath(given), **settings))  # type: ignore[arg-type]
    return entries


def diagnose_entries(
    entries: Sequence[Entry], model: "FaultModel | None", threshold: float
) -> list[Diagnosis]:
    require_number("The threshold (a fraction)", threshold, high=1, allow_low=True)
    largest = max((e.path.stat().st_size for e in entries if e.path.is_file()), default=0)
    workers = min(os.cpu_count() or 1, 1 + BYTES_IN_FLIGHT // (largest + 1))
    threads = ThreadPoolExecutor(workers if largest > BYTES_WORTH_THREADS else 1)
    try:
        results = threads.map(partial(_judge_file, model=model, threshold=threshold), entries)
        return list(progress("Diagnosing", "recordings", results, len(entries)))
    finally:
        threads.shutdown(cancel_futures=True)  # Ctrl-C must not wait for the whole batch


def _judge_file(entry: Entry, model: "FaultModel | None", threshold: float) -> Diagnosis:
    try:
        return _judge(entry.read(), model, threshold)
    except (BearingLabError, OSError) as error:
        return Diagnosis(file=entry.name, verdict=None, error=str(error))


def _judge(recording: Recording, model: "FaultModel | None", threshold: float) -> Diagnosis:
    flags = [*recording.flags, *quality_flags(recording.samples, rate_hz=recording.rate_hz)]
    if DEAD in flags:
        raise BearingLabError(f"{recording.name} {DEAD}. Check the sensor, or choose another.")
    recording = replace(recording, flags=tuple(flags))
    if model is None:
        return replace(judge_by_lines(recording), flags=flags)
    from bearinglab.diagnosis.by_model import judge_by_model

    return replace(judge_by_model(recording, model, threshold), flags=flags)


def _is_manifest(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx" or path.name.lower().startswith("manifest")


def _orders(bearing_type: str | None) -> FaultOrders | None:
    return FaultOrders.parse(str(bearing_type)) if bearing_type else None
