"""The limits of docs/scoreboard.md, on a quick subset of the real rigs."""

import runpy
from pathlib import Path

import pandas as pd
import pytest
from helpers import ROOT
from signals import real_data

from bearinglab import score

write_manifests = runpy.run_path(str(ROOT / "benchmarks" / "rigs.py"))["write_manifests"]
# One row in so many is scored.
GOOD_STEPS = {"cwru": 1, "adi": 3, "hit-sm": 1, "mfpt": 1, "gearbox": 5, "ims": 17}
RACE_STEPS = {"cwru": 3, "adi": 1, "hit-sm": 1, "mfpt": 1, "gearbox": 1, "ims": 11}
RACES = ["inner", "outer"]


def scored(rows, disturbances):
    rows.to_csv("manifest.csv", index=False)
    return score("manifest.csv", disturbances=disturbances).verdicts


@pytest.mark.slow
def test_the_limits_hold(cwru, monkeypatch):
    """One test, because each worker process would unpack the archives again."""
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    Path("cwru").symlink_to(cwru)
    rigs = {n: pd.read_csv(p, dtype=str) for n, p in write_manifests(real_data(), ".").items()}
    assert [rigs[name]["label"].isin(RACES).sum() for name in ("cwru", "adi")] == [77, 24]
    good = pd.concat(t[t["label"] == "healthy"][:: GOOD_STEPS[n]] for n, t in rigs.items())
    races = pd.concat(t[t["label"].isin(RACES)][:: RACE_STEPS[n]] for n, t in rigs.items())

    verdicts = scored(pd.concat([good, races]), ["any_type"])
    found = verdicts.groupby("rig")["race_found"].mean()
    assert found["adi"] >= 21 / 24
    assert found["cwru"] >= 0.8  # 66 of 77, less one recording of this subset
    assert found["hit-sm"] == found["mfpt"] == found["ims"] == 1
    assert verdicts["wrong_part"].sum() <= 1
    # 2% of all 400 good bearings would be 8. This subset holds both of ADI's that are condemned.
    assert verdicts["false_fault"].sum() <= 2
    assert verdicts["false_suspect"].mean() <= 0.25

    names = ["speed_7_off", "bad_samples", "replayed", "wrong_speed", "wrong_rate"]
    # IMS misses these targets, as docs/scoreboard.md says.
    verdicts = scored(races[races["machine"] != "ims"][::7], [*names, "no_speed", "no_bearing"])
    kept = verdicts.groupby("disturbance")["race_kept"].mean()
    assert verdicts["wrong_part"].mean() <= 0.02
    assert verdicts[verdicts["disturbance"].isin(names[:3])]["same_finding"].mean() >= 0.97
    assert kept["no_speed"] >= 0.85
    assert kept["no_bearing"] >= 0.7
