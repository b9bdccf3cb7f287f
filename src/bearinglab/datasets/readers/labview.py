"""The header of a LabVIEW measurement file. Its rows are an ordinary text table."""

from bearinglab.datasets.readers.rates import rate_from_step
from bearinglab.datasets.readers.source import Column
from bearinglab.datasets.readers.text_layout import Layout

SEGMENT_KEYS = frozenset(
    {"Channels", "Samples", "Date", "Time", "Y_Unit_Label", "X_Dimension", "X_Unit_Label"}
    | {"Y_Dimension", "X0", "Delta_X", "Notes", "***End_of_Header***", "X_Value"}
)
"""A header like the first may open every further segment."""


def is_labview(lines: list[str]) -> bool:
    return lines[0].startswith("LabVIEW Measurement")


def describe(layout: Layout, columns: list[Column]) -> None:
    """Sets each channel's rate from its Delta_X, and marks the X columns as time."""
    header = {cells[0]: cells for cells in map(layout.dialect.split, layout.titles) if cells}
    for column, step in zip(columns[1:], header.get("Delta_X", [])[1:], strict=False):
        # LabVIEW writes a step of 1 for values that carry no timing.
        if (layout.dialect.number(step) or 1) != 1:
            column.rate = rate_from_step(step.replace(",", "."))
