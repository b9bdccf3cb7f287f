"""Users' tables, in any form that scikit-learn takes, as arrays of floats."""

from typing import Any

import numpy as np

from bearinglab.support.errors import BearingLabError


def as_table(name: str, values: Any, *, row: str, column: str) -> np.ndarray:
    """A finite 2-D array of floats. `row` and `column` are what errors call the two axes."""
    from sklearn.utils.validation import check_array

    try:
        table: np.ndarray = check_array(
            values,
            dtype=(np.float64, np.float32),
            ensure_2d=False,
            allow_nd=True,
            ensure_all_finite=False,
            ensure_min_samples=0,
        )
    except (TypeError, ValueError) as error:
        cause = str(error).splitlines()[0].rstrip(".")
        raise BearingLabError(f"{name} are no table of real numbers: {cause}.") from error
    if table.ndim != 2:
        raise BearingLabError(
            f"{name} have shape {table.shape}. Give one row of {column}s per {row}."
        )
    if not (np.isfinite(table.min(initial=0)) and np.isfinite(table.max(initial=0))):
        at_row, at_column = np.argwhere(~np.isfinite(table))[0]
        raise BearingLabError(
            f"{row.capitalize()} {at_row} has {table[at_row, at_column]} at {column} {at_column}. "
            "Leave it out."
        )
    return table
