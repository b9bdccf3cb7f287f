"""Universal files: the time responses in data sets 58 and 58b."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyuff

from bearinglab.datasets.readers.arrays import column_of, source_of
from bearinglab.datasets.readers.rates import rate_from_step
from bearinglab.datasets.readers.roles import is_frequency, seconds_in
from bearinglab.datasets.readers.source import Role, Source, require_size, truncated
from bearinglab.domain.errors import BearingLabError

MAX_BYTES = 100 * 10**6
_GENERAL, _TIME_RESPONSE = 0, 1
_UNKNOWN_AXIS, _TIME_AXIS, _RPM_AXIS = 0, 17, 19


@contextmanager
def open_file(path: Path) -> Iterator[Source]:
    require_size(path, path.stat().st_size, MAX_BYTES, "a UFF file")
    if not re.search(rb" {4}-1\s*$", path.read_bytes()[-512:]):
        raise truncated(path, "its last data set does not end")
    file = pyuff.UFF(str(path))
    functions = [
        file.read_datasets(n) for n, kind in enumerate(file.get_dataset_types()) if kind == 58
    ]
    columns = []
    for function in filter(_is_time_response, functions):
        samples = np.asarray(function["data"])
        if len(samples) < function["num_pts"]:
            raise truncated(path, f"it has {len(samples):,} of {function['num_pts']:,} samples")
        # Some writers pad the last line with zeros, so the stated length counts.
        column = column_of(_name(function), function["num_pts"], samples.__getitem__)
        column.role, column.unit = _role(function), function["ordinate_axis_units_lab"]
        seconds = seconds_in(function["abscissa_axis_units_lab"]) or 1.0
        if not function["abscissa_spacing"]:
            times = seconds * np.asarray(function["x"])
            columns.append(column_of("time", function["num_pts"], times.__getitem__))
            columns[-1].unit = "s"
        elif function["abscissa_inc"] > 0:
            column.rate = rate_from_step(f"{seconds * function['abscissa_inc']:.5e}")
        columns.append(column)
    if not columns:
        raise BearingLabError(
            f"{path} holds no time response (data set 58). Export the time signal, not a spectrum."
        )
    yield source_of(columns)


def _is_time_response(function: dict[str, Any]) -> bool:
    return (
        function["func_type"] in (_GENERAL, _TIME_RESPONSE)
        and function["abscissa_spec_data_type"] in (_UNKNOWN_AXIS, _TIME_AXIS)
        and not is_frequency(function["abscissa_axis_units_lab"])
        and np.isrealobj(function["data"])
    )


def _role(function: dict[str, Any]) -> Role:
    return Role.SPEED if function["ordinate_spec_data_type"] == _RPM_AXIS else Role.VIBRATION


def _name(function: dict[str, Any]) -> str:
    title = function["id1"].strip()
    if title.upper() not in ("", "NONE"):
        return title
    return f"node {function['rsp_node']} direction {function['rsp_dir']}"
