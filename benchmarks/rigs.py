"""Write one manifest for each real rig: python benchmarks/rigs.py FOLDER [RIG...]

The recordings come from the folder that BEARINGLAB_TEST_DATA names. Archives are unpacked into
FOLDER, unless an earlier call has done so.
"""

import argparse
import os
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from scipy.io import loadmat, whosmat

from bearinglab.datasets.cwru_catalogue import catalogue

CWRU_ENDS = {"drive": ("DE", "6205"), "fan": ("FE", "6203")}
CWRU_EXCERPTS = (98, 99, 100)
ADI_ORDERS = "bpfi=4.95,bpfo=3.05,bsf=1.99,ftf=0.381"  # measured on its heavy faults
MFPT_ORDERS = "bpfi=4.755,bpfo=3.245,bsf=2.555,ftf=0.406"
HIT_LABELS = {"IR2": "inner", "OR2": "outer", "Normal": "healthy"}
# On 16 February the damage begins. In the last snapshot the machine stands.
IMS_GOOD_UNTIL, IMS_DAMAGED_FROM = "2004.02.16", "2004.02.17"


def cwru(data, folder):
    """The faults at 12 kHz, each heard at its own end, and the four healthy records."""
    files = unpacked(folder, "cwru", *sorted(data.glob("cwru-*.tar.xz")))
    for record in catalogue():
        if record.rate_hz != 12000 and record.fault != "healthy":
            continue
        end = record.end or "drive"
        sensor, bearing_type = CWRU_ENDS[end]
        if record.number in CWRU_EXCERPTS:
            path, channel = data / "cwru-healthy-excerpts" / f"{record.number}.npz", sensor
            rpm = record.nominal_rpm
        else:
            path = files / record.file_name
            names = [name for name, _, _ in whosmat(path)]
            channel = next(name for name in names if name.endswith(f"{sensor}_time"))
            speeds = [name for name in names if name.endswith("RPM")]
            rpm = record.nominal_rpm
            if speeds:
                rpm = loadmat(path, variable_names=speeds)[speeds[0]].item()
        load = f"{record.load_hp} hp"
        described = row(path, channel, record.rate_hz, rpm, record.fault, record.bearing, load)
        yield described | {"bearing_type": bearing_type, "point": f"{end} end"}


def adi(data, folder):
    files = unpacked(folder, "adi", data / "adi.tar.xz")
    for record in pd.read_csv(data / "adi-records.csv").itertuples():
        path, rpm, bearing = files / record.file, record.nominal_rpm, f"adi-{record.bearing_id}"
        described = row(path, "all", 20000, rpm, record.label, bearing, record.load)
        yield described | {"bearing_type": ADI_ORDERS}


def hit_sm(data, folder):
    for path in sorted((data / "hit-sm").glob("*.mat")):
        condition, rpm = path.stem.split("_")
        label = HIT_LABELS[condition]
        described = row(path, None, 51200, rpm, label, f"hit-sm-{label}", f"{rpm} rpm")
        yield described | {"bearing_type": "6205"}


def mfpt(data, folder):
    for path in sorted((data / "mfpt").glob("*.mat")):
        label, load = path.name[:5].lower(), f"setting {path.stem.rpartition('_')[2]}"
        described = row(path, "bearing.gs", 48828, 1500, label, f"mfpt-{label}", load)
        yield described | {"bearing_type": MFPT_ORDERS}


def gearbox(data, folder):
    """Its bearings are presumed good, and their type is unknown."""
    for path in sorted(unpacked(folder, "gearbox", data / "gearbox.tar.xz").glob("*.npy")):
        load = f"{path.stem.partition('hz')[2]}%"
        yield row(path, "all", 12800, 1780, "healthy", "gearbox", load)


def ims(data, folder):
    for path in sorted(unpacked(folder, "ims", data / "ims.tar.xz").iterdir())[:-1]:
        if path.name < IMS_GOOD_UNTIL:
            labels = ["healthy"] * 4
        else:
            labels = ["outer"] if path.name >= IMS_DAMAGED_FROM else []
        for channel, label in enumerate(labels):
            described = row(path, channel, 20480, 2000, label, f"ims-{channel + 1}", "constant")
            yield described | {"bearing_type": "ZA2115", "point": f"bearing {channel + 1}"}


RIGS = {"cwru": cwru, "adi": adi, "hit-sm": hit_sm, "mfpt": mfpt, "gearbox": gearbox, "ims": ims}


def row(file, channel, rate_hz, rpm, label, bearing_id, load):
    known = {"file": file, "channel": channel, "rate_hz": rate_hz, "rpm": rpm}
    return known | {"label": label, "bearing_id": bearing_id, "load": load}


def unpacked(folder, name, *archives):
    """The folder `name` that the archives hold. It appears whole or not at all."""
    if not (folder / name).exists():
        with TemporaryDirectory(dir=folder) as scratch:
            for archive in archives:
                with tarfile.open(archive) as opened:
                    opened.extractall(scratch, filter="data")
            Path(scratch, name).rename(folder / name)
    return folder / name


def write_manifests(data, folder, names=RIGS):
    """Each rig's manifest, by its name."""
    data, folder = Path(data).absolute(), Path(folder).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    paths = {name: folder / f"manifest-{name}.csv" for name in names}
    for name, path in paths.items():
        pd.DataFrame(RIGS[name](data, folder)).assign(machine=name).to_csv(path, index=False)
    return paths


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("rigs", nargs="*", help=f"default: {' '.join(RIGS)}")
    options = parser.parse_args()
    if unknown := set(options.rigs) - set(RIGS):
        parser.error(f"There is no rig {', '.join(sorted(unknown))}.")
    if not (source := os.environ.get("BEARINGLAB_TEST_DATA")):
        sys.exit("Set BEARINGLAB_TEST_DATA to the folder of real recordings.")
    print(*write_manifests(source, options.folder, options.rigs or RIGS).values(), sep="\n")
