"""The windows and features of `Arrays`, whose rows need neither reading nor cutting."""

import copy
import hashlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike

from bearinglab.classifiers.fitting import class_probabilities
from bearinglab.datasets.arrays import Arrays
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import RecordingInfo
from bearinglab.domain.windows import Windows
from bearinglab.dsp.band_levels import band_levels_db
from bearinglab.features.base import Extractor
from bearinglab.features.windowing import Windowing
from bearinglab.support.arrays import as_table
from bearinglab.support.progress import progress
from bearinglab.support.storage import digest_of

SAMPLES_PER_TASK = 2**17


class GivenFeatures(Extractor):
    """Stands where an extractor would, when the rows are features already."""

    min_samples = 1

    def extract(self, windows: np.ndarray, conditions: Any) -> np.ndarray:
        return windows


@dataclass(frozen=True)
class TableModel:
    """A classifier of rows of a feature table. It cannot judge recordings, so is not saved."""

    classifier: Any
    classes: list[str]

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Features (n_rows, n_features) to probabilities (n_rows, n_classes)."""
        table = as_table("The rows of X", X, row="row", column="feature")
        return class_probabilities(self.classifier, table, len(self.classes))


class ArraySurvey:
    """Window `i` is row `i`. A group's rows of one class and speed are one recording, in order."""

    def __init__(self, arrays: Arrays, windowing: Windowing) -> None:
        if windowing != Windowing():
            raise BearingLabError("The rows of X are not cut again. Leave out the window settings.")
        self._arrays = arrays
        self.is_table = arrays.rate_hz is None
        self.notices: list[str] = []  # as a `Survey` has, on files that it passed over
        self._tables: list[tuple[Extractor, np.ndarray]] = []
        labels = arrays.labels if self.is_table else _without_copies(arrays)
        members = defaultdict(list)
        for row, key in enumerate(zip(arrays.groups, labels, arrays.speeds_rpm, strict=True)):
            members[key if key[0] is not None else row].append(row)
        length = 1 if self.is_table else arrays.X.shape[1]
        recording, start = np.zeros((2, len(arrays)), dtype=np.int64)
        for position, rows in enumerate(members.values()):
            recording[rows], start[rows] = position, length * np.arange(len(rows))
        infos = [self._info(rows, labels[rows[0]]) for rows in members.values()]
        rates_hz = np.full(len(infos), arrays.rate_hz or 1.0)
        self.windows = Windows(infos, rates_hz, np.full(len(infos), length), recording, start)
        values = hashlib.sha256(np.ascontiguousarray(arrays.X).data).hexdigest()
        described = [(info.label, info.bearing, info.conditions()) for info in infos]
        self.digest = digest_of(values, arrays.X.shape, described, recording.tobytes())

    def altered(self, change: Callable[[np.ndarray], np.ndarray]) -> ArraySurvey:
        """The same windows, each after `change`."""
        twin = copy.copy(self)
        twin._arrays, twin._tables = copy.copy(self._arrays), []
        twin._arrays.X = np.apply_along_axis(change, 1, self._arrays.X)
        return twin

    def table(self, extractor: Extractor, workers: int) -> np.ndarray:
        """Shape (n_rows, n_features). Rows without a label are left at zero."""
        if self.is_table:
            return self._arrays.X
        for known, table in self._tables:
            if _same_settings(known, extractor):
                return table
        table = self._extracted(extractor, workers)
        self._tables = [(extractor, table)]  # tuning asks for the same one in trial after trial
        return table

    def require_fitting(self, extractor: Extractor) -> None:
        """Refuse to take a feature table for samples."""
        if self.is_table and not isinstance(extractor, GivenFeatures):
            raise BearingLabError(
                f"{type(extractor).__name__} needs windows of samples. If the rows of X are such "
                "windows, give rate_hz. If they are features already, choose no features."
            )

    def _extracted(self, extractor: Extractor, workers: int) -> np.ndarray:
        X, windows = self._arrays.X, self.windows
        alike = defaultdict(list)
        for row in np.flatnonzero(windows.label >= 0):
            alike[windows.recordings[windows.recording[row]].conditions()].append(row)
        step = max(1, SAMPLES_PER_TASK // X.shape[1])
        tasks = [
            (rows[first : first + step], conditions)
            for conditions, rows in alike.items()
            for first in range(0, len(rows), step)
        ]
        prefer = "processes" if extractor.holds_gil else "threads"
        parallel = Parallel(workers, prefer=prefer, return_as="generator", max_nbytes=None)
        blocks = parallel(delayed(extractor.transform)(X[rows], each) for rows, each in tasks)
        features = np.concatenate(list(progress("Features", "blocks", blocks, len(tasks))))
        table = np.zeros((len(X), features.shape[1]))
        table[np.concatenate([rows for rows, _ in tasks])] = features
        return as_table("The features", table, row="row", column="feature")

    def _info(self, rows: list[int], label: str | None) -> RecordingInfo:
        arrays, first = self._arrays, rows[0]
        group, rate_hz = arrays.groups[first], arrays.rate_hz
        is_copy = label != arrays.labels[first]
        return RecordingInfo(
            name=f"row {first}" if group is None else f"group {group} from row {first}",
            rate_hz=rate_hz or 1.0,
            label=label,
            bearing=group,
            shaft_rpm=arrays.speeds_rpm[first],
            orders=arrays.orders,
            flags=("repeats the samples of an earlier row, and is left out",) if is_copy else (),
            levels_db=band_levels_db(arrays.X[first], rate_hz=rate_hz) if rate_hz else (),
        )


def _without_copies(arrays: Arrays) -> list[str | None]:
    """The labels, less those of repeated windows, which a split could put on both sides."""
    labels, first_rows = list(arrays.labels), dict[bytes, int]()
    for row, samples in enumerate(arrays.X):
        if labels[row] is None:
            continue
        if samples.min() == samples.max():
            raise BearingLabError(f"Row {row} of X is constant, so no vibration. Leave it out.")
        first = first_rows.setdefault(hashlib.sha256(samples.tobytes()).digest(), row)
        if labels[first] != labels[row]:
            raise BearingLabError(
                f"Rows {first} and {row} of X hold the same samples, but have the labels "
                f"{labels[first]} and {labels[row]}. Correct one, or leave it out."
            )
        if first != row:
            labels[row] = None
    return labels


def _same_settings(one: Any, other: Any) -> bool:
    """Whether two extractors, or two of their settings, are known to be equal."""
    if type(one) is not type(other):
        return False
    if isinstance(one, Extractor):
        return _same_settings(one.get_params(deep=False), other.get_params(deep=False))
    if isinstance(one, dict):
        return list(one) == list(other) and all(_same_settings(one[k], other[k]) for k in one)
    return one is other or (one == other) is True
