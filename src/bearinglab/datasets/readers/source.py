"""What every format's reader hands back: columns of numbers that can be read in blocks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum
from pathlib import Path

import numpy as np

from bearinglab.datasets.readers.rates import Rate
from bearinglab.domain.errors import BearingLabError

HEAD_ROWS = 1024
BLOCK_ROWS = 2**18
MAX_SAMPLES = 200_000_000
MAX_COLUMNS = 1024


class Role(Enum):
    VIBRATION = "vibration"
    OTHER = "a setting or another quantity"
    """Loads, labels and the like: read only when asked for."""
    SPEED = "the shaft speed"
    TACHO = "a tachometer signal"
    FREQUENCY = "a frequency axis"
    """The columns beside it are a spectrum, unless they have a time axis too."""
    SPECTRUM = "a spectrum"
    TIME = "a time column"
    INDEX = "an index column"
    TEXT = "not a column of numbers"


@dataclass
class Column:
    name: str
    head: np.ndarray
    """The first HEAD_ROWS values, from which the role is judged."""
    n_samples: int | None
    """None if only reading to the end can tell."""
    role: Role | None = None
    """None if the format does not say."""
    unit: str = ""
    rate: Rate | None = None
    shaft_rpm: float | None = None
    """As a header states it. A SPEED or TACHO column is read with the samples."""
    time: datetime | None = None
    """When the first sample was taken."""
    machine: str | None = None
    point: str | None = None
    flags: tuple[str, ...] = ()
    """Doubts about what the header says."""
    own_rate: bool = False
    """If true, `rate` holds whatever the file's time columns say: they time another channel."""
    read: Callable[[slice], np.ndarray] = np.empty(0).__getitem__
    """Gives a stretch of the values, in formats that allow it."""


@dataclass
class Source:
    """An open file. A column's position is its place in `columns`."""

    columns: list[Column]
    blocks: Callable[[Sequence[int]], Iterator[Sequence[np.ndarray]]]
    """Given positions, yields the next stretch of each of those columns."""
    estimated_rows: int | None = None


def too_long(path: Path, n_samples: int) -> BearingLabError:
    return BearingLabError(
        f"{path} has about {n_samples:,} samples per channel, and the limit is "
        f"{MAX_SAMPLES:,}. Split it into shorter files."
    )


def truncated(path: Path, evidence: str) -> BearingLabError:
    return BearingLabError(f"{path} is truncated: {evidence}. Copy or export it again.")


def separate_segments(path: Path, evidence: str) -> BearingLabError:
    return BearingLabError(
        f"{path} holds segments that are not one signal: {evidence}. "
        "Save each segment as a file of its own."
    )


def require_few_columns(path: Path, n_columns: int) -> None:
    if n_columns > MAX_COLUMNS:
        raise BearingLabError(
            f"{path} has {n_columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Save one column per sensor, with one row per sample."
        )


def require_size(path: Path, n_bytes: int, max_bytes: int, kind: str) -> None:
    """For the formats that can only be loaded whole."""
    if n_bytes > max_bytes:
        raise BearingLabError(
            f"{path} holds more than {max_bytes / 1e6:,.0f} MB, the limit for {kind}. "
            "Split it, or save it as WAV, NPY, Parquet or CSV with one row per sample."
        )
