"""MATLAB files up to v7, with nested structs and cells."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from scipy.io import loadmat
from scipy.io.matlab import matfile_version

from bearinglab.datasets.readers.arrays import Name, Variables
from bearinglab.datasets.readers.known_layouts import matlab_source
from bearinglab.datasets.readers.matlab_stream import add_array, list_variables
from bearinglab.datasets.readers.source import Source, require_size

LOAD_WHOLE_BYTES = 200 * 10**6
"""Files that hold more than this are streamed."""


@contextmanager
def open_file(path: Path) -> Iterator[Source]:
    variables = Variables(path)
    with path.open("rb") as file:
        is_v4 = matfile_version(file)[0] == 0
        if is_v4:
            require_size(path, LOAD_WHOLE_BYTES, "a MATLAB v4 file")
        stored = [] if is_v4 else list(list_variables(path, file))
        if sum(variable.n_bytes for variable in stored) > LOAD_WHOLE_BYTES:
            for variable in stored:
                add_array(variables, variable, variable.open())
        else:
            with warnings.catch_warnings(action="ignore"):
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
        with suppress(ValueError):
            variables.add(name, value.astype(float))
    else:
        variables.add(name, value)


def _title(struct: np.void) -> str:
    """Loggers save a list of structs that each carry their channel's name."""
    titles = (struct[field] for field in struct.dtype.names or () if field.lower() == "name")
    return next((str(t.item()) for t in titles if t.dtype.kind == "U" and t.size == 1), "")
