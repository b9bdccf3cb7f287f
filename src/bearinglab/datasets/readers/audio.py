"""WAV and FLAC files. Integer samples are read as fractions of full scale."""

import os
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import soundfile

from bearinglab.datasets.readers.rates import exact_rate
from bearinglab.datasets.readers.source import BLOCK_ROWS, Column, Role, Source, truncated

_BYTE_ORDERS = {b"RIFF": "<", b"RF64": "<", b"RIFX": ">"}
_UNKNOWN_SIZE = 0x7FFF0000
"""Recorders that write to a pipe put a size of about 2 or 4 GB in the header."""


@contextmanager
def open_file(path: Path) -> Iterator[Source]:
    _require_whole_wav(path)
    # soundfile cannot encode a name that is not UTF-8. Windows has none, and needs text.
    with soundfile.SoundFile(path if os.name == "nt" else os.fsencode(path)) as file:

        def blocks(positions: Sequence[int]) -> Iterator[list[np.ndarray]]:
            file.seek(0)
            rows = BLOCK_ROWS // file.channels
            while len(block := file.read(rows, always_2d=True)):
                yield [block[:, position] for position in positions]
            if file.tell() < file.frames:
                raise truncated(path, f"it has {file.tell():,} of {file.frames:,} samples")

        rate = exact_rate(file.samplerate)
        names = (
            ["left", "right"]
            if file.channels == 2
            else [f"channel {c}" for c in range(file.channels)]
        )
        yield Source(
            [Column(name, np.empty(0), file.frames, Role.VIBRATION, rate=rate) for name in names],
            blocks,
        )


def _require_whole_wav(path: Path) -> None:
    """libsndfile reads a cut WAV file without complaint, so compare its header with its size."""
    with path.open("rb") as file:
        order = _BYTE_ORDERS.get(file.read(12)[:4])
        long_size = None
        while order and len(header := file.read(8)) == 8:
            kind, size = struct.unpack(f"{order}4sI", header)
            start = file.tell()
            if kind == b"ds64":  # RF64 keeps the sizes of the file and of its samples here.
                _, long_size = struct.unpack("<QQ", file.read(16))
            elif kind == b"data":
                promised = long_size or (size if size < _UNKNOWN_SIZE else 0)
                if (held := path.stat().st_size - start) < promised:
                    raise truncated(path, f"it has {held:,} of {promised:,} bytes of samples")
                return
            file.seek(start + size + size % 2)
