"""Finding recordings that hold the same samples, under another name or in another format."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from bearinglab.domain.recording import RecordingInfo
from bearinglab.dsp.scaling import standardise

WIDTH = 128
BANDS = 4
# Of the signal's RMS: above the rounding in 16-bit or text files, below any sensor's noise.
TOLERANCE = 0.005


class Copies:
    """Takes recordings one at a time. Scale, offset and rounding do not hide a copy."""

    def __init__(self) -> None:
        self._sketches: list[np.ndarray] = []
        self._originals: dict[tuple[int, int, bytes], list[int]] = defaultdict(list)
        self._groups: dict[int, list[int]] = {}

    def add(self, samples: np.ndarray) -> int | None:
        """Returns the position of the earlier recording that this one repeats, if any."""
        position, sketch = len(self._sketches), _sketch(samples)
        self._sketches.append(sketch)
        if not sketch.any():
            return None
        # Comparing only sketches whose signs agree in some band keeps the time linear.
        bands = np.packbits(sketch > 0).reshape(BANDS, -1)
        keys = [(len(samples), i, band.tobytes()) for i, band in enumerate(bands)]
        for other in sorted({other for key in keys for other in self._originals[key][-50:]}):
            if np.std(sketch - self._sketches[other]) < TOLERANCE:
                self._groups.setdefault(other, [other]).append(position)
                return other
        for key in keys:
            self._originals[key].append(position)
        return None

    def groups(self) -> list[list[int]]:
        """Positions, in the order of `add`, of each set of two or more alike."""
        return list(self._groups.values())


def label_conflict(group: Sequence[RecordingInfo]) -> str | None:
    labelled = [info for info in group if info.label is not None]
    if len({info.label for info in labelled}) < 2:
        return None
    names = " and ".join(f"{info.name} ({info.label})" for info in labelled)
    return f"{names} hold the same samples under different labels. Keep only the right one."


def _sketch(samples: np.ndarray) -> np.ndarray:
    """A random projection to WIDTH numbers, which keeps the distances between signals."""
    if samples.min() == samples.max():
        return np.zeros(WIDTH)
    n_rows, rest = divmod(len(samples), WIDTH)
    weights = np.random.default_rng(0).standard_normal(n_rows + 1)
    rows, offset = samples[: n_rows * WIDTH].reshape(-1, WIDTH), samples.mean(dtype=float)
    total = np.zeros(WIDTH)
    total[:rest] = weights[-1] * (samples[n_rows * WIDTH :] - offset)
    for first in range(0, n_rows, 1024):
        block = rows[first : first + 1024] - offset
        total += np.einsum("i,ij->j", weights[first : first + len(block)], block)
    return standardise(total)[0]
