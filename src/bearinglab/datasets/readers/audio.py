"""WAV and FLAC files. Integer samples are read as fractions of full scale."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import soundfile

from bearinglab.datasets.readers.rates import exact_rate
from bearinglab.datasets.readers.source import BLOCK_ROWS, Column, Role, Source, truncated

# libsndfile reads a cut WAV file without complaint; only its log tells.
_SHORT_DATA = re.compile(r"^data : (\d+) \(should be (\d+)\)", re.M)
_RF64_FRAMES = re.compile(r"^ +Frames +: (\d+)", re.M)
_UNKNOWN_SIZE = 0x7FFF0000
"""Recorders that write to a pipe put a size of about 2 or 4 GB in the header."""


@contextmanager
def open_file(path: Path) -> Iterator[Source]:
    # soundfile cannot encode a name that is not UTF-8. Windows has none, and needs text.
    with soundfile.SoundFile(path if os.name == "nt" else os.fsencode(path)) as file:
        short, frames = _SHORT_DATA.search(file.extra_info), _RF64_FRAMES.search(file.extra_info)
        if short and int(short[2]) < int(short[1]) < _UNKNOWN_SIZE:
            raise truncated(path, f"it has {int(short[2]):,} of {int(short[1]):,} bytes of samples")
        if frames and file.frames < int(frames[1]):
            raise truncated(path, f"it has {file.frames:,} of {int(frames[1]):,} samples")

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
