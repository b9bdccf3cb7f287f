"""Parquet tables."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from bearinglab.datasets.readers.arrow_values import as_floats
from bearinglab.datasets.readers.source import BLOCK_ROWS, HEAD_ROWS, Column, Role, Source
from bearinglab.datasets.readers.stated import describe
from bearinglab.datasets.readers.text_cells import clock_seconds


@contextmanager
def open_file(path: Path) -> Iterator[Source]:
    # Without these settings Arrow holds a whole row group, which may be the whole file.
    with path.open("rb") as raw, ParquetFile(raw, buffer_size=2**20, pre_buffer=False) as file:
        schema, n_rows = file.schema_arrow, file.metadata.num_rows
        head = next(file.iter_batches(HEAD_ROWS, use_threads=False), None)
        columns = (
            [] if head is None else list(map(_column, schema.names, head.columns, strict=True))
        )
        describe(columns, _metadata_lines(schema.metadata or {}))
        start = None if head is None else _local_start(head)
        for column in columns:
            column.n_samples, column.time = n_rows, start or column.time

        def blocks(positions: Sequence[int]) -> Iterator[list[np.ndarray]]:
            names = [schema.names[position] for position in positions]
            for batch in file.iter_batches(BLOCK_ROWS, columns=names, use_threads=False):
                yield [as_floats(batch[name]) for name in names]

        yield Source(columns, blocks)


def _column(name: str, head: pa.Array) -> Column:
    kind = head.type
    if pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_decimal(kind):
        return Column(name, as_floats(head), None)
    is_text = pa.types.is_string(kind) or pa.types.is_large_string(kind)
    if hasattr(kind, "unit") or (is_text and clock_seconds(head[0].as_py() or "") is not None):
        return Column(name, as_floats(head), None, Role.TIME, unit="s")
    return Column(name, np.empty(0), None, Role.TEXT)


def _local_start(head: pa.RecordBatch) -> datetime | None:
    """Stamps with no zone show a wall clock, which as plain seconds would pass for UTC."""
    for stamps in head.columns:
        if pa.types.is_timestamp(stamps.type) and not stamps.type.tz and stamps[0].is_valid:
            return datetime(1970, 1, 1) + timedelta(seconds=float(as_floats(stamps)[0]))
    return None


def _metadata_lines(metadata: dict[bytes, bytes]) -> list[str]:
    """From the schema's metadata, where pandas also keeps a frame's `attrs`."""
    items = {k.decode(errors="replace"): v.decode(errors="replace") for k, v in metadata.items()}
    items |= json.loads(items.pop("PANDAS_ATTRS", "{}"))
    return [f"{key}: {value}" for key, value in items.items() if key != "pandas"]
