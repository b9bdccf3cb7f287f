"""Feature rows on disk, keyed by everything that decides them."""

import hashlib
import inspect
import io
import threading
from contextlib import suppress
from pathlib import Path

import numpy as np

from bearinglab.features.base import Extractor
from bearinglab.support.own_code import PACKAGE, source_files
from bearinglab.support.storage import cache_dir, digest_of, file_sha256, written_whole

CHECKSUM_BYTES = hashlib.sha256().digest_size
IN_MEMORY = ":memory:"
"""In place of a folder: keep rows for the life of the process, and write no file."""
MAX_MEMORY_BYTES = 256 * 2**20


class _Memory:
    """Rows by name. The oldest give way once they take more than `MAX_MEMORY_BYTES`."""

    def __init__(self) -> None:
        self._rows: dict[str, np.ndarray] = {}
        self._n_bytes = 0
        self._lock = threading.Lock()

    def get(self, name: str) -> np.ndarray | None:
        rows = self._rows.get(name)
        return None if rows is None else rows.copy()

    def put(self, name: str, rows: np.ndarray) -> None:
        with self._lock:
            if name not in self._rows:
                self._rows[name] = rows.copy()
                self._n_bytes += rows.nbytes
            while self._n_bytes > MAX_MEMORY_BYTES:
                self._n_bytes -= self._rows.pop(next(iter(self._rows))).nbytes


_memory = _Memory()


class FeatureCache:
    """One file per recording. Editing an extractor's source starts a new set of files."""

    def __init__(self, extractor: Extractor, folder: str | None = None) -> None:
        self._folder = Path(folder) if folder else cache_dir("features")
        self._in_memory = folder == IN_MEMORY
        self._enabled = extractor.cached
        sources = {
            *PACKAGE.glob("features/*.py"),
            *PACKAGE.glob("dsp/*.py"),
            PACKAGE / "domain" / "bearing.py",
        }
        if extractor.uses_speed:
            sources.update(PACKAGE.glob("dsp/line_search/*.py"))
            sources.update(PACKAGE / "ingest" / name for name in ("measuring.py", "speed.py"))
        try:
            description = _describe(extractor, sources)
        except OSError, TypeError:  # defined at a prompt, so an edit could not be noticed
            self._enabled, description = False, None
        self._identity = digest_of(description, sorted(map(file_sha256, sources)))

    def path(self, *inputs: object) -> Path:
        return self._folder / f"{digest_of(self._identity, inputs)}.npy"

    def load(self, path: Path) -> np.ndarray | None:
        """None unless the file holds just what `save` wrote under that name."""
        if self._enabled and self._in_memory:
            return _memory.get(path.name)
        if self._enabled:
            with suppress(OSError):
                stored = path.read_bytes()
                array, checksum = stored[:-CHECKSUM_BYTES], stored[-CHECKSUM_BYTES:]
                if checksum == _checksum(path, array):
                    return np.asarray(np.load(io.BytesIO(array)))
        return None

    def save(self, path: Path, rows: np.ndarray) -> None:
        """The file is the array in NumPy's format, then a checksum."""
        if self._enabled and self._in_memory:
            _memory.put(path.name, rows)
        elif self._enabled:
            np.save(buffer := io.BytesIO(), rows)
            array = buffer.getvalue()
            # A full or read-only cache must not cost the run its results.
            with suppress(OSError), written_whole(path) as scratch:
                scratch.write_bytes(array + _checksum(path, array))


def _checksum(path: Path, array: bytes) -> bytes:
    # With the name in it, another entry's sound file does not pass for this one.
    return hashlib.sha256(path.name.encode() + array).digest()


def _describe(value: object, sources: set[Path]) -> object:
    """Classes and settings in full (`repr` abbreviates); adds their files to `sources`."""
    if isinstance(value, Extractor):
        own = [cls for cls in type(value).__mro__ if issubclass(cls, Extractor)]
        for cls in own:
            sources.add(Path(inspect.getfile(cls)).resolve(strict=True))
            sources.update(source_files(cls.__module__))
        return type(value).__qualname__, _describe(value.get_params(deep=False), sources)
    if isinstance(value, dict):
        return [(name, _describe(item, sources)) for name, item in value.items()]
    if isinstance(value, list | tuple | np.ndarray):
        return [_describe(item, sources) for item in value]
    return value
