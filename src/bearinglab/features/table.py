"""From a surveyed dataset to one row of features per window."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed

from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Conditions, Recording, RecordingInfo
from bearinglab.domain.windows import Windows
from bearinglab.features.base import Extractor
from bearinglab.features.cache import FeatureCache
from bearinglab.ingest.cutting import SAMPLES_PER_BLOCK, cut_windows
from bearinglab.ingest.survey import Survey
from bearinglab.support.progress import progress


class Block(NamedTuple):
    position: int  # of its recording
    windows: np.ndarray
    conditions: Conditions


def check_extractor(extractor: Extractor, windows: Windows) -> None:
    cases = {
        (int(windows.lengths[position]), _conditions(windows, position)): info.name
        for position, info in enumerate(windows.recordings)
    }
    for (length, conditions), name in cases.items():
        try:
            extractor.check(length, conditions)
        except BearingLabError as error:
            raise BearingLabError(f"Cannot extract features from {name}. {error}") from error


def measured_if_suited(
    stated: Recording, measured: Recording, extractor: Extractor, length: int, rate_hz: float
) -> Recording:
    """`measured`, but at the stated speed if windows of `length` samples only just suit that."""
    try:
        extractor.check(length, measured.conditions(rate_hz))
    except BearingLabError:
        return replace(measured, shaft_rpm=stated.shaft_rpm, rpm_source=stated.rpm_source)
    return measured


def feature_table(
    survey: Survey, extractor: Extractor, *, workers: int = 1, cache_folder: str | None = None
) -> np.ndarray:
    """Shape (n_windows, n_features), in the order of `survey.windows`."""
    windows, cache = survey.windows, FeatureCache(extractor, cache_folder)
    edges = np.searchsorted(windows.recording, np.arange(1, len(windows.recordings)))
    starts = {i: each for i, each in enumerate(np.split(windows.start, edges)) if len(each)}
    paths = {
        i: cache.path(
            survey.sample_digests[i],
            float(windows.recordings[i].rate_hz),
            _conditions(windows, i),
            int(windows.lengths[i]),
            starts[i].tobytes(),
            _speed_readings(windows.recordings[i]) if extractor.uses_speed else None,
        )
        for i in starts
    }
    rows = {i: found for i in starts if (found := cache.load(paths[i])) is not None}
    missing = {i: starts[i] for i in starts if i not in rows}
    for i, computed in _extract_all(survey, extractor, missing, workers):
        _require_finite(extractor, computed, windows.recordings[i].name, starts[i])
        cache.save(paths[i], computed)
        rows[i] = computed
    _require_one_width(extractor, rows.values())
    together = defaultdict(list)
    for i, first_window in zip(
        starts, np.searchsorted(windows.recording, list(starts)), strict=True
    ):
        together[windows.observation[first_window]].append(i)
    for channels in (each for each in together.values() if len(each) > 1):
        rows |= zip(channels, extractor.across_channels([rows[i] for i in channels]), strict=True)
    return np.concatenate([rows[i] for i in starts])


def _extract_all(
    survey: Survey, extractor: Extractor, starts: dict[int, np.ndarray], workers: int
) -> Iterator[tuple[int, np.ndarray]]:
    """Each recording's rows, as soon as they are complete."""
    if not starts:
        return
    if extractor.uses_speed:
        survey.measure_speeds(starts, workers)
    prefer = "processes" if extractor.holds_gil else "threads"
    parallel = Parallel(workers, prefer=prefer, return_as="generator", max_nbytes=None)
    with progress("Features", "windows", total=sum(map(len, starts.values()))) as bar:
        tasks = _batches(_blocks(survey, extractor, starts))
        batches = parallel(delayed(_extract)(extractor, batch) for batch in tasks)
        for position, parts in groupby(chain.from_iterable(batches), itemgetter(0)):
            blocks = []
            for _, block in parts:
                blocks.append(block)
                bar.update(len(block))
            _require_one_width(extractor, blocks)
            yield position, np.concatenate(blocks)


def _batches(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    """Short recordings of one kind share a task; alone, each would be mostly overhead."""
    for _, alike in groupby(blocks, lambda block: (block.windows.shape[1], block.conditions)):
        batch, size = [], 0
        for block in alike:
            batch.append(block)
            size += block.windows.size
            if size > SAMPLES_PER_BLOCK / 2:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch


def _blocks(survey: Survey, extractor: Extractor, starts: dict[int, np.ndarray]) -> Iterator[Block]:
    for position, recording in survey.recordings_at(starts):
        length = int(survey.windows.lengths[position])
        rate_hz = float(survey.windows.rates_hz[position])
        if extractor.uses_speed:
            measured = survey.at_measured_speed(position, recording)
            recording = measured_if_suited(recording, measured, extractor, length, rate_hz)
            del measured
        conditions = recording.conditions(rate_hz)
        blocks = cut_windows(recording, starts[position], length=length, rate_hz=rate_hz)
        yield from (Block(position, block, conditions) for block in blocks)
        del recording  # a long one must be gone before the next is read


def _extract(extractor: Extractor, batch: list[Block]) -> list[tuple[int, np.ndarray]]:
    positions, blocks, conditions = zip(*batch, strict=True)
    windows = np.concatenate(blocks)
    rows = extractor.transform(windows, conditions[0])
    edges = np.cumsum([len(block) for block in blocks[:-1]], dtype=int)
    return list(zip(positions, np.split(rows, edges), strict=True))


def _conditions(windows: Windows, position: int) -> Conditions:
    return windows.recordings[position].conditions(float(windows.rates_hz[position]))


def _speed_readings(info: RecordingInfo) -> tuple[object, ...]:
    """What decides the measured speed, besides the samples and the conditions."""
    profile = info.speed_profile
    return info.rpm_source, profile and (profile.seconds.tobytes(), profile.rpm.tobytes())


def _require_one_width(extractor: Extractor, blocks: Iterable[np.ndarray]) -> None:
    if len({block.shape[1] for block in blocks}) > 1:
        raise BearingLabError(
            f"{type(extractor).__name__} gives rows of different widths for these recordings. "
            "Set window.rate_hz=lowest so that all windows are alike, or check the extractor."
        )


def _require_finite(extractor: Extractor, rows: np.ndarray, name: str, starts: np.ndarray) -> None:
    if not np.isfinite(rows).all():
        row, column = np.argwhere(~np.isfinite(rows))[0]
        raise BearingLabError(
            f"Feature {column} of {name} is {rows[row, column]} in the window at sample "
            f"{starts[row]}. Check the signal there, and the extractor {type(extractor).__name__}."
        )
