"""National Instruments TDMS files."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from numbers import Real
from pathlib import Path

import numpy as np
from nptdms import TdmsChannel, TdmsFile
from nptdms.log import log_manager

from bearinglab.datasets.readers.rates import exact_rate
from bearinglab.datasets.readers.source import HEAD_ROWS, Column, Role, Source, truncated
from bearinglab.datasets.readers.stated import stated_rate, stated_rpm


@contextmanager
def open_file(path: Path) -> Iterator[Source]:
    log_manager.set_level(logging.ERROR)  # Its warning of truncation becomes the error below.
    # Given a stream, npTDMS does not trust an index file that may be stale.
    with path.open("rb") as raw, TdmsFile.open(raw) as file:
        if file.file_status.incomplete_final_segment:
            raise truncated(path, "its last segment is incomplete")
        channels = [c for group in file.groups() for c in group.channels() if len(c)]
        if not channels:
            raise truncated(path, "it holds no samples")
        several_groups = len({channel.group_name for channel in channels}) > 1
        columns = [_column(file, channel, several_groups) for channel in channels]

        def blocks(positions: Sequence[int]) -> Iterator[Sequence[np.ndarray]]:
            chunks = [(_numbers(c[:]) for c in channels[p].data_chunks()) for p in positions]
            return zip_longest(*chunks, fillvalue=np.empty(0))

        yield Source(columns, blocks)


def _column(file: TdmsFile, channel: TdmsChannel, with_group: bool) -> Column:
    name = f"{channel.group_name}/{channel.name}" if with_group else channel.name
    if channel.dtype.kind not in "fiuM":
        return Column(name, np.empty(0), len(channel), Role.TEXT)
    column = Column(name, _numbers(channel.read_data(0, HEAD_ROWS)).copy(), len(channel))
    column.unit = str(channel.properties.get("unit_string", ""))
    if channel.dtype.kind == "M":
        column.role, column.unit = Role.TIME, "s"
    properties = {**file.properties, **file[channel.group_name].properties, **channel.properties}
    stated = {key: float(value) for key, value in properties.items() if isinstance(value, Real)}
    # LabVIEW writes a step of 1 for values that carry no timing.
    step = stated.get("wf_increment", 1)
    column.rate = exact_rate(float(f"{1 / step:.10g}")) if 0 < step < 1 else stated_rate(stated)
    column.shaft_rpm = stated_rpm(stated)
    return column


def _numbers(values: np.ndarray) -> np.ndarray:
    is_time = values.dtype.kind == "M"
    return (values - np.datetime64("1970")) / np.timedelta64(1, "s") if is_time else values
