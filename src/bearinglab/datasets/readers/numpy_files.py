"""NPY and NPZ files. Nothing is unpickled."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy

from bearinglab.datasets.readers.arrays import Variables
from bearinglab.datasets.readers.source import BLOCK_ROWS, Source, require_size
from bearinglab.domain.errors import BearingLabError

MAX_NPZ_BYTES = 2 * 10**9


@contextmanager
def open_file(path: Path) -> Iterator[Source]:
    variables = Variables(path)
    with path.open("rb") as file:
        if file.peek(2).startswith(b"PK"):
            has_pickles = _add_archive(variables, ZipFile(file))
        elif not (has_pickles := _is_pickled(file)):
            array = npy.open_memmap(path, "r")
            variables.add((), _Remapped(path, array) if array.size > BLOCK_ROWS else array)
    if has_pickles and not variables.signals:
        raise BearingLabError(
            f"{path} holds pickled Python objects, which are unsafe to load. "
            "Save the samples as an array of numbers."
        )
    yield variables.source()


def _add_archive(variables: Variables, archive: ZipFile) -> bool:
    """Tells whether an array was left out for being pickled."""
    members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
    n_bytes = sum(member.file_size for member in members)
    require_size(variables.path, n_bytes, MAX_NPZ_BYTES, "an unpacked NPZ file")
    plain = [member for member in members if not _is_pickled(archive.open(member))]
    for member in plain:
        variables.add((Path(member.filename).stem,), npy.read_array(archive.open(member)))
    return plain != members


def _is_pickled(file: IO[bytes]) -> bool:
    is_old = npy.read_magic(file) == (1, 0)
    _, _, dtype = (npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0)(file)
    return dtype.hasobject


class _Remapped:
    """Maps the file anew for each block, as one map would keep all that was read in memory."""

    def __init__(self, path: Path, array: np.ndarray) -> None:
        self._path, self.shape, self.size, self.dtype = path, array.shape, array.size, array.dtype

    def __getitem__(self, index: Any) -> np.ndarray:
        return np.array(npy.open_memmap(self._path, "r")[index])
