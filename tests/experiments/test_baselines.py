"""MiniRocket and the CNN. Only the refusals are tested without their extras."""

import re
import tomllib
import zipfile
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import numpy as np
import pytest
from helpers import ROOT, SMALL, built

import bearinglab
from bearinglab.classifiers import on_samples
from bearinglab.classifiers.fitting import seeded
from bearinglab.domain.errors import BearingLabError, install_command
from bearinglab.model.folder import load_model, save_model

BASELINES = ("cnn", "minirocket")
QUICK = {"cnn": "classifier.epochs=15", "minirocket": "classifier.n_kernels=168"}
FEW = [each for each in SMALL if not each.startswith("protocol.")]


@pytest.fixture(params=BASELINES)
def name(request):
    """Each baseline whose extra is installed."""
    if not all(map(find_spec, built("classifier", request.param).libraries)):
        pytest.skip(f"needs the `{request.param}` extra, which `make test` does not install")
    return request.param


def tones(seed):
    """Three classes of 10 windows, told apart by their pitch."""
    rng, labels = np.random.default_rng(seed), np.repeat([0, 1, 2], 10)
    angles = np.outer(0.2 * 3.0**labels, np.arange(512)) + rng.uniform(0, 7, (30, 1))
    return np.sin(angles) + 0.3 * rng.standard_normal(angles.shape), labels


@pytest.mark.slow
def test_it_learns_and_only_its_seed_decides_the_result_even_in_threads(name):
    classifier = built("classifier", name, QUICK[name])

    def probabilities(seed):
        return seeded(classifier, seed).fit(*tones(0)).predict_proba(tones(1)[0])

    with ThreadPoolExecutor(3) as threads:
        first, again, other = threads.map(probabilities, [0, 0, 1])
    assert (first.argmax(axis=1) == tones(1)[1]).mean() > 0.9
    assert np.array_equal(first, again) and not np.array_equal(first, other)


@pytest.mark.slow
def test_a_test_window_owes_nothing_to_the_other_test_windows(name):
    fitted = seeded(built("classifier", name, QUICK[name]), 0).fit(*tones(0))
    fresh = tones(1)[0]
    alone, among_others = fitted.predict_proba(fresh[:1]), fitted.predict_proba(fresh)[:1]
    np.testing.assert_allclose(alone, among_others, atol=1e-5)


@pytest.mark.slow
def test_a_model_is_saved_without_a_pickle_and_answers_the_same(name, tmp_path, monkeypatch):
    model = bearinglab.run(f"experiment={name}", QUICK[name], *FEW).model
    save_model(model, tmp_path)
    stored = zipfile.ZipFile(tmp_path / "pipeline.skops").namelist()
    assert all(each.endswith((".npy", ".json")) for each in stored)
    if name == "minirocket":  # aeon's compiled code does not check its indices
        with pytest.raises(BearingLabError, match="BEARINGLAB_TRUST=aeon") as refusal:
            load_model(tmp_path)
        monkeypatch.setenv("BEARINGLAB_TRUST", str(refusal.value).rpartition("=")[2])
    windows, loaded = np.random.default_rng(0).standard_normal((3, 4096)), load_model(tmp_path)
    np.testing.assert_allclose(loaded.predict_proba(windows), model.predict_proba(windows))
    monkeypatch.setattr(on_samples, "find_spec", lambda module: None)
    with pytest.raises(BearingLabError, match=f"Install the `{name}` extra"):
        loaded.predict_proba(windows)


@pytest.mark.parametrize(
    ("choice", "extra"),
    [
        ("experiment=cnn", "cnn"),
        ("experiment=minirocket", "minirocket"),
        ("protocol=baselines", "minirocket"),
    ],
)
def test_without_the_extra_the_error_gives_the_command(choice, extra, monkeypatch):
    monkeypatch.setattr(on_samples, "find_spec", lambda module: None)
    with pytest.raises(BearingLabError, match=re.escape(install_command(extra))):
        bearinglab.run(choice, *FEW)


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        (
            ["classifier=minirocket", "protocol=holdout"],
            "reads samples, not Findings. Use experiment=minirocket",
        ),
        (["experiment=cnn", "window.samples=256"], "at least 512 samples"),
    ],
)
def test_unsuited_input_is_refused_before_any_work(overrides, expected, monkeypatch):
    monkeypatch.setattr(on_samples, "find_spec", lambda module: True)
    with pytest.raises(BearingLabError, match=expected):
        bearinglab.run(*FEW, *overrides)


def test_make_installs_and_locks_every_extra_but_the_baselines():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    makefile = (ROOT / "Makefile").read_text()
    listed = re.search(r"^EXTRAS := .*,(.*)\)$", makefile, re.M)[1].split()
    assert set(listed) == set(extras) - set(BASELINES) and "--all-extras" not in makefile
    assert not re.search(r"^(aeon|torch|skorch)==", (ROOT / "requirements.lock").read_text(), re.M)
