"""Simulated recordings, saved in each format that bearinglab reads."""

from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import soundfile
from scipy.io import savemat

from bearinglab.datasets.simulated import Machine, simulate

RATE_HZ, RPM = 25_600, 1480
SIGNAL = ("--rate", RATE_HZ, "--rpm", RPM, "--bearing", 6205)
LABELS = ("healthy", "inner", "outer", "ball")


def signal(seconds, number=1):
    rng = np.random.default_rng([7, number])
    samples = simulate(Machine.draw(rng, (0.5, 2)), LABELS[number % 4], rng, RPM, RATE_HZ, seconds)
    return samples / np.abs(samples).max()


def folder_of(count, seconds=2):
    """Unlabelled CSV files."""
    folder = Path(f"plant{count}")
    folder.mkdir()
    for number in range(count):
        _table(signal(seconds, number), folder / f"{number}.csv")
    return folder


def _table(samples, path):
    from pyarrow import csv, table

    seconds = np.arange(len(samples)) / RATE_HZ
    csv.write_csv(table({"time": seconds.round(7), "acc": samples.round(6)}), path)


def _hdf5(samples, path):
    with h5py.File(path, "w") as file:
        file["acc"] = samples


def _tdms(samples, path):
    from nptdms import ChannelObject, TdmsWriter

    with TdmsWriter(path) as writer:
        writer.write_segment([ChannelObject("rig", "acc", samples, {"wf_increment": 1 / RATE_HZ})])


def _labview(samples, path):
    header = (
        "LabVIEW Measurement\t\nX_Columns\tNo\n***End_of_Header***\t\n\t\nChannels\t1\n"
        f"Delta_X\t{1 / RATE_HZ:.6E}\n***End_of_Header***\t\nX_Value\tacc\tComment"
    )
    np.savetxt(path, samples, "\t%.6f", header=header, comments="")


def _uff(samples, path):
    node = f" {'NONE':10}{0:10}{0:4}"
    lines = ["    -1", "    58", "acc", *["NONE"] * 4, f"{1:5}{0:10}{0:5}{0:10}{node}{node}"]
    lines += [f"{2:10}{len(samples):10}{1:10}{0:13.5E}{1 / RATE_HZ:13.5E}{0:13.5E}"]
    lines += [f"{kind:10}{0:5}{0:5}{0:5} {'NONE':20} {'NONE':20}" for kind in (17, 12, 0, 0)]
    header = "\n".join(f"{line:80}" for line in lines)
    rows = samples.reshape(-1, 6)
    np.savetxt(path, rows, "%13.5E", "", header=header, footer=f"{'    -1':80}", comments="")


WRITERS = {
    "csv": _table,
    "lvm": _labview,
    "mat": lambda samples, path: savemat(path, {"acc": samples}, do_compression=True),
    "h5": _hdf5,
    "npy": lambda samples, path: np.save(path, samples),
    "npz": lambda samples, path: np.savez(path, acc=samples),
    "wav": lambda samples, path: soundfile.write(path, samples, RATE_HZ, "PCM_24"),
    "flac": lambda samples, path: soundfile.write(path, samples, RATE_HZ, "PCM_24"),
    "parquet": lambda samples, path: pd.DataFrame({"acc": samples}).to_parquet(path),
    "tdms": _tdms,
    "uff": _uff,
}
