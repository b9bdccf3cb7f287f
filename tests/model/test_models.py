import json
import os
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import requests
import skops.io
from background import forked
from helpers import (
    SMALL,
    answers,
    bearinglab,
    error_of,
    free_port,
    summary,
    table_classifiers,
    wait_until,
)
from sklearn.preprocessing import FunctionTransformer

from bearinglab.datasets.simulated import Simulated
from bearinglab.diagnosis import diagnose_signal
from bearinglab.domain.errors import BearingLabError
from bearinglab.model.folder import load_model


def raw_windows_and_probabilities():
    predictions = pd.read_csv("out/predictions.csv")
    dataset = Simulated(bearings_per_class=3, seconds=2, speeds_rpm=[1800])
    samples = {recording.name: recording.samples for recording in dataset.recordings()}
    windows = [samples[row.recording][row.start :][:4096] for row in predictions.itertuples()]
    return np.array(windows), predictions.filter(like="p_").to_numpy()


@pytest.mark.parametrize("classifier", table_classifiers())
def test_a_saved_model_repeats_the_runs_probabilities(classifier, store):
    few = ["repeats=1", "protocol.queries=1", "protocol.initial_per_class=3"]
    bearinglab(
        "run", *SMALL, *few, f"classifier={classifier}", "features=fractal", "output_dir=out"
    )
    windows, expected = raw_windows_and_probabilities()
    np.testing.assert_allclose(
        load_model(Path("out/model")).predict_proba(windows), expected, atol=1e-9
    )


@pytest.mark.slow
def test_a_registered_model_answers_through_mlflow_serve(store):
    bearinglab("run", *SMALL, "output_dir=out")
    uri = bearinglab("register", summary("out")["run_id"], "pumps").strip()
    assert uri == "models:/pumps/1"
    assert not list(Path().rglob("*.pkl"))

    windows = raw_windows_and_probabilities()[0][::4]
    windows[-1] = np.sin(np.arange(4096))  # which no model may give a class
    port = free_port()
    with forked(
        "models", "serve", "-m", uri, "--env-manager=local", "-p", port, program="mlflow"
    ) as server:
        wait_until(lambda: answers(f"http://127.0.0.1:{port}/ping"), server)
        body = {
            "inputs": windows.tolist(),
            "params": {
                "shaft_rpm": 1800.0,
                "orders": "bpfi=5.4152,bpfo=3.5848,bsf=2.35675,ftf=0.39828",
            },
        }
        reply = requests.post(f"http://127.0.0.1:{port}/invocations", json=body, timeout=120)
        example = json.loads(next(Path().rglob("serving_input_example.json")).read_text())
        tried = requests.post(f"http://127.0.0.1:{port}/invocations", json=example, timeout=120)
    assert reply.ok and tried.ok, reply.text + tried.text
    *answers_given, withheld = reply.json()["predictions"]
    assert "NaN" not in reply.text and set(withheld.values()) == {None}
    signal = {"rate_hz": 12000, "rpm": 1800, "bearing_type": body["params"]["orders"]}
    for window, answer in zip(windows[:-1], answers_given, strict=True):
        found = diagnose_signal(window, model="out", **signal)
        is_withheld = found.verdict == "uncertain" and "threshold" not in found.reason
        expected = dict.fromkeys(found.scores) if is_withheld else found.scores
        assert answer == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", ["a/b", "a:b", " ", ".."])
def test_a_bad_model_name_is_blamed_and_not_the_store(name):
    assert f"Cannot name a model {name!r}" in error_of("register", "0" * 32, name)


def described(version=1):
    description = {"format_version": version, "classes": [], "window_samples": 1, "rate_hz": 1}
    description["seen"] = {"low": [], "high": [], "levels_db": [], "codes": []}
    Path("model.json").write_text(json.dumps(description))
    return Path()


def test_a_model_that_names_a_function_is_not_loaded():
    skops.io.dump({"extractor": FunctionTransformer(os.getcwd)}, "pipeline.skops")
    with pytest.raises(BearingLabError, match="getcwd"):
        load_model(described())


def test_damaged_and_future_models_get_clear_errors():
    zipfile.ZipFile("pipeline.skops", "w").close()
    with pytest.raises(BearingLabError, match="not a readable"):
        load_model(described())
    with pytest.raises(BearingLabError, match="Upgrade"):
        load_model(described(version=99))
