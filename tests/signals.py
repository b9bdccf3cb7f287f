"""Simulated and real signals with known faults."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bearinglab.datasets.simulated import Machine, simulate

MFPT_ORDERS = "bpfi=4.755,bpfo=3.245,bsf=2.555,ftf=0.406"
FAULT_BY_INITIAL = {"I": "inner", "O": "outer", "N": "healthy"}


def machine_signal(label, rpm=1800, rate_hz=12000, seconds=4, seed=0):
    rng = np.random.default_rng(seed)
    return simulate(Machine.draw(rng, (1.5, 2)), label, rng, rpm, rate_hz, seconds)


def real_data():
    if not (folder := os.environ.get("BEARINGLAB_TEST_DATA")):
        pytest.skip("needs real recordings: set BEARINGLAB_TEST_DATA")
    return Path(folder)


def other_rigs():
    """A manifest of the MFPT, HIT-SM and healthy CWRU excerpts, and their labels."""
    data = real_data()
    mfpt, hit = (sorted(data.glob(f"{rig}/*.mat")) for rig in ("mfpt", "hit-sm"))
    rows = [(path, None, 1500, MFPT_ORDERS) for path in mfpt]
    rows += [(path, 51200, path.stem.split("_")[1], "6205") for path in hit]
    for record, rpm in {98: 1772, 99: 1750, 100: 1730}.items():
        rows.append((data / f"cwru-healthy-excerpts/{record}.npz", 48000, rpm, "6205"))
    table = pd.DataFrame(rows, columns=["file", "rate", "rpm", "bearing_type"])
    table.to_csv("manifest.csv", index=False)
    return Path("manifest.csv"), [FAULT_BY_INITIAL[p.name[0]] for p in mfpt + hit] + ["healthy"] * 3
