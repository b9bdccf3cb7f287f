"""Seconds from `bearinglab label` until its page answers, at a first and a second start.

python benchmarks/label_start.py [--files N] [options of label ...]

The recordings are 1 s of simulated noise at 12 kHz. The caches start empty.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.request import urlopen

import numpy as np
from scipy.io import wavfile


def seconds_to_page(folder, flags):
    command = [sys.executable, "-m", "bearinglab", "label", "pumps", "--no-browser", "--port=0"]
    variables = os.environ | {"BEARINGLAB_CACHE": f"{folder}/cache"}
    start = time.perf_counter()
    with subprocess.Popen(
        [*command, *flags], cwd=folder, env=variables, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            addresses = (re.search(r"Label at (\S+)", line) for line in server.stdout)
            urlopen(next(filter(None, addresses))[1]).read()
            return time.perf_counter() - start
        finally:
            server.terminate()
            server.communicate()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--files", type=int, default=10_000)
    options, flags = parser.parse_known_args()
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pumps").mkdir()
        for number in range(options.files):
            samples = rng.normal(scale=3000, size=12_000).astype(np.int16)
            wavfile.write(f"{folder}/pumps/{number}.wav", 12_000, samples)
        for name in ("First", "Second"):
            print(f"{name} start: {seconds_to_page(folder, flags):.1f} s", flush=True)


if __name__ == "__main__":
    main()
