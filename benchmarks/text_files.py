"""Reading text, against pandas.read_csv on the same simulated files.

Arrow's parse alone, with the layout given and nothing checked, is the most that ours could reach.
Times are the best of many, by the wall clock. OMP_NUM_THREADS, if set, limits Arrow's threads.

Run: python benchmarks/text_files.py
"""

import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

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


def arrow_alone(path: Path, delimiter: str) -> pa.Table:
    return csv.read_csv(
        path,
        csv.ReadOptions(autogenerate_column_names=True, block_size=2**17),
        csv.ParseOptions(delimiter=delimiter, quote_char=False),
        csv.ConvertOptions(column_types={f"f{n}": pa.float64() for n in range(6)}, null_values=[]),
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for title, path, delimiter in write_files(Path(folder)):
            reads = {
                "ours": partial(read_recordings, path, rate_hz=RATE_HZ),
                "Arrow alone": partial(arrow_alone, path, delimiter),
                "pandas": partial(pd.read_csv, path, sep=delimiter, header=None),
            }
            # Taking turns spreads the machine's other load evenly.
            repeat = 2 if path.stat().st_size > 10**7 else 100
            rounds = [
                [min(timeit.repeat(read, number=1, repeat=repeat)) for read in reads.values()]
                for _ in range(5)
            ]
            best = np.min(rounds, axis=0)
            print(title)
            for name, seconds in zip(reads, best, strict=True):
                print(f"  {name}: {seconds * 1e3:.2f} ms, {best[-1] / seconds:.2f}x")


if __name__ == "__main__":
    main()
