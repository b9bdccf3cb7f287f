"""A small simulated plant, written as files, on which to try every command."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import soundfile

from bearinglab.datasets.simulated_history import History
from bearinglab.domain.bearing import HEALTHY, FaultOrders
from bearinglab.domain.errors import BearingLabError
from bearinglab.support.outputs import Outputs

MANIFEST, TRUTH, RECORD = "manifest.csv", "truth.csv", ".bearinglab-example.json"
FIRST_DAY, WEEKS, REPAIR_WEEK = date(2025, 1, 6), 20, 4
RATE_HZ = 12000
SOUND_RMS_G = 0.1
MILLIVOLTS_PER_G = 100  # so that a WAV file's full scale, 1 V, is 10 g


@dataclass(frozen=True)
class _Point:
    machine: str
    name: str
    rpm: int
    bearing_type: str
    growing: str | None = None  # the part whose damage grows until the last week
    repaired: str | None = None  # the part that is damaged until the repair


POINTS = (
    _Point("blower", "DE", 2950, "6205", repaired="inner"),
    _Point("blower", "NDE", 2950, "6205"),
    _Point("conveyor", "DE", 1180, "6207", repaired="outer"),
    _Point("conveyor", "NDE", 1180, "6206"),
    _Point("fan", "DE", 1480, "6206"),
    _Point("fan", "NDE", 1480, "6205", repaired="inner"),
    _Point("pump", "DE", 1780, "6205", growing="outer"),
    _Point("pump", "NDE", 1780, "6203"),
)


def example(folder: str | Path = "recordings") -> Path:
    """Write a small simulated plant, as `bearinglab example` does.

    Four machines are recorded at both ends, weekly for 20 weeks. Three bearings start out damaged
    and are replaced after four weeks. In the last eight, damage grows on the outer race at the
    pump's drive end. `manifest.csv` describes the recordings, and `truth.csv` adds their labels.

    Parameters
    ----------
    folder
        A new or empty one, or one that holds this example. A changed file is never replaced.

    Returns
    -------
    The folder

    Examples
    --------
    >>> sorted(path.name for path in example("plant").glob("[!.]*"))
    ['blower', 'conveyor', 'fan', 'manifest.csv', 'pump', 'truth.csv']
    """
    folder = Path(folder).expanduser()
    outputs = Outputs(folder, folder / RECORD, "folder")
    # Among a user's recordings, simulated ones would be judged and their manifest would take over.
    if folder.is_file() or (any(folder.glob("[!.]*")) and not outputs.record().files):
        raise BearingLabError(
            f"{folder} is in use, and simulated recordings must not mix with yours. "
            "Name a new folder, as in: bearinglab example simulated-plant"
        )
    files = [_file(point, week) for point in POINTS for week in range(WEEKS)]
    with outputs.reserved([MANIFEST, TRUTH, *files]), outputs.writing() as scratch:
        rows = [row for point in POINTS for row in _record(point, scratch)]
        _write_table(scratch / TRUTH, rows, list(rows[0]))
        _write_table(scratch / MANIFEST, rows, [name for name in rows[0] if name != "label"])
    return folder


def _day(week: int) -> date:
    return FIRST_DAY + timedelta(weeks=week)


def _file(point: _Point, week: int) -> str:
    return f"{point.machine}/{point.name}/{_day(week)}.wav"


def _weeks(point: _Point) -> list[tuple[np.ndarray, str]]:
    """Each week's samples in g, and its true label."""
    history = History(
        seed=POINTS.index(point),
        fault=point.growing,
        count=WEEKS,
        orders=FaultOrders.parse(point.bearing_type),
        rate_hz=RATE_HZ,
        steady_rpm=point.rpm,
    )
    signals = [recording.samples for recording in history.recordings()]
    labels = [HEALTHY] * history.first_damaged
    labels += [point.growing or HEALTHY] * (WEEKS - len(labels))
    if point.repaired:  # the same machine, in the last weeks of an earlier bearing's life
        earlier = list(replace(history, fault=point.repaired).recordings())[-REPAIR_WEEK:]
        signals[:REPAIR_WEEK] = [recording.samples for recording in earlier]
        labels[:REPAIR_WEEK] = [point.repaired] * REPAIR_WEEK
    gain = SOUND_RMS_G / signals[REPAIR_WEEK].std()
    return [(gain * samples, label) for samples, label in zip(signals, labels, strict=True)]


def _record(point: _Point, folder: Path) -> Iterator[dict[str, object]]:
    """Write a point's files, and yield a manifest row for each."""
    for week, (samples, label) in enumerate(_weeks(point)):
        path = folder / _file(point, week)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            soundfile.write(file, samples * MILLIVOLTS_PER_G / 1000, RATE_HZ, format="WAV")
        is_replacement = point.repaired and week >= REPAIR_WEEK
        yield {
            "file": _file(point, week),
            "machine": f"simulated {point.machine}",
            "point": point.name,
            "time": _day(week),
            "rpm": point.rpm,
            "bearing_type": point.bearing_type,
            "bearing_id": f"{point.machine}-{point.name}-{2 if is_replacement else 1}",
            "units": "V",
            "sensitivity": f"{MILLIVOLTS_PER_G} mV/g",
            "restart": "yes" if point.repaired and week == REPAIR_WEEK else "",
            "label": label,
        }


def _write_table(path: Path, rows: list[dict[str, object]], columns: list[str]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
