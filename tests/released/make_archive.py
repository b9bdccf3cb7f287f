"""Write 0.1.0.tar.xz: what release 0.1.0 stores, made from simulated recordings.

    git worktree add ../release 42a13ab
    PYTHONPATH=../release/src python tests/released/make_archive.py

The archive stands for users' files, so it is never remade to get a test to pass.
A release that changes a format adds an archive of its own.
"""

import contextlib
import json
import os
import re
import shutil
import socket
import sqlite3
import sys
import tarfile
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
from bearinglab.campaign.export import export
from scipy.io import savemat, wavfile

import bearinglab
from bearinglab.cli.main import COMMANDS, main
from bearinglab.datasets.simulated import Simulated
from bearinglab.diagnosis import diagnose_signal

RELEASE = Path(bearinglab.__file__).parents[2]
ARCHIVE = Path(__file__).absolute().with_name("0.1.0.tar.xz")
SMALL = [
    *("dataset.bearings_per_class=4", "dataset.seconds=2", "dataset.speeds_rpm=[1800]"),
    *("window.samples=4096", "workers=1"),
]
SIGNAL = {"rate_hz": 12000, "rpm": 1800, "bearing_type": "6205"}
# Every bundled extractor and every bundled classifier occurs at least once.
MODELS = {
    "ceemdan": ["classifier=gaussian_nb", "features.trials=2"],
    "combined": ["classifier=calibrated"],
    "eemd": ["classifier=logistic", "features.trials=2"],
    "emd": ["classifier=count_nb"],
    "envelope": ["classifier=forest", "classifier.n_estimators=7"],
    "fractal": ["classifier=gaussian_nb"],
    "published": ["classifier=sklearn_forest", "classifier.n_estimators=3"],
    "raw": ["classifier=logistic", "window.samples=256"],
    "spectrum": ["classifier=logistic"],
    "statistics": ["classifier=svm"],
    "wavelet_packet": ["classifier=svm"],
}
MODELS = {name: [f"features={name}", *more] for name, more in MODELS.items()} | {
    # The docs invite any classifier of scikit-learn, and show these two.
    "extra_trees": [
        "classifier._target_=sklearn.ensemble.ExtraTreesClassifier",
        "classifier.n_estimators=3",
    ],
    "neighbours": [
        *("classifier=logistic", "~classifier.penalty"),
        "classifier._target_=sklearn.neighbors.KNeighborsClassifier",
    ],
}


def command(*arguments):
    with mock.patch.object(sys, "argv", ["bearinglab", *arguments]):
        main()


def models():
    """Each model's probabilities on signal.npy. Their runs go to a store that is thrown away."""
    unseen = Simulated(seed=7, bearings_per_class=1, seconds=1, speeds_rpm=[1800])
    signal = next(each.samples for each in unseen.recordings() if each.label == "inner")
    np.save("signal.npy", signal)
    scores = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, overrides in MODELS.items():
            with contextlib.chdir(scratch):
                holdout = ["protocol=holdout", "repeats=1", f"output_dir={name}"]
                command("run", *SMALL, *holdout, *overrides)
            folder = shutil.copytree(Path(scratch, name, "model"), Path("models", name))
            scores[name] = diagnose_signal(signal, model=folder, **SIGNAL).scores
    return scores


def runs():
    curve = [*SMALL, "repeats=3", "protocol.queries=4", "classifier.n_estimators=5"]
    holdout = [*SMALL, "repeats=3", "protocol=holdout"]
    made = {
        "curve": [*curve, "name=first_curve"],
        "curve_margin": [*curve, "strategy=margin", "name=second_curve"],
        "holdout": [*holdout, "classifier=logistic", "name=first_holdout"],
        "holdout_bayes": [*holdout, "classifier=gaussian_nb", "name=second_holdout"],
    }
    for folder, overrides in made.items():
        command("run", *overrides, f"output_dir={folder}")
    command("register", json.loads(Path("curve/summary.json").read_text())["run_id"], "pumps")
    scores = diagnose_signal(np.load("signal.npy"), model="pumps", **SIGNAL).scores
    return {"overrides": made, "registered_scores": scores}


def study():
    overrides = [*SMALL, "protocol.queries=2", "search.folds=2", "output_dir=tuning"]
    overrides += ["search.space.classifier.n_estimators.high=40"]
    command("tune", *overrides, "search.trials=2")
    return overrides


