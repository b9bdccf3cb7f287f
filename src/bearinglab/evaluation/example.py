"""A few made-up windows on which to try a split."""

from itertools import product

import numpy as np

from bearinglab.domain.recording import RecordingInfo
from bearinglab.domain.windows import Windows

WINDOWS_EACH, RATE_HZ = 10, 1000


def example_windows() -> Windows:
    """80 windows of 1 s, without samples: 2 classes × 2 bearings × 2 loads × 10 windows.

    >>> windows = example_windows()
    >>> len(windows), windows.classes
    (80, ['healthy', 'outer'])
    """
    recordings = [
        RecordingInfo(
            name=f"{label}-{rig}-{load}",
            rate_hz=RATE_HZ,
            label=label,
            bearing=f"{label}-{rig}",
            load=load,
            machine=rig,
            tags={"dataset": rig, "fault": label, "size": rig, "sensor": sensor},
        )
        for label, rig, (load, sensor) in product(
            ("healthy", "outer"), ("a", "b"), (("idle", "DE"), ("full", "FE"))
        )
    ]
    return Windows(
        recordings,
        rates_hz=np.full(len(recordings), RATE_HZ),
        lengths=np.full(len(recordings), RATE_HZ),
        recording=np.repeat(np.arange(len(recordings)), WINDOWS_EACH),
        start=np.tile(np.arange(WINDOWS_EACH) * RATE_HZ, len(recordings)),
    )
