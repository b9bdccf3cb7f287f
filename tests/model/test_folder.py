"""A stored model is whole or refused, keeps its healthy class, and holds nothing unsafe."""

import json
import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import numpy as np
import pytest
import skops.io
from helpers import blobs, built, options, surveyed
from hypothesis import given
from hypothesis import strategies as st
from signals import machine_signal
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.ensemble import (
    BaggingClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from bearinglab.diagnosis import diagnose_signal
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.health import healthy_classes, require_healthy
from bearinglab.domain.recording import Recording
from bearinglab.features.table import feature_table
from bearinglab.features.time_domain import TimeStatistics
from bearinglab.model.fault_model import FaultModel
from bearinglab.model.folder import DESCRIPTION, PIPELINE, load_model, save_model
from bearinglab.model.trust import load_checked

FOLDER = Path("model")
X, Y = blobs()
FAULTY = machine_signal("outer", seconds=2)


@cache
def model_that_misses_a_fault(name, healthy=None):
    """It was told that an outer fault is the class `name`."""
    signals = {name: FAULTY, "inner": 9 * machine_signal("inner", seconds=2)}
    survey = surveyed(
        [Recording(name=key, label=key, rate_hz=12000, samples=x) for key, x in signals.items()]
    )
    table = feature_table(survey, TimeStatistics())
    classifier = GaussianNB().fit(table, survey.windows.label)
    return FaultModel.trained_on(
        survey.windows, TimeStatistics(), classifier, table, healthy=healthy
    )


def diagnosed():
    return diagnose_signal(FAULTY, rate_hz=12000, rpm=1800, bearing_type="6205", model=FOLDER)


@pytest.mark.parametrize(
    ("classes", "named", "expected"),
    [
        (["No Fault", "no-fault", "NORMAL", "abnormal"], None, ["No Fault", "no-fault", "NORMAL"]),
        (["normal", "Gut"], "gut", ["Gut"]),
        (["0", "1"], 0, ["0"]),
        (["1", "-1"], -1, ["-1"]),
        (["new", "run_in", "worn"], ["new", "run in"], ["new", "run_in"]),
    ],
)
def test_which_classes_are_healthy(classes, named, expected):
    assert healthy_classes(classes, named) == expected


def test_a_misspelt_healthy_class_is_refused():
    with pytest.raises(BearingLabError, match=r"healthy is 'gutt'.*gut, inner"):
        require_healthy("healthy", "gutt", ["gut", "inner"])


@pytest.mark.parametrize(("name", "healthy"), [("no_fault", None), ("gut", "gut")])
def test_a_stored_model_guards_its_healthy_class(name, healthy):
    save_model(model_that_misses_a_fault(name, healthy), FOLDER)
    found = diagnosed()
    assert (found.verdict, found.ranking[0]) == ("uncertain", name)
    assert "outer fault lines" in found.reason


def test_a_model_without_a_healthy_class_says_so():
    save_model(model_that_misses_a_fault("gut"), FOLDER)
    unguarded = diagnosed()
    assert "No class of this model is known as healthy" in unguarded.reason
    assert (unguarded.status, unguarded.faults) == ("fault", ["outer"])
    save_model(model_that_misses_a_fault("outer"), FOLDER)
    assert "No class" not in diagnosed().reason


def save_in_format_1(model, folder):
    save_model(model, folder)
    description = json.loads((folder / DESCRIPTION).read_text()) | {"format_version": 1}
    del description["healthy"], description["measures_speed"], description["seen"]["speeds_rpm"]
    (folder / DESCRIPTION).write_text(json.dumps(description))
    parts = {"extractor": model.extractor, "classifier": model.classifier}
    skops.io.dump(parts, folder / PIPELINE)


def test_format_1_gains_its_healthy_class():
    save_in_format_1(model_that_misses_a_fault("no_fault"), FOLDER)
    assert load_model(FOLDER).healthy == ["no_fault"]
    assert diagnosed().verdict == "uncertain"


@pytest.mark.parametrize("save_old", [save_model, save_in_format_1])
@pytest.mark.parametrize("files_replaced", [0, 1])
def test_a_kill_while_saving_leaves_one_whole_model(save_old, files_replaced):
    old, new = model_that_misses_a_fault("outer"), model_that_misses_a_fault("gut")
    save_old(old, FOLDER)
    real_replace, calls = Path.replace, iter(range(2))

    def killed(path, target):
        if next(calls) == files_replaced:
            raise KeyboardInterrupt
        return real_replace(path, target)

    with mock.patch.object(Path, "replace", killed), pytest.raises(KeyboardInterrupt):
        save_model(new, FOLDER)
    loaded, expected = load_model(FOLDER), [old, new][files_replaced]
    assert loaded.classes == expected.classes
    assert np.array_equal(loaded.classifier.theta_, expected.classifier.theta_)


@pytest.mark.parametrize("save_other", [save_model, save_in_format_1])
@pytest.mark.parametrize("name", [DESCRIPTION, PIPELINE])
def test_files_of_two_models_are_refused(save_other, name):
    save_model(model_that_misses_a_fault("outer"), FOLDER)
    save_other(model_that_misses_a_fault("gut"), Path("other"))
    shutil.copy(Path("other", name), FOLDER)
    with pytest.raises(BearingLabError, match="belongs to another model"):
        load_model(FOLDER)


@given(st.floats(0, 1, exclude_max=True), st.integers(1, 255), st.booleans())
def test_any_damage_is_refused_or_harmless(place, bits, is_cut):
    model = model_that_misses_a_fault("outer")
    with TemporaryDirectory() as folder:
        save_model(model, Path(folder))
        data = bytearray(Path(folder, PIPELINE).read_bytes())
        position = int(place * len(data))
        data[position] ^= bits
        Path(folder, PIPELINE).write_bytes(data[:position] if is_cut else data)
        try:
            loaded = load_model(Path(folder))
        except BearingLabError as error:
            assert PIPELINE in str(error)
        else:
            assert np.array_equal(loaded.classifier.theta_, model.classifier.theta_)


def test_a_file_that_holds_no_model_is_refused():
    save_model(replace(model_that_misses_a_fault("outer"), extractor=3), FOLDER)
    with pytest.raises(BearingLabError, match="holds no extractor"):
        load_model(FOLDER)


def test_every_bundled_extractor_is_admitted():
    extractors = [built("features", name) for name in options("features")]
    assert repr(load_checked(skops.io.dumps(extractors))) == repr(extractors)


TREE, SVM = DecisionTreeClassifier(), SVC()
FOREST = RandomForestClassifier(2)
BOOSTING = GradientBoostingClassifier(n_estimators=2)
HISTOGRAMS = HistGradientBoostingClassifier(max_iter=2)


@pytest.mark.parametrize("model", [TREE, FOREST, BOOSTING, HISTOGRAMS, SVM, KNeighborsClassifier()])
def test_checked_models_answer_as_before(model):
    fitted = clone(model).fit(X, Y)
    answer = "predict_proba" if hasattr(fitted, "predict_proba") else "decision_function"
    loaded = load_checked(skops.io.dumps(fitted))
    assert np.array_equal(getattr(loaded, answer)(X), getattr(fitted, answer)(X))


@pytest.mark.parametrize(
    ("model", "damage"),
    [
        (TREE, lambda m: m.tree_.children_left.put(0, 10**6)),
        (TREE, lambda m: m.tree_.children_right.put(0, 0)),
        (TREE, lambda m: m.tree_.feature.put(0, -5)),
        (TREE, lambda m: setattr(m, "n_features_in_", 1)),
        (FOREST, lambda m: m.estimators_[1].tree_.feature.put(0, 4)),
        (BOOSTING, lambda m: m.estimators_[1, 2].tree_.children_left.put(0, 99)),
        (BOOSTING, lambda m: setattr(m, "estimators_", np.tile(m.estimators_, 2))),
        (HISTOGRAMS, lambda m: m._predictors[1][0].nodes["right"].put(0, 99)),
        (HISTOGRAMS, lambda m: m._predictors[0][0].nodes["is_categorical"].put(0, 1)),
        (SVM, lambda m: m._n_support.put(0, 10**6)),
        (SVM, lambda m: setattr(m, "_dual_coef_", m._dual_coef_[:1])),
        (SVM, lambda m: setattr(m, "kernel", "precomputed")),
    ],
)
def test_indices_that_lead_outside_are_refused(model, damage):
    fitted = clone(model).fit(X, Y)
    damage(fitted)
    with pytest.raises(ValueError, match="do not fit"):
        load_checked(skops.io.dumps(make_pipeline(fitted)))


def test_a_neighbours_search_tree_is_not_read():
    model = KNeighborsClassifier().fit(X, Y)
    expected = model.predict_proba(X)
    model._tree.get_arrays()[1][:] = 0
    assert np.array_equal(load_checked(skops.io.dumps(model)).predict_proba(X), expected)


def test_a_tree_outside_its_model_is_refused():
    bagging = BaggingClassifier(n_estimators=1).fit(X, Y)
    bagging.estimators_ = [bagging.estimators_[0].tree_]
    with pytest.raises(BearingLabError, match=r"_tree\.Tree"):
        load_checked(skops.io.dumps(bagging))


def test_an_unchecked_estimator_needs_the_users_trust(monkeypatch):
    data = skops.io.dumps(make_pipeline(KMeans(2), GaussianNB()).fit(X, Y))
    with pytest.raises(BearingLabError, match=r"BEARINGLAB_TRUST=sklearn\S+KMeans$") as refusal:
        load_checked(data)
    monkeypatch.setenv("BEARINGLAB_TRUST", str(refusal.value).split("=")[1])
    assert load_checked(data).predict_proba(X).shape == (len(X), 3)
