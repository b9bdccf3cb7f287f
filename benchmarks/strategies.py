"""Labels needed by each query strategy, with features and classifier held equal.

python benchmarks/strategies.py [task ...]
"""

import sys
from dataclasses import fields

import numpy as np
from hydra import compose, initialize_config_dir
from threadpoolctl import threadpool_limits

from bearinglab.config.build import build_part
from bearinglab.config.hydra_app import CONF
from bearinglab.experiments.definition import Experiment, Job
from bearinglab.reports.tables import text_table

FOREST = [
    "classifier=forest",
    "features=combined",
    "~features.parts.emd",
    "+features@features.parts.spectrum=spectrum",
]
# Each task's metric and overrides.
TASKS = {
    "drive": ("accuracy", ["experiment=label_efficiency"]),
    "drive_forest": ("accuracy", ["experiment=label_efficiency", *FOREST]),
    "fan": ("accuracy", ["experiment=label_efficiency", "dataset.ends=[fan]"]),
    "fan_forest": ("accuracy", ["experiment=label_efficiency", "dataset.ends=[fan]", *FOREST]),
    "simulated_rare": (
        "macro_f1",
        ["experiment=envelope_forest", "dataset=simulated_rare", "protocol=from_nothing"],
    ),
}
OURS = ("coverage", "margin", "entropy", "least_confidence", "vote_disagreement", "random")
PEERS = ("CoreSet", "TypiClust", "Falcun", "MaxHerding")
STRATEGIES = {name: [f"strategy={name}"] for name in OURS} | {
    name: ["strategy=skactiveml", f"strategy.name={name}"] for name in PEERS
}


def active_arms(overrides):
    with initialize_config_dir(str(CONF), version_base="1.3"):
        config = compose("config", [*overrides, "repeats=20", "protocol.queries=50"])
    job = Job(Experiment(**{f.name: build_part(config, f.name) for f in fields(Experiment)}))
    table, protocol = job.table(job.experiment.features), job.experiment.protocol
    return [protocol.active_arm(job, table, fold, n) for n, fold in enumerate(job.folds)]


def labels_to(curve, target):
    return next((n for n, score in enumerate(curve, start=1) if score >= target), "over 50")


def compare(task):
    metric, overrides = TASKS[task]
    rows = []
    for name, choice in STRATEGIES.items():
        arms = active_arms(overrides + choice)
        scores = np.array([[each[metric] for each in arm.scores] for arm in arms])
        curve = scores.mean(axis=0)
        needed = [labels_to(curve, target) for target in (0.95, 0.99)]
        rows.append([name, *needed, f"{curve.mean():.3f}", f"{curve[-1]:.3f}"])
    header = [f"{task}: {metric}", "labels to 0.95", "to 0.99", "mean of curve", "at 50"]
    print(text_table(header, rows), "", sep="\n", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        for chosen in sys.argv[1:] or TASKS:
            compare(chosen)
