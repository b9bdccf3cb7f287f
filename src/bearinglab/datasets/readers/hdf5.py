"""MATLAB v7.3 files, and other HDF5 files of arrays and tables."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np

from bearinglab.datasets.readers.arrays import Matrix, Name, Variables, holds_signals, sliced
from bearinglab.datasets.readers.known_layouts import matlab_source
from bearinglab.datasets.readers.source import BLOCK_ROWS, MAX_SAMPLES, Source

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
        if node.dtype.names:
            _add_table(variables, name, node)
        elif holds_signals(node.shape, node.dtype):
            _add_signals(variables, name, node)
        elif not h5py.check_ref_dtype(node.dtype):
            variables.add(name, node)
        elif node.size <= _MOST_CELLS:
            is_cell = "MATLAB_class" in node.attrs  # Otherwise, one field of a list of structs.
            for index, reference in enumerate(np.ravel(node[()])):
                inner = (*name, str(index)) if is_cell else (*name[:-1], str(index), name[-1])
                _walk(variables, inner if node.size > 1 else name, node.file[reference], above)


def _add_table(variables: Variables, name: Name, table: h5py.Dataset) -> None:
    """A compound dataset has one column per field. MATLAB stores complex numbers as one."""
    fields = [
        field for field in table.dtype.names if holds_signals(table.shape, table.dtype[field])
    ]
    if fields and table.ndim == 1 and table.dtype.names != ("real", "imag"):

        def read(channel: int, start: int, stop: int) -> np.ndarray:
            return table.fields(fields[channel])[start:stop]

        variables.matrices[name] = Matrix(len(table), len(fields), read, fields)


def _add_signals(variables: Variables, name: Name, dataset: h5py.Dataset) -> None:
    matrix = sliced(dataset)
    # The attributes are those of the netCDF conventions. HDF5's own default of 0 marks nothing.
    marks = [dataset.attrs.get(key, 0) for key in ("_FillValue", "missing_value")]
    numbers = [
        mark for mark in map(np.ravel, [*marks, dataset.fillvalue]) if mark.dtype.kind in "fiu"
    ]
    fills = np.concatenate(numbers).astype(dataset.dtype)
    if fills.any() and matrix.n_samples <= MAX_SAMPLES:
        matrix = _without_padding(matrix, fills[fills != 0])
    if matrix.n_samples:
        variables.matrices[name] = matrix
    if np.any(dataset.attrs.get("scale_factor", 1) != 1):
        # Its unit is that of the scaled values, and the samples are read as stored.
        variables.texts = {key: text for key, text in variables.texts.items() if key[:-1] != name}


def _without_padding(matrix: Matrix, fills: np.ndarray) -> Matrix:
    """Leaves out the fill values at the end, and reads any before it as a gap."""

    def is_fill(values: np.ndarray) -> np.ndarray:
        return np.isin(values, fills) | (np.isnan(values) & np.isnan(fills).any())

    def length(channel: int) -> int:
        for stop in range(matrix.n_samples, 0, -BLOCK_ROWS):
            start = max(0, stop - BLOCK_ROWS)
            if (real := np.flatnonzero(~is_fill(matrix.read(channel, start, stop)))).size:
                return start + int(real[-1]) + 1
        return 0

    def read(channel: int, start: int, stop: int) -> np.ndarray:
        values = matrix.read(channel, start, stop)
        return np.where(is_fill(values), np.nan, values)

    n_samples = max(map(length, range(matrix.n_channels)))
    return replace(matrix, n_samples=n_samples, read=read)
