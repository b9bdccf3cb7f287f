"""Reading chosen columns to their end, each with the time axis that belongs to it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bearinglab.datasets.readers.rates import Rate
from bearinglab.datasets.readers.roles import TimeAxis, assign_roles
from bearinglab.datasets.readers.source import MAX_SAMPLES, Column, Role, Source, too_long
from bearinglab.datasets.readers.timing import Timing
from bearinglab.domain.errors import BearingLabError
from bearinglab.support.progress import progress

LONG_SAMPLES = 10_000_000
"""Longer signals are kept as float32 and read with a progress bar."""


@dataclass(frozen=True)
class Signal:
    """A column's values, and what its time axis showed."""

    column: Column
    samples: np.ndarray
    timing: Timing | None

    @property
    def rate(self) -> Rate | None:
        return best_rate(self.column, self.timing)


class SignalReader:
    """An open file whose columns have been given their roles."""

    def __init__(self, path: Path, source: Source) -> None:
        self.path, self.columns, self._source = path, source.columns, source
        self._axes = assign_roles(self.columns)
        self._mark_spectra()

    def axis_of(self, position: int) -> TimeAxis | None:
        """The finest clock of the same length; of equals, the nearest one before the channel."""
        columns = self.columns
        if columns[position].own_rate:
            return None

        def rank(axis: TimeAxis) -> tuple[bool, bool, bool, int]:
            last = axis.positions[-1]
            coarse = 2 * np.count_nonzero(np.diff(columns[last].head)) < columns[last].head.size
            return bool(coarse), not axis.in_seconds, last > position, abs(position - last)

        n_samples = columns[position].n_samples
        fitting = [axis for axis in self._axes if columns[axis.positions[0]].n_samples == n_samples]
        return min(fitting, key=rank) if len(fitting) > 1 else next(iter(fitting), None)

    def read(self, positions: Sequence[int]) -> dict[int, Signal]:
        """Columns that share their length and time axis are read in one pass."""
        passes = defaultdict(list)
        for position in dict.fromkeys(positions):
            passes[self.axis_of(position), self.columns[position].n_samples].append(position)
        signals = {}
        for (axis, _), together in passes.items():
            timing = Timing(axis) if axis else None
            buffers = [_Buffer() for _ in together]
            for blocks in self._blocks(together, timing):
                for buffer, block in zip(buffers, blocks, strict=True):
                    buffer.add(block)
            for position, buffer in zip(together, buffers, strict=True):
                signals[position] = Signal(self.columns[position], buffer.samples(), timing)
        return signals

    def scan(self, position: int) -> tuple[int, Timing | None]:
        """A column's length and timing, without keeping its values."""
        axis, n_samples = self.axis_of(position), self.columns[position].n_samples
        if axis is None and n_samples is not None:
            return n_samples, None
        timing = Timing(axis) if axis else None
        return sum(len(blocks[0]) for blocks in self._blocks([position], timing)), timing

    def _mark_spectra(self) -> None:
        lengths = {column.n_samples for column in self.columns if column.role is Role.FREQUENCY}
        for position, column in enumerate(self.columns):
            is_beside = column.role is Role.VIBRATION and column.n_samples in lengths
            if is_beside and self.axis_of(position) is None:
                column.role = Role.SPECTRUM

    def _blocks(
        self, positions: list[int], timing: Timing | None
    ) -> Iterator[Sequence[np.ndarray]]:
        path, axis = self.path, self.axis_of(positions[0])
        known = self.columns[positions[0]].n_samples
        expected = known or self._source.estimated_rows or 0
        if expected > MAX_SAMPLES * (1 if known else 1.1):
            raise too_long(path, expected)
        count, is_long = 0, expected > LONG_SAMPLES
        with progress(path.name, "samples", total=expected) if is_long else nullcontext() as bar:
            for blocks in self._source.blocks([*positions, *(axis.positions if axis else ())]):
                samples, stamps = blocks[: len(positions)], blocks[len(positions) :]
                count += len(samples[0])
                if count > MAX_SAMPLES:
                    raise too_long(path, max(count, expected))
                if timing and len(stamps[0]):
                    timing.add(stamps)
                if bar:
                    bar.update(len(samples[0]))
                yield samples
        if timing and timing.runs_backwards:
            raise BearingLabError(f"The time in {path} runs backwards. Sort its rows oldest first.")
        if not count:
            raise BearingLabError(f"{path} holds no samples. Record or export it again.")


def best_rate(column: Column, timing: Timing | None) -> Rate | None:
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


class _Buffer:
    """Grows in place, where joining a list of blocks would hold the signal twice."""

    def __init__(self) -> None:
        self._data = bytearray()
        self._dtype: type[np.floating] = np.float64

    def add(self, block: np.ndarray) -> None:
        if self._dtype == np.float64 and len(self._data) // 8 + len(block) > LONG_SAMPLES:
            self._data, self._dtype = bytearray(self.samples().astype(np.float32).data), np.float32
        self._data += np.ascontiguousarray(block, self._dtype).data

    def samples(self) -> np.ndarray:
        return np.frombuffer(self._data, self._dtype)
