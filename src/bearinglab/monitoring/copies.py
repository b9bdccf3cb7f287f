"""Leaving out a recording that a series holds twice, which would make a rise seem to persist."""

from dataclasses import replace
from math import isclose

import numpy as np

from bearinglab.ingest.copies import TOLERANCE, could_be_copies, find_copies
from bearinglab.monitoring.measured import Measured
from bearinglab.monitoring.snapshot import SNAPSHOT_SIZE


def without_copies(rows: list[Measured]) -> tuple[list[Measured], dict[str, str]]:
    """The rows that stay, which are in order; and the original of each file that does not."""
    suspects = could_be_copies(np.array([row.numbers for row in rows])[:, SNAPSHOT_SIZE:])
    originals = {}
    for alike in find_copies([rows[position].sketch for position in suspects]):
        first, *others = (suspects[each] for each in alike)
        for other in others:
            # The same waveform at another height is another level, so it is judged.
            if isclose(rows[first].levels["rms"], rows[other].levels["rms"], rel_tol=TOLERANCE):
                originals[other] = first
    kept, is_restart_due = [], False
    for position, row in enumerate(rows):
        if position in originals:
            is_restart_due |= row.entry.restart
        else:
            if is_restart_due:
                row = replace(row, entry=replace(row.entry, restart=True))
            kept.append(row)
            is_restart_due = False
    return kept, {rows[copy].file: rows[first].file for copy, first in originals.items()}
