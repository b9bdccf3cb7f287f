"""The default beside four other methods on the real rigs: python benchmarks/study.py FOLDER

FOLDER holds the manifests that benchmarks/rigs.py writes. Needs the extras `minirocket` and `cnn`.
Each method's probabilities are kept in FOLDER/study, so a run that was cut short goes on from
there. Delete that folder after a change to the code.
"""

import argparse
from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np
import pandas as pd
from hydra import compose, initialize_config_dir

from bearinglab.config.build import build_part
from bearinglab.config.hydra_app import CONF
from bearinglab.datasets.files import Files
from bearinglab.experiments.definition import Experiment, Job
from bearinglab.experiments.holdout import MAIN
from bearinglab.reports.tables import text_table
from bearinglab.support.storage import written_whole

RIGS = ("adi", "cwru", "hit-sm", "ims", "mfpt")  # the gearbox has one class and no bearing type
SPLITS = ("machine", "bearing")
FOLDS = len(RIGS)
SECONDS = 4
IMS_STEP = 4  # its hourly snapshots would otherwise be most of the recordings


@dataclass(frozen=True)
class Beginnings:
    """The first seconds of each recording. No method hears more, and the baselines stay quick."""

    files: Files

    def recordings(self):
        for each in self.files.recordings():
            yield replace(each, samples=each.samples[: round(SECONDS * each.rate_hz)])


def write_manifest(folder):
    rigs = {name: pd.read_csv(folder / f"manifest-{name}.csv", dtype=str) for name in RIGS}
    rigs["ims"] = rigs["ims"][rigs["ims"].file.factorize()[0] % IMS_STEP == 0]
    pd.concat(rigs.values()).to_csv(folder / "study.csv", index=False)
    return folder / "study.csv"


def experiment(dataset, split):
    with initialize_config_dir(str(CONF), version_base="1.3"):
        config = compose("config", ["protocol=baselines", f"split={split}", f"repeats={FOLDS}"])
    parts = {field.name: build_part(config, field.name) for field in fields(Experiment)}
    return Experiment(**parts | {"dataset": dataset})


def predictions(job, name, pipeline, path):
    """Each fold's probabilities, of shape (n_test_windows, n_classes)."""
    if not path.exists():
        tested = job.experiment.protocol.test_all(job, name, pipeline, job.folds)
        with written_whole(path) as scratch, scratch.open("wb") as file:
            np.savez(file, *(each.outputs for each in tested))
    with np.load(path) as stored:
        return list(stored.values())


def by_recording(job, fold, probabilities):
    """The true class and the mean probabilities of each recording, over windows and channels."""
    recording = job.windows.observation[fold.test]
    truth = pd.Series(job.windows.label[fold.test]).groupby(recording).first()
    return truth.to_numpy(), pd.DataFrame(probabilities).groupby(recording).mean().to_numpy()


def recalls(job, predicted):
    """The share of test windows named rightly, over all folds: (rig, class) by method."""
    rows = np.concatenate([fold.test for fold in job.folds])
    rig, truth = job.windows.column(lambda info: info.machine)[rows], job.windows.label[rows]
    is_right = {
        name: np.concatenate(outputs).argmax(axis=1) == truth for name, outputs in predicted.items()
    }
    return pd.DataFrame(is_right).groupby([rig, np.array(job.windows.classes)[truth]]).mean()


def report(job, predicted):
    """`predicted` holds each method's `predictions`."""
    measure, truth = job.experiment.protocol.measure, job.windows.label
    summary, scores = [], {}
    for name, outputs in predicted.items():
        tested = list(zip(job.folds, outputs, strict=True))
        by_window = [measure(job, truth[fold.test], each) for fold, each in tested]
        pooled = [measure(job, *by_recording(job, fold, each)) for fold, each in tested]
        scores[name] = np.array([each["balanced_accuracy"] for each in by_window])
        estimates = job.distinct.by_name(by_window)
        summary.append(
            [
                name,
                estimates["balanced_accuracy"],
                job.distinct.estimate(scores[MAIN] - scores[name], lowest=-1),
                f"{job.distinct.by_name(pooled)['balanced_accuracy'].mean:.3f}",
                f"{estimates['macro_auroc'].mean:.3f}",
                f"{estimates['false_alarm_rate'].mean:.3f}",
            ]
        )
    header = ["method", "balanced accuracy", "default's lead", "by recording", "AUROC"]
    by_class = recalls(job, predicted).rename_axis(["recall", None])
    by_rig = by_class.groupby(level=0).mean().rename_axis("balanced accuracy")
    tables = [
        text_table([*header, "false alarms"], summary),
        *(each.to_string(float_format="%.3f") for each in (by_rig, by_class)),
    ]
    return "\n\n".join([*tables, f"{job.distinct} {job.leakage}"])


def main(folder):
    dataset, job = Beginnings(Files(write_manifest(folder))), None
    (folder / "study").mkdir(exist_ok=True)
    for split in SPLITS:
        job = Job(experiment(dataset, split), like=job)
        predicted = {
            name: predictions(job, name, pipeline, folder / "study" / f"{split}-{name}.npz")
            for name, pipeline in job.experiment.protocol.pipelines(job).items()
        }
        windows = job.windows
        print(
            f"split={split}: {len(windows)} windows, {len(set(windows.observation))} recordings, "
            f"{len(set(windows.bearing))} bearings. `{MAIN}` is the default.\n"
        )
        print(report(job, predicted), end="\n\n", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    main(parser.parse_args().folder)
