"""What users stored or wrote for release 0.1.0 still works. See released/make_archive.py."""

import contextlib
import json
import re
import shutil
import sqlite3
import sys
import tarfile
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import optuna
import pandas as pd
import pytest
from helpers import bearinglab, options, summary

from bearinglab import run
from bearinglab.diagnosis import diagnose, diagnose_signal
from bearinglab.labelling.ledger import Ledger
from bearinglab.labelling.log import Event, LabelLog

ARCHIVE = Path(__file__).parent / "released" / "0.1.0.tar.xz"
with tarfile.open(ARCHIVE) as opened:
    EXPECTED = json.load(opened.extractfile("./expected.json"))
LABELS = {
    "float.wav": "healthy",
    "int16.wav": "healthy",  # corrected from outer
    "plain.csv": "inner",  # a later answer was undone
    "timed.csv": "inner",
    "double.npy": "outer",
    "matlab.mat": "cage",  # an added class
}
WORK = Path("pumps/.bearinglab")
# What release 0.1.0 records for the first four of those files.
DIGEST_OF_FILES = "fee101665da435bc223b924dd6e1e2dc38ecfc279cc6cef0f279049659947251"


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def project(unpacked, in_empty_folder):
    """The working folder is a copy of the user's project."""
    shutil.copytree(unpacked, ".", dirs_exist_ok=True)


def scores_of(model):
    return diagnose_signal(np.load("signal.npy"), model=model, **EXPECTED["signal"]).scores


def events():
    with contextlib.closing(sqlite3.connect(WORK / "labels.sqlite")) as log:
        columns = "id, time, kind, text, digest, name, undoes, saw_guess"
        return log.execute(f"SELECT {columns} FROM events").fetchall()


def exported(name):
    return pd.read_csv(WORK / name, keep_default_na=False)


@pytest.mark.parametrize("name", EXPECTED["models"])
def test_a_model_keeps_its_probabilities(unpacked, monkeypatch, name):
    monkeypatch.chdir(unpacked)
    assert scores_of(f"models/{name}") == pytest.approx(EXPECTED["models"][name], abs=1e-4)


def test_a_runs_model_opens_by_folder_id_and_name_and_in_mlflow(project):
    import mlflow.pyfunc

    expected, run_id = EXPECTED["runs"]["registered_scores"], summary("curve")["run_id"]
    for reference in ("curve", run_id, "pumps/1"):
        assert scores_of(reference) == pytest.approx(expected, abs=1e-4)
    served = mlflow.pyfunc.load_model(f"mlruns/{run_id}/artifacts/model")
    window = np.load("signal.npy")[:4096]
    answer = served.predict(window[None], params={"shaft_rpm": 1800.0, "orders": "6205"})
    direct = diagnose_signal(window, model="curve", **EXPECTED["signal"]).scores
    assert answer.iloc[0].to_dict() == pytest.approx(direct, abs=1e-4)


@pytest.mark.parametrize("folders", [("curve", "curve_margin"), ("holdout", "holdout_bayes")])
def test_runs_are_compared(project, folders):
    by_folder, by_id = folders[0], summary(folders[1])["run_id"]
    printed = bearinglab("compare", by_folder, by_id)
    for folder in folders:
        assert f"{summary(folder)['metrics']['accuracy']:.3f}" in printed


@pytest.mark.parametrize("folder", ["curve", "holdout"])
def test_an_output_folder_is_reused(project, folder):
    Path(folder, "notes.txt").write_text("mine")
    before = summary(folder)
    bearinglab("run", *EXPECTED["runs"]["overrides"][folder], "repeats=1", f"output_dir={folder}")
    assert summary(folder)["run_id"] != before["run_id"]
    assert Path(folder, "notes.txt").read_text() == "mine"
    assert scores_of(folder).keys() == EXPECTED["runs"]["registered_scores"].keys()


def test_labels_stay_with_their_recordings(project):
    logged = events()
    old_predictions = exported("predictions.csv").set_index("recording")
    bearinglab("label", "pumps", "--export")  # the rate and the method come from options.json
    labels = exported("labels.csv").set_index("file").rename(lambda file: Path(file).name)
    assert labels.label.to_dict() == LABELS
    assert labels.note["matlab.mat"] == "Käfig, rattles"
    predictions = exported("predictions.csv").set_index("recording")
    assert predictions.status[["skipped.npy", "undone.npy"]].tolist() == ["skipped", "open"]
    assert predictions.predicted.to_dict() == old_predictions.predicted.to_dict()
    assert events()[: len(logged)] == logged


