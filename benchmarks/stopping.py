"""What stopping early gives up: every table of docs/stopping.md.

python benchmarks/stopping.py [--adi MANIFEST] [--seed N] [task ...]
python benchmarks/stopping.py --page MANIFEST

The ADI manifest lists that rig's recordings with `channel` all and the speed as `load`.
"""

import argparse
import tempfile
from contextlib import closing
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from bearinglab.cli.label_settings import LabelSettings
from bearinglab.config.build import build_part
from bearinglab.config.invocation import Invocation
from bearinglab.datasets.files import Files
from bearinglab.experiments.definition import Experiment, Job
from bearinglab.labelling.advice import advice
from bearinglab.labelling.collection import collect
from bearinglab.labelling.ledger import Ledger
from bearinglab.labelling.log import LabelLog
from bearinglab.labelling.session import Session
from bearinglab.reports.tables import text_table

REPEATS, CONFIDENT = 20, 0.9
FOREST = [
    "classifier=forest",
    "features=combined",
    "~features.parts.emd",
    "+features@features.parts.spectrum=spectrum",
]
DRIVE = ["experiment=label_efficiency", "protocol.queries=50"]
FROM_NOTHING = ["protocol=from_nothing", "protocol.queries=50"]
TASKS = {
    "default": [],
    "simulated_rare": ["dataset=simulated_rare", *FROM_NOTHING],
    "cwru_by_bearing": ["dataset=cwru_faults", "protocol=from_nothing"],
    "adi_by_speed": ["split=load", *FROM_NOTHING, "protocol.labeller.unit=recording"],
    "drive": DRIVE,
    "drive_forest": [*DRIVE, *FOREST],
    "fan": [*DRIVE, "dataset.ends=[fan]"],
    "fan_forest": [*DRIVE, "dataset.ends=[fan]", *FOREST],
}
RULES = ("stable_predictions", "no_uncertainty")


def run_row(task, overrides):
    config = Invocation.of_call("config", [*overrides, f"repeats={REPEATS}"]).config
    job = Job(Experiment(**{f.name: build_part(config, f.name) for f in fields(Experiment)}))
    table, protocol = job.table(job.experiment.features), job.experiment.protocol
    arms = [protocol.active_arm(job, table, fold, n) for n, fold in enumerate(job.folds)]
    metric = "macro_f1" if task == "simulated_rare" else "accuracy"
    scores = np.array([[each[metric] for each in arm.scores] for arm in arms])
    budget, last = len(arms[0].answers), scores.shape[1] - 1
    row = [task, f"{budget}, {scores[:, -1].mean():.3f}"]
    for rule in RULES:
        at = np.array([arm.stops.get(rule, last) for arm in arms])
        given_up = np.mean(scores[:, -1] - scores[np.arange(len(arms)), at])
        row.append(f"{budget - last + at.mean():.0f}, {given_up:.3f}")
    return row


def label_until_advised(entries, settings):
    """Answers, whether a class was missed, and counts among the recordings left open."""
    collection = collect([replace(entry, label=None) for entry in entries], settings.recipe)
    by_name = {entry.name: entry.label for entry in entries}
    truth = np.array([by_name[entry.name] for entry in collection.entries])
    with tempfile.TemporaryDirectory() as folder, closing(LabelLog(Path(folder))) as log:
        session = Session(collection, settings.method, Ledger(log))
        while not advice(session).stop:
            session.answer(session.asked_about, str(truth[session.asked_about]), None)
    assessment, is_open = session.assessment(), np.ones(len(truth), bool)
    is_open[list(session.labels)] = False
    probabilities = assessment.probabilities
    is_wrong = is_open & (np.array(assessment.classes)[probabilities.argmax(axis=1)] != truth)
    is_sure = probabilities.max(axis=1) > CONFIDENT
    missed = set(truth) != set(session.labels.values())
    counts = is_open, is_open & assessment.unlike, is_wrong, is_wrong & is_sure
    return len(session.labels), missed, *(each.sum() for each in counts)


def page_rows(manifest, seed):
    """Folders of 30 recordings, of which one is healthy, with the bearing known and unknown."""
    entries, settings = Files(manifest).entries(), LabelSettings(["workers=1"])
    healthy = [entry for entry in entries if entry.label == "healthy"]
    faulty = [entry for entry in entries if entry.label != "healthy"]
    for name, changes in {"known": {}, "unknown": {"orders": None}}.items():
        rng, results = np.random.default_rng(seed), []
        for _ in range(REPEATS):
            chosen = [rng.choice(healthy), *rng.choice(faulty, 29, replace=False)]
            results.append(label_until_advised([replace(e, **changes) for e in chosen], settings))
        answers, *counts = np.sum(results, axis=0)
        yield [name, f"{answers / REPEATS:.0f}", *map(str, counts)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tasks", nargs="*", help=f"default: {' '.join(TASKS)}")
    parser.add_argument("--adi", type=Path, help="without it, that task is left out")
    parser.add_argument(
        "--page", type=Path, help="in place of tasks: a labelled manifest to draw on"
    )
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.page:
        header = ["bearing", "answers", "missed a class", "open", "unlike", "wrong", "and sure"]
        print(text_table(header, list(page_rows(options.page, options.seed))))
        return
    rows = []
    for task in options.tasks or [name for name in TASKS if options.adi or "adi" not in name]:
        source = ["dataset=files", f"dataset.path={options.adi}"] if "adi" in task else []
        rows.append(run_row(task, [*source, *TASKS[task], f"seed={options.seed}"]))
    print(text_table(["task", "budget, score", *(f"{r}: labels, loss" for r in RULES)], rows))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
