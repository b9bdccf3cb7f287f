"""NPY and NPZ files. Nothing is unpickled."""

import math
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib import format as npy

from bearinglab.datasets.readers.arrays import Matrix, Name, Variables, holds_signals, streamed
from bearinglab.datasets.readers.source import Source, truncated
from bearinglab.domain.errors import BearingLabError


@contextmanager
def open_file(path: Path) -> Iterator[Source]:
    variables = Variables(path)
    with ExitStack() as stack:
        file = stack.enter_context(path.open("rb"))
        if file.read(2) == b"PK":
            archive = stack.enter_context(zipfile.ZipFile(file))
            pickled = []
            for member in archive.infolist():
                if member.filename.endswith(".npy"):
                    name, opener = (Path(member.filename).stem,), partial(archive.open, member)
                    pickled.append(_add(variables, name, opener, member.file_size, stack))
        else:
            pickled = [_add(variables, (), lambda: path.open("rb"), path.stat().st_size, stack)]
        if any(pickled) and not variables.matrices:
            raise BearingLabError(
                f"{path} holds pickled Python objects, which are unsafe to load. "
                "Save the samples as an array of numbers."
            )
        yield variables.source()


def _add(
    variables: Variables, name: Name, opener: Callable[[], IO[bytes]], size: int, stack: ExitStack
) -> bool:
    """Adds one array, and tells whether it was left out for being pickled."""
    with opener() as file:
        old = npy.read_magic(file) == (1, 0)
        shape, fortran, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(
            file
        )
        if dtype.hasobject:
            return True
        origin, count = file.tell(), math.prod(shape)
        if size < (needed := origin + count * dtype.itemsize):
            raise truncated(variables.path, f"it has {size:,} of {needed:,} bytes")
        if count == 1:
            variables.add(name, np.frombuffer(file.read(dtype.itemsize), dtype))

    def open_data() -> IO[bytes]:
        stream = stack.enter_context(opener())
        stream.seek(origin)
        return stream

    if holds_signals(shape, dtype):
        variables.matrices[name] = streamed(open_data, shape[::-1] if fortran else shape, dtype)
    elif dtype.names and len(shape) == 1:
        fields = [field for field in dtype.names if holds_signals(shape, dtype[field])]
        variables.matrices[name] = _record_array(open_data, count, dtype, fields)
    return False


def _record_array(
    open_data: Callable[[], IO[bytes]], n_samples: int, dtype: np.dtype, fields: list[str]
) -> Matrix:
    rows = [streamed(open_data, (n_samples,), dtype) for _ in fields]
    return Matrix(
        n_samples,
        len(fields),
        lambda c, start, stop: rows[c].read(0, start, stop)[fields[c]],
        fields,
    )
