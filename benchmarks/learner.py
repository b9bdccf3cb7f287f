"""The default learner on every task: python benchmarks/learner.py FOLDER [TASK...]

FOLDER holds the manifests that benchmarks/rigs.py writes.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import bearinglab
from bearinglab.reports.tables import text_table

RIGS = ("cwru", "adi", "hit-sm", "mfpt", "ims")
FROM_NOTHING = ["protocol=from_nothing", "repeats=20", "protocol.queries=50"]
RECORDINGS = ["protocol.labeller.unit=recording"]
SIZES = [*FROM_NOTHING, "dataset=cwru_sizes", "split=load", "window.samples=4096"]
ADI = ["dataset=files", "dataset.path={folder}/adi-by-speed.csv", "split=load", *RECORDINGS]
MACHINES = ["dataset=files", "dataset.path={folder}/all-rigs.csv", "split=machine", "repeats=5"]
NEW_MACHINE = [*MACHINES, "split.pool_share=0.5", *RECORDINGS, "repeats=10"]
# Each curve's metric and overrides.
CURVES = {
    "default": ("accuracy", []),
    "default_seed_11": ("accuracy", ["dataset.seed=11", "seed=11"]),
    "cwru_by_bearing": (
        "accuracy",
        ["dataset=cwru_faults", "protocol=from_nothing", "protocol.queries=40", "repeats=100"],
    ),
    "adi_by_speed": ("accuracy", [*FROM_NOTHING, *ADI, "protocol.queries=40"]),
    "drive_end": ("accuracy", SIZES),
    "fan_end": ("accuracy", [*SIZES, "dataset.ends=[fan]"]),
    "simulated_fleet": ("macro_f1", [*FROM_NOTHING, "dataset=simulated_rare"]),
    "fleet_seed_11": ("macro_f1", [*FROM_NOTHING, "dataset=simulated_rare", "dataset.seed=11"]),
    "new_machine": ("accuracy", [*NEW_MACHINE, "protocol.queries=12"]),
}
HOLDOUTS = {
    "by_machine": [*MACHINES, "protocol=holdout"],
    "unseen_bearings": ["experiment=unseen_bearings"],
}
SHOWN_LABELS = (0, 6, 12, 16)


def write_manifests(folder):
    """All rigs without their ball faults, which most lack, and ADI with its speeds as loads."""
    rigs = {name: pd.read_csv(folder / f"manifest-{name}.csv", dtype=str) for name in RIGS}
    pd.concat(rigs.values()).query("label != 'ball'").to_csv(folder / "all-rigs.csv", index=False)
    rigs["adi"].assign(load=rigs["adi"].rpm).to_csv(folder / "adi-by-speed.csv", index=False)


def run(overrides, folder):
    return bearinglab.run(*(each.format(folder=folder) for each in overrides))


def curve_row(task, folder):
    metric, overrides = CURVES[task]
    result = run(overrides, folder)
    curves, metrics = result.tables["mean_curves"].set_index("labels"), result.metrics
    active, random = curves[metric], curves[f"random/{metric}"]
    figures = [
        *active.reindex(SHOWN_LABELS),
        active.iloc[-1],
        random.iloc[-1],
        (active.cummax() - active).max(),
        metrics["calibration_error"],
        metrics["confident_accuracy"],
        metrics["random/confident_accuracy"],
    ]
    return [f"{task}: {metric}", *("" if np.isnan(each) else f"{each:.3f}" for each in figures)]


def holdout_report(task, folder):
    result = run(HOLDOUTS[task], folder)
    names = ("balanced_accuracy", "macro_auroc", "false_alarm_rate", "calibration_error")
    shown = {name: value for name, value in result.metrics.items() if name.endswith(names)}
    return "\n".join([result.report, *(f"{name} {value:.3f}" for name, value in shown.items())])


def main(folder, tasks):
    write_manifests(folder)
    if rows := [curve_row(task, folder) for task in tasks if task in CURVES]:
        header = ["task", *(f"at {labels}" for labels in SHOWN_LABELS), "end", "random's end"]
        header += ["largest fall", "calibration", "confident", "random's confident"]
        print(text_table(header, rows), end="\n\n", flush=True)
    for task in tasks:
        if task in HOLDOUTS:
            print(holdout_report(task, folder), end="\n\n", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("tasks", nargs="*", help=f"default: {' '.join(CURVES | HOLDOUTS)}")
    options = parser.parse_args()
    if unknown := set(options.tasks) - set(CURVES | HOLDOUTS):
        parser.error(f"There is no task {', '.join(sorted(unknown))}.")
    main(options.folder, options.tasks or list(CURVES | HOLDOUTS))
