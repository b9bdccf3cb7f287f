"""Groups of windows that one answer labels together, such as a recording."""

import numpy as np

# One recording's windows are much alike. More of them would slow every fit, and let a long
# recording outvote a short one.
WINDOWS_PER_UNIT = 16


class Units:
    def __init__(self, units: np.ndarray) -> None:
        """`units` (n_windows,) is equal for the windows of one unit."""
        _, self.of, sizes = np.unique(units, return_inverse=True, return_counts=True)
        kept = np.minimum(sizes, WINDOWS_PER_UNIT)
        self._bounds = np.r_[0, kept.cumsum()]
        unit = np.repeat(np.arange(len(sizes)), kept)
        rank = np.arange(len(unit)) - self._bounds[unit]
        places = (sizes.cumsum() - sizes)[unit] + (2 * rank + 1) * sizes[unit] // (2 * kept[unit])
        self.representatives = np.argsort(self.of, kind="stable")[places]
        """The evenly spaced windows that stand for their units."""

    def around(self, window: int) -> np.ndarray:
        """The representatives of this window's unit."""
        unit = self.of[window]
        return self.representatives[self._bounds[unit] : self._bounds[unit + 1]]

    def merged(self, windows: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each unit's highest-scoring window, and the mean of its scores that are not NaN."""
        order = np.lexsort((-scores, self.of[windows]))
        firsts = np.flatnonzero(np.diff(self.of[windows[order]], prepend=-1))
        totals = np.add.reduceat(np.nan_to_num(scores[order]), firsts)
        counts = np.add.reduceat(~np.isnan(scores[order]), firsts, dtype=int)
        return windows[order[firsts]], totals / np.where(counts, counts, np.nan)
