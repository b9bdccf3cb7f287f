"""Finding recordings that hold the same samples, under another name or in another format."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bearinglab.domain.recording import RecordingInfo
from bearinglab.dsp.scaling import standardise

WIDTH = 128
BANDS = 4
MOST_COMPARED = 50
# Of the signal's RMS: above the rounding in 16-bit or text files, below any sensor's noise.
TOLERANCE = 0.005


class Sketch(NamedTuple):
    """Enough of one channel to tell its copies. Scale, offset and rounding do not hide them."""

    n_samples: int
    projection: np.ndarray

    @classmethod
    def of(cls, samples: np.ndarray) -> Sketch:
        return cls(len(samples), _projection(samples))


def find_copies(sketches: Sequence[Sketch]) -> list[list[int]]:
    """The positions of each set of two or more alike."""
    originals: dict[tuple[int, int, bytes], list[int]] = defaultdict(list)
    groups: dict[int, list[int]] = {}
    for position, (n_samples, projection) in enumerate(sketches):
        if not projection.any():
            continue
        # Comparing only sketches whose signs agree in some band keeps the time linear.
        bands = np.packbits(projection > 0).reshape(BANDS, -1)
        keys = [(n_samples, i, band.tobytes()) for i, band in enumerate(bands)]
        for other in sorted({other for key in keys for other in originals[key][-MOST_COMPARED:]}):
            if np.std(projection - sketches[other].projection) < TOLERANCE:
                groups.setdefault(other, [other]).append(position)
                break
        else:
            for key in keys:
                originals[key].append(position)
    return list(groups.values())


def could_be_copies(projections: np.ndarray) -> list[int]:
    """Of many sketches' projections, the positions of the few that `find_copies` need see."""
    signs = np.packbits(projections > 0, axis=1)
    shares_a_band = np.zeros(len(projections), bool)
    for band in signs.view(f"u{WIDTH // BANDS // 8}").T:
        _, which, counts = np.unique(band, return_inverse=True, return_counts=True)
        shares_a_band |= counts[which] > 1
    return np.flatnonzero(shares_a_band).tolist()


def label_conflict(group: Sequence[RecordingInfo]) -> str | None:
    labelled = [info for info in group if info.label is not None]
    if len({info.label for info in labelled}) < 2:
        return None
    names = " and ".join(f"{info.name} ({info.label})" for info in labelled)
    return f"{names} hold the same samples under different labels. Keep only the right one."


def _projection(samples: np.ndarray) -> np.ndarray:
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
