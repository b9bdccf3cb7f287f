"""Arrow columns as floats."""

import numpy as np
import pyarrow as pa

from bearinglab.datasets.readers.text_cells import CLOCK


def as_floats(column: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Numbers as they are, missing ones as NaN, and times of any type as seconds."""
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    kind = column.type
    if pa.types.is_floating(kind) and not column.null_count:
        # Arrow's own to_numpy imports pandas, which takes longer than reading most files.
        return np.from_dlpack(column)
    if pa.types.is_temporal(kind):
        ticks = column.view(pa.int64() if kind.bit_width == 64 else pa.int32())
        return as_floats(ticks) / 1000 ** ["s", "ms", "us", "ns"].index(kind.unit)
    if pa.types.is_string(kind) or pa.types.is_large_string(kind):
        return _clock_seconds(column)
    column = column.cast(pa.float64(), safe=False)
    return column.to_numpy(zero_copy_only=False) if column.null_count else as_floats(column)


def _clock_seconds(column: pa.Array) -> np.ndarray:
    import pyarrow.compute as pc

    parts = pc.extract_regex(pc.replace_substring(column, ",", "."), CLOCK)
    hours, minutes, seconds = (
        as_floats(pc.utf8_lpad(pc.struct_field(parts, name), 1, "0").cast(pa.float64()))
        for name in "hms"
    )
    return 3600 * hours + 60 * minutes + seconds
