"""National Instruments TDMS files."""

import io
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import zip_longest
from numbers import Real
from pathlib import Path
from typing import IO, Any

import numpy as np
from nptdms import TdmsChannel, TdmsFile

from bearinglab.datasets.readers.rates import exact_rate
from bearinglab.datasets.readers.roles import is_frequency, seconds_in
from bearinglab.datasets.readers.source import (
    HEAD_ROWS,
    Column,
    Role,
    Source,
    separate_segments,
    truncated,
)
from bearinglab.datasets.readers.stated import describe, stated_rate, stated_rpm
from bearinglab.support.environment import quiet_loggers

_LEAD_IN = struct.Struct("<4sIIQQ")
"""A segment's tag, flags, version, size, and size without its samples."""
_BIG_ENDIAN = 0x40
_LABVIEW_EPOCH = np.datetime64("1904-01-02")
"""LabVIEW writes a start on the day before this for values that carry no time."""


@contextmanager
def open_file(path: Path) -> Iterator[Source]:
    # npTDMS warns of truncation, which becomes the error below. Given a stream, it does not
    # trust an index file that may be stale.
    quiet = quiet_loggers("nptdms.reader", "nptdms.tdms_segment")
    with quiet, path.open("rb") as raw, TdmsFile.open(raw) as file:
        if file.file_status.incomplete_final_segment:
            raise truncated(path, "its last segment is incomplete")
        channels = [c for group in file.groups() for c in group.channels() if len(c)]
        if not channels:
            raise truncated(path, "it holds no samples")
        several_groups = len({channel.group_name for channel in channels}) > 1
        columns = [_column(file, channel, several_groups) for channel in channels]
        at_first = _first_properties(path)
        for channel, column in zip(channels, columns, strict=True):
            first = at_first.get(channel.path, {})
            column.time = _start(first) or column.time

        def blocks(positions: Sequence[int]) -> Iterator[Sequence[np.ndarray]]:
            for channel in (channels[position] for position in positions):
                _require_one_signal(path, channel, at_first.get(channel.path, {}))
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
    step = _step_seconds(properties)
    column.rate = exact_rate(float(f"{1 / step:.10g}")) if step else stated_rate(stated)
    column.shaft_rpm, column.time = stated_rpm(stated), _start(properties)
    if any(is_frequency(str(properties.get(key, ""))) for key in ("wf_xunit_string", "wf_xname")):
        column.role = Role.SPECTRUM
    describe([column], [f"{key}: {v}" for key, v in properties.items() if isinstance(v, str)])
    return column


def _step_seconds(properties: dict[str, Any]) -> float | None:
    # LabVIEW writes a step of 1 s for values that carry no timing.
    unit = seconds_in(str(properties.get("wf_xunit_string", ""))) or 1.0
    step = properties.get("wf_increment")
    return float(step) * unit if isinstance(step, Real) and 0 < float(step) * unit < 1 else None


def _start(properties: dict[str, Any]) -> datetime | None:
    start = properties.get("wf_start_time")
    if isinstance(start, np.datetime64) and start > _LABVIEW_EPOCH:
        return start.astype("datetime64[us]").item().replace(tzinfo=UTC)
    return None


def _first_properties(path: Path) -> dict[str, dict[str, Any]]:
    """Each channel's properties in the first segment with samples. npTDMS gives only the last."""
    with path.open("rb") as raw:
        metadata = io.BytesIO(raw.read(_first_samples_at(raw)))
    groups = TdmsFile.read_metadata(metadata).groups()
    return {channel.path: channel.properties for group in groups for channel in group.channels()}


def _first_samples_at(raw: IO[bytes]) -> int:
    while True:
        lead_in = raw.read(_LEAD_IN.size)
        order = ">" if _LEAD_IN.unpack(lead_in)[1] & _BIG_ENDIAN else "<"
        size, metadata_size = struct.unpack(f"{order}QQ", lead_in[-16:])
        end = raw.seek(metadata_size, io.SEEK_CUR)
        if size != metadata_size:
            raw.seek(0)
            return end


def _require_one_signal(path: Path, channel: TdmsChannel, first: dict[str, Any]) -> None:
    steps = _step_seconds(first), _step_seconds(channel.properties)
    if not (steps[0] and steps[1]):
        return
    if not np.isclose(steps[0], steps[1], rtol=1e-6, atol=0):
        rates = f"{1 / steps[0]:g} Hz and then at {1 / steps[1]:g} Hz"
        raise separate_segments(path, f"{channel.name} is sampled at {rates}")
    began, last_began = _start(first), _start(channel.properties)
    if began and last_began and (last_began - began).total_seconds() > len(channel) * steps[0]:
        raise separate_segments(path, f"{channel.name} starts at {began} and again at {last_began}")


def _numbers(values: np.ndarray) -> np.ndarray:
    is_time = values.dtype.kind == "M"
    return (values - np.datetime64("1970")) / np.timedelta64(1, "s") if is_time else values
