"""Reading one channel of any supported file."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bearinglab.datasets.readers.choosing import candidates, choose
from bearinglab.datasets.readers.formats import open_source
from bearinglab.datasets.readers.rates import Rate, settle_rate
from bearinglab.datasets.readers.roles import TimeAxis, assign_roles
from bearinglab.datasets.readers.source import MAX_SAMPLES, Column, Source, too_long
from bearinglab.datasets.readers.timing import Timing
from bearinglab.domain.errors import BearingLabError, require_number
from bearinglab.domain.recording import Recording
from bearinglab.support.progress import progress

LONG_SAMPLES = 10_000_000
"""Longer signals are kept as float32 and read with a progress bar."""


@dataclass(frozen=True)
class ChannelInfo:
    name: str
    position: int
    n_samples: int
    rate_hz: float | None = None
    shaft_rpm: float | None = None


def read_recording(
    path: Path, *, channel: str | None = None, rate_hz: float | None = None
) -> Recording:
    """One channel of a file.

    `channel` is a name, a unique part of one or a position from 0, and is needed only if several
    channels could be meant. `rate_hz` is needed only if the file gives no sampling rate.
    """
    path = Path(path)
    if rate_hz is not None:
        require_number(f"The sampling rate of {path}", rate_hz)
    with open_source(path) as source:
        axes = assign_roles(source.columns)
        position = choose(path, source.columns, channel)
        column, axis = source.columns[position], _axis_of(position, source.columns, axes)
        timing = Timing(axis) if axis else None
        if timing is None:
            settle_rate(path, column.rate, rate_hz)  # Fail before a long read.
        samples = _gather(_stream(path, source, position, axis, timing))
    return Recording(
        name=str(path),
        samples=samples,
        rate_hz=settle_rate(path, _best_rate(column, timing), rate_hz),
        shaft_rpm=column.shaft_rpm,
        tags={"channel": column.name},
        flags=timing.flags() if timing else (),
    )


def list_channels(path: Path) -> list[ChannelInfo]:
    """The channels that could be vibration, in the file's order."""
    path = Path(path)
    channels = []
    with open_source(path) as source:
        axes = assign_roles(source.columns)
        scanned: dict[tuple[TimeAxis | None, int | None], tuple[int, Timing | None]] = {}
        for position in candidates(path, source.columns):
            column, axis = source.columns[position], _axis_of(position, source.columns, axes)
            key = (axis, column.n_samples)
            if axis is None and column.n_samples is not None:
                scanned[key] = (column.n_samples, None)
            elif key not in scanned:
                timing = Timing(axis) if axis else None
                scanned[key] = (
                    sum(map(len, _stream(path, source, position, axis, timing))),
                    timing,
                )
            n_samples, timing = scanned[key]
            rate = _best_rate(column, timing)
            rate_hz = rate.hz if rate else None
            channels.append(
                ChannelInfo(column.name, position, n_samples, rate_hz, column.shaft_rpm)
            )
    return channels


def _axis_of(position: int, columns: list[Column], axes: list[TimeAxis]) -> TimeAxis | None:
    """The finest clock of the same length; of equals, the nearest one before the channel."""

    def rank(axis: TimeAxis) -> tuple[bool, bool, bool, int]:
        last = axis.positions[-1]
        coarse = 2 * np.count_nonzero(np.diff(columns[last].head)) < columns[last].head.size
        return bool(coarse), not axis.in_seconds, last > position, abs(position - last)

    n_samples = columns[position].n_samples
    fitting = [axis for axis in axes if columns[axis.positions[0]].n_samples == n_samples]
    return min(fitting, key=rank, default=None)


def _best_rate(column: Column, timing: Timing | None) -> Rate | None:
    """A rate in a header is sharper than time stamps, but counts only if they bear it out."""
    stated, measured = column.rate, timing.rate() if timing else None
    if stated is None or measured is None:
        return stated or measured
    if not stated.exact:
        return measured if measured.hz else stated
    if measured.hz is None or measured.allows(stated.hz or 0):
        return stated
    evidence = f"{stated.evidence}, but {measured.evidence}"
    return Rate(None, stated.allowed + measured.allowed, evidence)


def _stream(
    path: Path, source: Source, position: int, axis: TimeAxis | None, timing: Timing | None
) -> Iterator[np.ndarray]:
    known = source.columns[position].n_samples
    expected = known or source.estimated_rows or 0
    if expected > MAX_SAMPLES * (1 if known else 1.1):
        raise too_long(path, expected)
    bar = progress(path.name, "samples", total=expected) if expected > LONG_SAMPLES else None
    count = 0
    try:
        for samples, *stamps in source.blocks([position, *(axis.positions if axis else ())]):
            count += len(samples)
            if count > MAX_SAMPLES:
                raise too_long(path, max(count, expected))
            if timing and len(stamps[0]):
                timing.add(stamps)
            if bar is not None:
                bar.update(len(samples))
            yield samples
        if timing and timing.runs_backwards:
            raise BearingLabError(f"The time in {path} runs backwards. Sort its rows oldest first.")
        if not count:
            raise BearingLabError(f"{path} holds no samples. Record or export it again.")
    finally:
        if bar is not None:
            bar.close()


def _gather(blocks: Iterator[np.ndarray]) -> np.ndarray:
    # A bytearray grows in place, where joining a list of blocks would hold the signal twice.
    data = bytearray()
    dtype: type[np.floating] = np.float64
    for block in blocks:
        if dtype == np.float64 and len(data) // 8 + len(block) > LONG_SAMPLES:
            data, dtype = bytearray(np.frombuffer(data).astype(np.float32).data), np.float32
        data += np.ascontiguousarray(block, dtype).data
    return np.frombuffer(data, dtype)