def recordings():
    """One file per way of storing samples, since a label is tied to the values that are read."""
    made = Simulated(bearings_per_class=2, seconds=0.5, speeds_rpm=[1800])
    signals = [each.samples / np.abs(each.samples).max() for each in made.recordings()]
    Path("pumps").mkdir()
    with contextlib.chdir("pumps"):
        wavfile.write("float.wav", 12000, signals[0].astype(np.float32))
        wavfile.write("int16.wav", 12000, (signals[1] * 30000).astype(np.int16))
        np.savetxt("plain.csv", signals[2], "%.4f")
        timed = np.column_stack([np.arange(len(signals[3])) / 12000, signals[3]])
        np.savetxt("timed.csv", timed, ["%.7f", "%.3f"], ",", header="time,accel", comments="")
        np.save("double.npy", signals[4].astype(float) / 3)
        savemat("matlab.mat", {"vibration": signals[5][:, None]})
        np.save("skipped.npy", (signals[6] * 100).astype(np.int16))
        np.save("undone.npy", (signals[7] * 100).astype(np.int16))


def labels():
    """The answers go through the session that serves the page."""
    recordings()

    def answer_all(session, *_):
        names = [entry.name for entry in session.collection.entries]

        def tell(name, label):
            held = session.ledger.answer(session.collection.digests[names.index(name)])
            session.answer(names.index(name), label, held and held.id)

        session.add_class("cage")
        tell("float.wav", "healthy")
        tell("int16.wav", "outer")
        tell("int16.wav", "healthy")  # a correction
        tell("plain.csv", "inner")
        tell("plain.csv", "ball")
        session.undo(session.undoable().id)
        tell("timed.csv", "inner")
        tell("double.npy", "outer")
        tell("matlab.mat", "cage")
        session.add_note(names.index("matlab.mat"), "Käfig, rattles")
        tell("skipped.npy", None)
        tell("undone.npy", "ball")
        session.undo(session.undoable().id)
        return export(session, Path("pumps/.bearinglab").absolute())

    with mock.patch("bearinglab.campaign.export.export", answer_all):
        flags = ["--rate", "12000", "--rpm", "1800", "--bearing", "6205", "--export"]
        command("label", "pumps", "features=statistics", "classifier=logistic", *flags)


def promised_names():
    """The classes that the configs name, and the imports, commands and options of the docs."""
    configs = sorted((RELEASE / "conf").rglob("*.yaml"))
    config_text = "\n".join(path.read_text() for path in configs)
    docs = "\n".join(p.read_text() for p in [RELEASE / "README.md", *RELEASE.glob("docs/*.md")])
    names = set(re.findall(r"_target_: (bearinglab[\w.]+)", config_text + docs))
    for module, imported in re.findall(r"^from (bearinglab\S*) import (.+)", docs, re.MULTILINE):
        names |= {f"{module}.{name}" for name in imported.split(", ")}
    flags = {}
    for name in COMMANDS:
        with tempfile.TemporaryFile("w+") as text:
            with contextlib.redirect_stdout(text), contextlib.suppress(SystemExit):
                command(name, "--help")
            text.seek(0)
            offered = set(re.findall(r"--[a-z][a-z-]+", text.read()))
        flags[name] = sorted(offered & set(re.findall(r"--[a-z][a-z-]+", docs)) - {"--help"})
    options = [f"{p.parent.name}={p.stem}" for p in configs if p.parent.name != "conf"]
    return {"imports": sorted(names), "flags": flags, "options": options}


def forget_this_machine():
    """Make the stores look as if the project had been in /project."""
    for database in ("mlflow.db", "optuna.db"):
        with contextlib.closing(sqlite3.connect(database)) as old:
            dump = "\n".join(old.iterdump()).replace(str(Path.cwd()), "/project")
        Path(database).unlink()
        with contextlib.closing(sqlite3.connect(database)) as new:
            new.executescript(dump)
    for path in [*Path().rglob("*.lock"), *Path("mlruns").rglob("*.png")]:
        path.unlink()
    for path in Path().rglob("*.png"):  # most of the size, and nothing reads them
        path.write_bytes(b"")


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as project,
        tempfile.TemporaryDirectory() as cache,
        contextlib.chdir(project),
        mock.patch.dict(os.environ, BEARINGLAB_CACHE=cache),
        mock.patch.object(socket, "gethostname", lambda: "host"),
    ):
        expected = {"signal": SIGNAL, "models": models(), "runs": runs(), "study": study()}
        labels()
        Path("expected.json").write_text(json.dumps(expected | promised_names(), indent=1))
        forget_this_machine()
        with tarfile.open(ARCHIVE, "w:xz") as archive:
            archive.add(".", filter=anonymous)
