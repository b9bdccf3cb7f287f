"""Telling a file's format, and opening it with that format's reader."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from bearinglab.datasets.readers.source import Source
from bearinglab.domain.errors import BearingLabError, install_command


@dataclass(frozen=True)
class Format:
    title: str
    module: str
    """Has `open_file(path)`, a context manager that gives a Source."""
    suffixes: tuple[str, ...]
    signature: bytes
    optional_library: str | None = None


_TEXT = Format("text", "text", (".csv", ".tsv", ".txt", ".dat", ".asc", ".tab", ".lvm"), b"")
_WORKBOOK = Format("an Excel workbook", "workbook", (".xlsx", ".xlsm"), b"")
_FORMATS = (
    Format("HDF5", "hdf5", (".h5", ".hdf5"), rb"MATLAB 7\.|\x89HDF"),
    Format("MATLAB", "matlab", (".mat",), rb"MATLAB 5\.0"),
    Format("NumPy", "numpy_files", (".npy", ".npz"), rb"\x93NUMPY"),
    Format("audio", "audio", (".wav", ".wave", ".flac"), rb"(RIF[FX]|RF64)....WAVE|fLaC"),
    Format("Parquet", "parquet", (".parquet", ".pq"), rb"PAR1"),
    Format("TDMS", "tdms", (".tdms",), rb"TDSm", "nptdms"),
    Format("UFF", "uff", (".uff", ".unv", ".uf"), rb" {4}-1\s+(58b?|151|164)\s", "pyuff"),
)
_BY_SUFFIX = {suffix: form for form in (*_FORMATS, _TEXT, _WORKBOOK) for suffix in form.suffixes}
_NOT_A_RECORDING = re.compile(
    r"[.~]|manifest|read[ _-]?me|(licen[cs]e|copying|changelog|notes?|authors|citation|makefile"
    r"|dockerfile|requirements|labels|metadata|(md5|sha\d*|check)sums?)(\.txt|\.csv|\.xlsx)?(\.gz)?$",
    re.I,
)


def is_recording_file(path: Path) -> bool:
    """Whether a file met in a folder is worth reading, judged by its name."""
    path = Path(path)
    if _NOT_A_RECORDING.match(path.name) or path.is_dir():
        return False
    suffix, known = path.suffix.lower(), tuple(_BY_SUFFIX)
    if suffix == ".gz":
        suffix, known = Path(path.stem).suffix.lower(), _TEXT.suffixes
    return suffix in known or not suffix or suffix[1:].isdecimal()


@contextmanager
def open_source(path: Path) -> Iterator[Source]:
    form = _format_of(path)
    if form.optional_library and not find_spec(form.optional_library):
        raise BearingLabError(
            f"{path} is a {form.title} file, which needs the formats extra. "
            f"Install it with: {install_command('formats')}"
        )
    reader = import_module(f"{__package__}.{form.module}")
    try:
        with reader.open_file(path) as source:
            yield source
    except BearingLabError:
        raise
    except Exception as error:  # These libraries share no error type; pyuff raises Exception.
        raise BearingLabError(
            f"{path} cannot be read as {form.title}: it is truncated, damaged or in another "
            f"format ({str(error).strip()[:200] or type(error).__name__}). Copy or export it again."
        ) from error


def _format_of(path: Path) -> Format:
    """Content decides before the name, since files get renamed."""
    try:
        if path.exists() and not path.is_file():
            raise BearingLabError(f"{path} is not a file. Give one recording.")
        with path.open("rb") as file:
            start = file.read(128)
    except OSError as error:
        raise BearingLabError(f"Cannot open {path}: {error.strerror}. Check the path.") from error
    if not start:
        raise BearingLabError(f"{path} is empty. Copy or export it again.")
    by_content = (form for form in _FORMATS if re.match(form.signature, start, re.S))
    return next(by_content, _BY_SUFFIX.get(path.suffix.lower(), _TEXT))
