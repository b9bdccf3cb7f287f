"""`bearinglab trend` as a whole process: cold beside a plain script, and on a nightly run.

    python benchmarks/trend.py IMS_FOLDER

IMS_FOLDER holds the four-column files of IMS test 2. The nightly run's files are simulated.
"""

import argparse
import shutil
import sys
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from measure import BEARINGLAB, process
from scipy.io import wavfile

IMS_OPTIONS = ["--rate", 20480, "--rpm", 2000, "--bearing", "ZA2115"]
PLAIN_SCRIPT = """
import sys
from pathlib import Path
import numpy as np
import pandas as pd
from scipy import signal, stats

band = signal.butter(4, [2500, 5000], "bandpass", fs=20480, output="sos")
rows = []
for path in sorted(Path(sys.argv[1]).iterdir()):
    table = pd.read_csv(path, sep="\\t", header=None)
    for channel in table:
        x = table[channel].to_numpy()
        envelope = np.abs(signal.hilbert(signal.sosfiltfilt(band, x)))
        spectrum = np.abs(np.fft.rfft(envelope - envelope.mean()))
        rows.append((path.name, channel, x.std(), stats.kurtosis(x), spectrum[230:243].max()))
print(pd.DataFrame(rows).tail())
"""


def cold(folder, scratch, repeats):
    """The best of each. They take turns, so that both meet the same machine."""
    ours, plain = [], []
    for _ in range(repeats):
        shutil.rmtree(scratch / "cache", ignore_errors=True)
        command = [BEARINGLAB, "trend", folder, *IMS_OPTIONS]
        ours.append(process(command, scratch, BEARINGLAB_CACHE=scratch / "cache"))
        plain.append(process([sys.executable, "-c", PLAIN_SCRIPT, folder], scratch))
    ours, plain = min(ours), min(plain)
    print(
        f"{len(list(folder.iterdir()))} IMS files, cold: trend {ours.seconds:.2f} s "
        f"({ours.peak_mb:.0f} MB), plain script {plain.seconds:.2f} s, "
        f"{plain.seconds / ours.seconds:.1f} times as fast"
    )


def lengthened(folder, scratch, times):
    """Links to each file under several times. They are read, and then counted as copies."""
    longer = scratch / f"ims-{times}"
    longer.mkdir()
    for path in folder.iterdir():
        for second in range(times):
            (longer / f"{path.name[:-2]}{second:02}").symlink_to(path)
    return longer


def nightly(scratch, n_files, repeats):
    folder, noise = scratch / "plant", np.random.default_rng(0)
    folder.mkdir()

    def add_file(number):
        time = datetime(2024, 1, 1) + timedelta(hours=number)
        samples = noise.standard_normal(4096, np.float32)
        wavfile.write(folder / f"pump_{time:%Y-%m-%d_%H-%M}.wav", 12000, samples)

    def run():
        return process([BEARINGLAB, "trend", folder], scratch, BEARINGLAB_CACHE=scratch / "cache")

    for number in range(n_files):
        add_file(number)
    first, later = run(), []
    for number in range(n_files, n_files + repeats):
        add_file(number)
        later.append(run())
    print(
        f"{n_files} simulated files: cold {first.seconds:.1f} s, "
        f"one new file {min(later).seconds:.2f} s ({min(later).peak_mb:.0f} MB)"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ims", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--files", type=int, default=10_000, help="before the nightly run")
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        scratch, ims = Path(name), options.ims.resolve()
        cold(ims, scratch, options.repeats)
        cold(lengthened(ims, scratch, 6), scratch, 1)
        nightly(scratch, options.files, options.repeats)


if __name__ == "__main__":
    main()
