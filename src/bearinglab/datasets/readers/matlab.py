"""MATLAB files up to v7, with nested structs and cells. SciPy loads them whole."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from scipy.io import loadmat, whosmat

from bearinglab.datasets.readers.arrays import Name, Variables
from bearinglab.datasets.readers.known_layouts import matlab_source
from bearinglab.datasets.readers.source import MAX_SAMPLES, Source, require_size, too_long

MAX_BYTES = 2 * 10**9
"""About the most that MATLAB itself saves in one variable before v7.3."""


@contextmanager
def open_file(path: Path) -> Iterator[Source]:
    require_size(path, path.stat().st_size, MAX_BYTES, "a MATLAB file before v7.3")
    variables = Variables(path)
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        # A small compressed file may hold a huge array.
        longest = max((max(shape, default=0) for _, shape, _ in whosmat(file)), default=0)
        if longest > MAX_SAMPLES:
            raise too_long(path, longest)
        contents = loadmat(file)
    for name, value in contents.items():
        if not name.startswith("__"):
            _walk(variables, (name,), value)
    yield matlab_source(variables)


def _walk(variables: Variables, name: Name, value: object) -> None:
    if type(value) is not np.ndarray:  # Sparse matrices, functions and objects hold no samples.
        return
    if value.dtype.names:
        for index, struct in enumerate(value.flat):
            inner = name if value.size == 1 else (*name, _title(struct) or str(index))
            for field in value.dtype.names:
                _walk(variables, (*inner, field), struct[field])
    elif value.dtype.hasobject:
        for index, cell in enumerate(value.flat):
            _walk(variables, name if value.size == 1 else (*name, str(index)), cell)
    elif value.dtype.kind == "U":
        variables.add(name, value)
        with suppress(ValueError):
            variables.add(name, value.astype(float))
    else:
        variables.add(name, value)


def _title(struct: np.void) -> str:
    """Loggers save a list of structs that each carry their channel's name."""
    titles = (struct[field] for field in struct.dtype.names or () if field.lower() == "name")
    return next((str(t.item()) for t in titles if t.dtype.kind == "U" and t.size == 1), "")
