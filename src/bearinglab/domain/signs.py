"""A recording's evidence of damage, boiled down to a few numbers that a classifier can weigh."""

from typing import NamedTuple


class Signs(NamedTuple):
    """Depths of modulation, which mean the same on every machine, and the impulsiveness."""

    inner: float = 0.0
    outer: float = 0.0
    ball: float = 0.0
    cage: float = 0.0
    ball_hump: float = 0.0
    """Of a ball's smeared lines."""
    shaft: float = 0.0
    """Of whatever keeps time with the shaft."""
    other: float = 0.0
    """Of the deepest family that nothing explains, such as a neighbouring bearing's."""
    impulsiveness: float = 1.0


N_SIGNS = len(Signs._fields)
N_SPECTRUM_BANDS = 32
"""A row of `features=findings` begins with the signs, and ends with this many band levels."""