def test_the_label_log_is_migrated_and_its_classes_can_then_be_renamed(project):
    logged = events()
    with contextlib.closing(LabelLog(WORK)) as log:
        Ledger(log).record(Event("rename", "Käfig", subject="cage"))
    bearinglab("label", "pumps", "--export")
    assert exported("labels.csv").set_index("file").label["../matlab.mat"] == "Käfig"
    assert events()[:-1] == logged
    with contextlib.closing(sqlite3.connect(WORK / "labels.sqlite")) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (2,)
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            database.execute("DELETE FROM events")


def test_labels_follow_the_samples_without_the_exports(project):
    for name in ("labels.csv", "predictions.csv"):
        (WORK / name).unlink()
    for name in LABELS:
        Path("pumps", name).rename(f"pumps/new-{name}")
    bearinglab("label", "pumps", "--export")
    renamed = {f"new-{name}": label for name, label in LABELS.items()}
    assert (
        exported("labels.csv")
        .set_index("file")
        .label.rename(lambda file: Path(file).name)
        .to_dict()
        == renamed
    )


def test_the_exported_manifest_and_model_agree_with_the_exported_predictions(project):
    stored = exported("predictions.csv").set_index("recording")
    shutil.copy(WORK / "labels.csv", WORK / "manifest.csv")
    results = diagnose(WORK / "manifest.csv", model=WORK / "model", **EXPECTED["signal"])
    scores = {Path(result.file).name: result.scores for result in results}
    for name, label in LABELS.items():
        assert scores[name][label] == pytest.approx(stored[f"p_{label}"][name], abs=1e-3)


def test_recordings_keep_the_digest_that_names_their_studies(project):
    rows = [f"{name},{LABELS[name]}" for name in list(LABELS)[:4]]
    Path("pumps/list.csv").write_text("\n".join(["file,label", *rows]))
    files = ["dataset=files", "dataset.path=pumps/list.csv", "window.samples=1024"]
    facts = ["dataset.rate_hz=12000", "dataset.rpm=1800", "dataset.bearing_type=6205"]
    method = ["features=statistics", "classifier=gaussian_nb", "protocol=holdout", "repeats=1"]
    assert run(*files, *facts, *method).summary["dataset_digest"] == DIGEST_OF_FILES


def test_a_study_resumes(project, monkeypatch):
    # The last bits of simulated samples depend on the processor, so their digest is held fixed.
    digest = summary("tuning")["dataset_digest"]
    monkeypatch.setattr("bearinglab.ingest.survey.digest_of", lambda *_: digest)

    def trials():
        # Without a name this fails if the command began a second study.
        study = optuna.load_study(study_name=None, storage="sqlite:///optuna.db")
        return [(trial.params, trial.values) for trial in study.trials]

    before = trials()
    bearinglab("tune", *EXPECTED["study"], "search.trials=3")
    assert len(before) == 2 and trials()[:2] == before
    assert len(pd.read_csv("tuning/trials.csv")) == 3


def test_a_tuned_config_runs(project):
    chosen = summary("tuning")["metrics"]["chosen/classifier.n_estimators"]
    bearinglab(
        "run", "experiment=tuned", "--config-dir", "tuning/conf", "repeats=1", "output_dir=again"
    )
    assert f"n_estimators: {chosen:.0f}\n" in Path("again/config.yaml").read_text()


def test_the_names_in_the_docs_and_configs_resolve():
    assert [name for name in EXPECTED["imports"] if not callable(resolve_name(name))] == []
    for choice in EXPECTED["options"]:
        group, option = choice.split("=")
        assert option in options(group)


@pytest.mark.parametrize("command", EXPECTED["flags"])
def test_a_command_keeps_its_flags(command, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["bearinglab", command, "--help"])
    with pytest.raises(SystemExit) as stop:
        resolve_name("bearinglab.cli.main:main")()
    assert not stop.value.code
    offered = re.findall(r"--[a-z-]+", capsys.readouterr().out)
    assert set(EXPECTED["flags"][command]) <= set(offered)
