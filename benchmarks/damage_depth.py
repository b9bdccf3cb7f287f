"""Choose the damage depth on all rigs but one, and score it on that one.

python benchmarks/damage_depth.py MANIFEST...
"""

import sys
from unittest import mock

import numpy as np
import pandas as pd

from bearinglab.datasets.files import Files
from bearinglab.diagnosis import damage
from bearinglab.diagnosis.grading import grade
from bearinglab.domain.bearing import CATALOGUE
from bearinglab.dsp.line_search.evidence import gather_evidence
from bearinglab.dsp.spikes import without_spikes

DEPTHS = np.arange(4, 41) / 100
MOST_FALSE_FAULTS = 0.02  # on each rig


def outcomes(recording):
    """At every depth. A bearing of unknown type is tried as each catalogued one."""
    signals = np.array([without_spikes(signal) for signal in recording.signals])
    label, rate_hz, rpm = recording.label, recording.rate_hz, recording.shaft_rpm
    for orders in [recording.orders] if recording.orders else CATALOGUE.values():
        evidence = gather_evidence(signals, rate_hz=rate_hz, rpm=rpm, orders=orders)
        for depth in DEPTHS:
            with mock.patch.object(damage, "DAMAGE_DEPTH", depth):
                named = set(grade(evidence).faults)
            yield {
                "rig": recording.machine,
                "depth": depth,
                "race_found": named == {label} if label in ("inner", "outer") else np.nan,
                "wrong_part": np.nan if label == "healthy" else bool(named - {label}),
                "false_fault": bool(named) if label == "healthy" else np.nan,
            }


def chosen_depth(table):
    """Within the limits, the depth that finds the most; of equals, the middle one."""
    shares = table.groupby(["depth", "rig"]).mean().groupby("depth")
    is_allowed = shares["false_fault"].max().fillna(0) <= MOST_FALSE_FAULTS
    is_allowed &= table.groupby("depth")["wrong_part"].sum() <= 1
    found = shares["race_found"].mean()[is_allowed]  # each rig counts the same
    best = found.index[found == found.max()]
    return best[len(best) // 2] if len(best) else DEPTHS[-1]


def counts(table, depth):
    at_depth = table[np.isclose(table["depth"], depth)].drop(columns=["rig", "depth"])
    return {"depth": depth} | {n: f"{c.sum():.0f}/{c.count()}" for n, c in at_depth.items()}


if __name__ == "__main__":
    recordings = (entry.read() for path in sys.argv[1:] for entry in Files(path).entries())
    table = pd.DataFrame(row for recording in recordings for row in outcomes(recording))
    table = table.astype(dict.fromkeys(table.columns.drop("rig"), float))
    rows = {}
    for rig, left_out in table.groupby("rig"):
        rows[rig, "chosen without it"] = counts(left_out, chosen_depth(table[table["rig"] != rig]))
        rows[rig, "as shipped"] = counts(left_out, damage.DAMAGE_DEPTH)
    print(pd.DataFrame(rows).T.to_string())
