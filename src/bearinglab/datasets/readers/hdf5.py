"""MATLAB v7.3 files, and other HDF5 files of arrays and tables."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import h5py
import numpy as np

from bearinglab.datasets.readers.arrays import Name, Variables, column_of
from bearinglab.datasets.readers.known_layouts import matlab_source
from bearinglab.datasets.readers.source import BLOCK_ROWS, MAX_SAMPLES, Column, Source

_MOST_CELLS = 4096


@contextmanager
def open_file(path: Path) -> Iterator[Source]:
    variables = Variables(path)
    with h5py.File(path, "r", locking=False) as file:
        _walk(variables, (), file, frozenset())
        yield matlab_source(variables)


def _walk(variables: Variables, name: Name, node: h5py.HLObject, above: frozenset) -> None:
    # MATLAB stores text as 16-bit numbers, and an empty array as its shape.
    is_text = node.attrs.get("MATLAB_class") in (b"char", b"logical")
    if is_text or "MATLAB_empty" in node.attrs or node.id in above:
        return
    above |= {node.id}
    for key, value in node.attrs.items():
        if np.size(value) == 1:
            variables.add((*name, key), np.asarray(value))
    if isinstance(node, h5py.Group):
        for key in node:
            # Links to other files are not followed. Cells live in "#refs#" and are reached below.
            if not key.startswith("#") and isinstance(node.get(key, getlink=True), h5py.HardLink):
                _walk(variables, (*name, key), node[key], above)
    elif isinstance(node, h5py.Dataset) and node.size:
        if not h5py.check_ref_dtype(node.dtype):
            variables.add(name, node)
            if name in variables.signals and not node.dtype.names:
                _honour_netcdf(variables, name, node)
        elif node.size <= _MOST_CELLS:
            is_cell = "MATLAB_class" in node.attrs  # Otherwise, one field of a list of structs.
            for index, reference in enumerate(np.ravel(node[()])):
                inner = (*name, str(index)) if is_cell else (*name[:-1], str(index), name[-1])
                _walk(variables, inner if node.size > 1 else name, node.file[reference], above)


def _honour_netcdf(variables: Variables, name: Name, dataset: h5py.Dataset) -> None:
    """Leaves out the fill values at the end, and reads any before it as a gap."""
    marks = [dataset.attrs.get(key, 0) for key in ("_FillValue", "missing_value")]
    numbers = [m for m in map(np.ravel, [*marks, dataset.fillvalue]) if m.dtype.kind in "fiu"]
    fills = np.concatenate(numbers).astype(dataset.dtype)
    fills = fills[fills != 0]  # HDF5's own default marks nothing.

    def masked(read: Callable[[slice], np.ndarray], rows: slice) -> np.ndarray:
        values = read(rows)
        return np.where(np.isin(values, fills), np.nan, values)

    def length(column: Column) -> int:
        for stop in range(column.n_samples or 0, 0, -BLOCK_ROWS):
            rows = slice(max(0, stop - BLOCK_ROWS), stop)
            if (real := np.flatnonzero(~np.isnan(masked(column.read, rows)))).size:
                return rows.start + int(real[-1]) + 1
        return 0

    if fills.size and max(dataset.shape) <= MAX_SAMPLES:
        columns = variables.signals.pop(name)
        if n_samples := max(map(length, columns)):
            variables.signals[name] = [
                column_of(c.name, n_samples, partial(masked, c.read)) for c in columns
            ]
    if np.any(dataset.attrs.get("scale_factor", 1) != 1):
        # Its unit is that of the scaled values, and the samples are read as stored.
        variables.texts = {key: text for key, text in variables.texts.items() if key[:-1] != name}
