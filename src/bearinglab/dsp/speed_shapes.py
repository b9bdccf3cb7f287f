"""Smooth courses of a speed: one value for each slice of the time, with a mean of 1."""

from functools import lru_cache

import numpy as np

SLICES = 2048
TIME = (np.arange(SLICES) + 0.5) / SLICES
STEADY = np.ones(SLICES)
STRAIGHT, FEW_KNOTS, MOST_KNOTS = 0, 3, 32


def smoothed(speed: np.ndarray, knots: int) -> np.ndarray:
    """The spline that is nearest to `speed`."""
    shapes = splines(knots)
    smooth = np.maximum(shapes @ np.linalg.solve(shapes.T @ shapes, speed @ shapes), 0)
    return np.asarray(smooth / smooth.mean())


@lru_cache(8)
def splines(knots: int) -> np.ndarray:
    """Cubic B-splines (SLICES, knots + 3), or without knots the two shapes of a ramp."""
    if knots == STRAIGHT:
        return np.column_stack([1 - TIME, TIME])
    distance = np.abs(TIME[:, None] * knots - np.arange(-1, knots + 2))
    return np.asarray(np.maximum(2 - distance, 0) ** 3 - 4 * np.maximum(1 - distance, 0) ** 3) / 6
