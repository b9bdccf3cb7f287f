"""Reading text, against pandas.read_csv on the same simulated files.

Run: python benchmarks/text_files.py
"""

import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from bearinglab.datasets.readers import read_recordings

RATE_HZ = 25_600


def write_files(folder: Path) -> list[tuple[str, Path, str]]:
    """Title, path and delimiter of files shaped like IMS's, FEMTO's and a long recording."""
    noise = np.random.default_rng(0).normal(size=(2_000_000, 4))
    seconds = np.arange(len(noise)) / RATE_HZ
    clock = np.column_stack([np.tile([9, 45, 19], (2560, 1)), seconds[:2560] * 1e6])
    tables = {
        "20,480 x 4, as IMS": (noise[:20_480], "%.3f", "\t"),
        "2,560 x 6, as FEMTO": (
            np.hstack([clock, noise[:2560, :2]]),
            ["%d"] * 4 + ["%.3f"] * 2,
            ",",
        ),
        "2,000,000 x 3, with time": (np.column_stack([seconds, noise[:, :2]]), "%.8f", ","),
    }
    files = []
    for number, (title, (table, spelling, delimiter)) in enumerate(tables.items()):
        path = folder / f"{number}.csv"
        np.savetxt(path, table, spelling, delimiter)
        files.append((title, path, delimiter))
    return files


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for title, path, delimiter in write_files(Path(folder)):
            repeat = 3 if path.stat().st_size > 10**7 else 100
            ours, theirs = (
                min(timeit.repeat(read, number=1, repeat=repeat))
                for read in (
                    partial(read_recordings, path, rate_hz=RATE_HZ),
                    partial(pd.read_csv, path, sep=delimiter, header=None),
                )
            )
            print(
                f"{title}: {ours * 1e3:.1f} ms, pandas {theirs * 1e3:.1f} ms, {theirs / ours:.2f}x"
            )


if __name__ == "__main__":
    main()
