"""MATLAB v7.3 files, and other HDF5 files of plain arrays."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import h5py
import numpy as np

from bearinglab.datasets.readers.arrays import Name, Variables
from bearinglab.datasets.readers.known_layouts import matlab_source
from bearinglab.datasets.readers.source import Source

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
        elif node.size <= _MOST_CELLS:
            is_cell = "MATLAB_class" in node.attrs  # Otherwise, one field of a list of structs.
            for index, reference in enumerate(np.ravel(node[()])):
                inner = (*name, str(index)) if is_cell else (*name[:-1], str(index), name[-1])
                _walk(variables, inner if node.size > 1 else name, node.file[reference], above)
