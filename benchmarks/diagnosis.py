"""How fast recordings are judged. Run it alone: python benchmarks/diagnosis.py MANIFEST...

benchmarks/rigs.py writes the manifests.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from joblib import cpu_count
from measure import BEARINGLAB, process
from threadpoolctl import threadpool_limits

from bearinglab import diagnose
from bearinglab.datasets.files import Files
from bearinglab.datasets.simulated_rig import Scenario

RECORDINGS_PER_RIG, REPEATS = 12, 3
FOLDER_SIZES = (200, 1000)


def times_real_time(manifest):
    """Of recordings in memory, with the speed known; several channels count once."""
    entries = Files(manifest).entries()
    recordings = [entry.read() for entry in entries[:: -(-len(entries) // RECORDINGS_PER_RIG)]]
    best = float("inf")
    with threadpool_limits(1):
        for _ in range(REPEATS):
            start = time.perf_counter()
            diagnose(recordings)
            best = min(best, time.perf_counter() - start)
    first, factor = recordings[0], sum(each.seconds for each in recordings) / best
    print(f"{first.machine:<10}{len(first.signals)} channels  {factor:6.0f} times real time")


def whole_folder(n_files):
    """The command, start-up included, on simulated files of 4 s at 25.6 kHz."""
    scenario = Scenario("outer", rpm=1800, bearing_type="6205", rate_hz=25600)
    samples = scenario.read().samples.astype(np.float32)
    with TemporaryDirectory() as folder:
        for number in range(n_files):
            np.save(Path(folder, f"{number}.npy"), np.roll(samples, number))
        command = [BEARINGLAB, "diagnose", ".", "--rate", 25600, "--rpm", 1800, "--bearing", 6205]
        one = process(command, folder, LOKY_MAX_CPU_COUNT=1).seconds
        every = process(command, folder).seconds
    print(f"{n_files} files: {one:.1f} s on one core, {every:.1f} s on {cpu_count()}")


if __name__ == "__main__":
    for path in sys.argv[1:]:
        times_real_time(path)
    for size in FOLDER_SIZES:
        whole_folder(size)
