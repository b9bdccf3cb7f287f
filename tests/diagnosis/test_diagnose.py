"""`bearinglab diagnose`, with and without a model."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import bearinglab, error_of, shell, summary
from scipy.io import savemat
from signals import machine_signal, other_rigs

from bearinglab.diagnosis import diagnose, diagnose_signal

SIGNAL = ("--rate", 12000, "--rpm", 1800, "--bearing", 6205)
TRAINING = ("protocol=holdout", "repeats=1", "dataset.speeds_rpm=[1800]", "dataset.seconds=2")
SECONDS = np.arange(48000) / 12000
ODD_SIGNALS = {
    "noise": np.random.default_rng(0).standard_normal(48000),
    "tone": np.sin(2 * np.pi * 440 * SECONDS),
    "chirp": np.sin(2 * np.pi * 500 * SECONDS**2),
    "clicks": np.random.default_rng(0).standard_t(1.5, 48000),
}


@pytest.fixture
def plant():
    Path("plant").mkdir()
    for label in ("healthy", "inner", "outer"):
        np.save(f"plant/{label}.npy", machine_signal(label))


@pytest.fixture(scope="module")
def trained(tmp_path_factory, empty_database):
    folder = tmp_path_factory.mktemp("trained")
    shutil.copy(empty_database, folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for features in ("envelope", "spectrum"):
            bearinglab("run", *TRAINING, f"features={features}", f"output_dir={features}")
    return folder


def verdicts(*arguments):
    return [each["verdict"] for each in json.loads(bearinglab("diagnose", *arguments, "--json"))]


def test_a_bad_file_does_not_stop_the_batch(plant):
    Path("plant/empty.csv").touch()
    done = shell("bearinglab", "diagnose", "plant", *SIGNAL, "--json", "--csv=out.csv", check=False)
    found = {Path(each["file"]).stem: each for each in json.loads(done.stdout)}
    expected = {"empty": None, "healthy": "none", "inner": "inner", "outer": "outer"}
    assert {name: each["verdict"] for name, each in found.items()} == expected
    assert found["inner"]["ranking"][0] == "inner"
    assert done.returncode == 1 and "empty.csv" in done.stderr and "Traceback" not in done.stderr
    assert pd.read_csv("out.csv")["verdict"].dropna().tolist() == ["none", "inner", "outer"]


@pytest.mark.parametrize("flag", ["--csv", "--report"])
def test_results_never_overwrite_a_recording(flag):
    for name in "ab":
        np.savetxt(f"{name}.csv", machine_signal("inner", seconds=1))
    assert "a.csv" in error_of("diagnose", *SIGNAL, flag, "a.csv", "b.csv")
    assert Path("a.csv").read_bytes() == Path("b.csv").read_bytes()


def test_a_model_is_found_by_folder_run_id_and_name(plant, trained, monkeypatch):
    files = Path("plant").absolute()
    monkeypatch.chdir(trained)
    run_id = summary("envelope")["run_id"]
    bearinglab("register", run_id, "pumps")
    for model in ("envelope", "envelope/model", run_id, "pumps", "models:/pumps/1"):
        assert verdicts(files, *SIGNAL, "--model", model) == ["healthy", "inner", "outer"]
    assert "(pumps)" in error_of("diagnose", files, "--model", "pump")
    assert "/1" in error_of("diagnose", files, "--model", "pumps/2")


def test_a_model_takes_another_rate_and_minds_the_threshold(trained):
    samples = machine_signal("inner", rate_hz=25600)
    given = {"rate_hz": 25600, "rpm": 1800, "bearing_type": "6205", "model": trained / "envelope"}
    found = diagnose_signal(samples, **given)
    assert (found.verdict, found.agreement) == ("inner", 1)
    assert (
        diagnose_signal(samples, **given, threshold=found.probability + 1e-4).verdict == "uncertain"
    )


@pytest.mark.parametrize("features", ["envelope", "spectrum"])
@pytest.mark.parametrize("name", ODD_SIGNALS)
def test_a_signal_unlike_the_training_gets_no_class(trained, features, name):
    given = {"rate_hz": 12000, "rpm": 1800, "bearing_type": "6205", "threshold": 0}
    found = diagnose_signal(ODD_SIGNALS[name], model=trained / features, **given)
    assert found.verdict == "uncertain" and "unlike" in found.reason


@pytest.mark.slow
def test_a_model_from_cwru_beats_the_record_and_is_right_on_other_rigs(cwru, store):
    bearinglab("run", "experiment=unseen_bearings", "output_dir=cwru")
    result = summary("cwru")
    assert result["metrics"]["macro_auroc"] >= 0.93 > result["metrics"]["published/macro_auroc"]
    assert not any(result["leakage"].values())

    manifest, labels = other_rigs()
    for label, found in zip(labels, diagnose(manifest, model="cwru"), strict=True):
        assert found.verdict in ([label, "uncertain"] if label == "healthy" else [label])


def test_a_folders_manifest_hides_no_recording(plant):
    bearinglab("manifest", "plant", *SIGNAL)
    np.save("plant/late.npy", machine_signal("outer", seed=5))
    assert verdicts("plant", *SIGNAL, "--csv=plant/out.csv") == ["none", "inner", "outer", "outer"]
    assert len(verdicts("plant", *SIGNAL)) == 4
    assert "left out: late.npy. " in bearinglab("manifest", "plant")


def test_a_wrong_speed_is_pointed_out():
    savemat("pump.mat", {"acc": machine_signal("outer"), "rpm": 1800})
    (wrong,) = diagnose("pump.mat", rate_hz=12000, rpm=1540, bearing_type="6205")
    (right,) = diagnose("pump.mat", rate_hz=12000, bearing_type="6205")
    assert "check the speed" in wrong.reason and "states 1800 rpm" in wrong.flags[0]
    assert "check the speed" not in right.reason and not right.flags


def test_a_fault_that_the_model_never_met_is_not_healthy(store):
    for number, label in enumerate(["healthy", "inner"] * 4):
        Path(f"rig/{label}").mkdir(parents=True, exist_ok=True)
        np.save(f"rig/{label}/{number}.npy", machine_signal(label, seed=number))
    given = ("dataset.rate_hz=12000", "dataset.rpm=1800", "dataset.bearing_type=6205")
    bearinglab("run", *TRAINING[:2], "dataset=files", "dataset.path=rig", *given, "output_dir=m")
    np.save("new.npy", machine_signal("outer"))
    assert verdicts("new.npy", *SIGNAL, "--model=m") == ["uncertain"]
