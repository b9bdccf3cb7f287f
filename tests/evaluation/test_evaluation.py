import numpy as np
import pytest
from helpers import built, composed, noise, surveyed
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, balanced_accuracy_score, f1_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

from bearinglab.config.build import build_part
from bearinglab.domain.recording import Recording
from bearinglab.evaluation.leakage import Leakage
from bearinglab.evaluation.metrics import aurocs, calibration_error, curve_scores, full_scores
from bearinglab.evaluation.splits import ByBearing, Fold, RandomWindows
from bearinglab.features.table import feature_table


def fleet(bearings, takes=2, **window):
    recordings = [
        noise(f"{label}{bearing}-{take}", label, bearing=f"{label}{bearing}")
        for label, count in bearings.items()
        for bearing in range(count)
        for take in range(takes)
    ]
    return surveyed(recordings, samples=100, **window).windows


def leakage(windows, split):
    return Leakage.measure(windows, split.folds(windows, seed=0, repeats=4))


@given(st.integers(0, 1000), st.integers(1, 40))
def test_scores_match_scikit_learn(seed, n):
    rng = np.random.default_rng(seed)
    truth, probabilities = rng.integers(4, size=n), rng.dirichlet(np.ones(4), n)
    scores, predicted = curve_scores(truth, probabilities), probabilities.argmax(axis=1)
    assert scores["accuracy"] == pytest.approx(accuracy_score(truth, predicted))
    assert scores["macro_f1"] == pytest.approx(f1_score(truth, predicted, average="macro"))


def test_ninety_votes_of_a_hundred_are_not_confident():
    rounded_up = np.nextafter(0.9, 1)
    probabilities = np.array([[0.9, 0.1], [rounded_up, 0.1], [0.91, 0.09], [0.01, 0.99]])
    assert curve_scores(np.zeros(4, int), probabilities)["confident_accuracy"] == 0.25


def test_calibration_error_weighs_each_bins_gap_by_its_size():
    # Four windows at 0.95 with two right, and two at 0.55 with both right.
    probabilities = np.array([[0.95, 0.05]] * 4 + [[0.45, 0.55]] * 2)
    truth = np.array([0, 0, 1, 1, 1, 1])
    assert calibration_error(truth, probabilities) == pytest.approx((4 * 0.45 + 2 * 0.45) / 6)
    assert calibration_error(np.array([0, 0, 0, 1]), np.tile([0.75, 0.25], (4, 1))) == 0
    assert calibration_error(np.array([0, 0]), np.eye(2)) == 0.5


def test_a_false_alarm_is_a_healthy_window_called_faulty():
    classes = ["ball", "Normal", "outer"]
    truth, predicted = np.array([1, 1, 1, 1, 0, 0, 2]), np.array([1, 1, 1, 2, 1, 2, 2])
    scores = full_scores(truth, np.eye(3)[predicted], classes)
    assert scores["false_alarm_rate"] == 0.25
    assert scores["balanced_accuracy"] == pytest.approx(balanced_accuracy_score(truth, predicted))
    assert "false_alarm_rate" not in full_scores(truth[4:], np.eye(3)[predicted[4:]], classes)


@given(st.integers(0, 1000))
def test_auroc_matches_scikit_learn_with_ties(seed):
    rng = np.random.default_rng(seed)
    truth, scores = rng.permutation(np.arange(20) % 3), rng.integers(4, size=(20, 3)) / 4
    expected = {c: roc_auc_score(truth == c, scores[:, c]) for c in range(3)}
    assert aurocs(truth, scores) == pytest.approx(expected)


@given(st.integers(2, 6), st.integers(2, 6), st.floats(0.05, 0.95), st.integers(0, 99))
def test_no_bearing_is_on_both_sides_and_every_class_is(a, b, share, seed):
    windows = fleet({"a": a, "b": b})
    (fold,) = ByBearing(share).folds(windows, seed=seed, repeats=1)
    assert not set(windows.bearing[fold.train]) & set(windows.bearing[fold.test])
    assert set(windows.label[fold.train]) == set(windows.label[fold.test]) == {0, 1}


def test_a_bearing_that_wore_out_stays_on_one_side():
    recordings = [noise(f"{b}{label}", label, bearing=b) for b in "wxyz" for label in "ab"]
    assert leakage(surveyed(recordings, samples=100).windows, ByBearing()).level == "none"


@pytest.mark.parametrize(
    ("takes", "level", "by"), [(2, "bearing", "recording"), (1, "recording", "time")]
)
def test_a_class_with_one_bearing_gets_the_strictest_split_and_a_note(takes, level, by):
    found = leakage(fleet({"a": 3, "b": 1}, takes, overlap=0.75), ByBearing())
    assert found.level == level
    assert f"Class b has too few bearings to hold one out: split by {by}" in str(found)


def test_the_random_split_is_reported_for_what_it_shares():
    assert leakage(fleet({"a": 2, "b": 2}), RandomWindows()).level == "recording"
    assert leakage(fleet({"a": 2, "b": 2}, overlap=0.5), RandomWindows()).level == "samples"


def test_windows_that_only_touch_share_no_samples():
    windows = fleet({"a": 1}, overlap=0.5)
    fold = Fold(train=np.array([2]), test=np.array([0, 1, 3, 4]))
    assert Leakage.measure(windows, [fold]).shares["samples"] == 0.5


def test_arbitrary_labels_score_chance_under_the_default_split_only():
    rng = np.random.default_rng(0)
    recordings = [
        Recording(
            name=f"{i}",
            bearing=f"{i}",
            label=str(label),
            rate_hz=1000,
            samples=rng.uniform(1, 5) * np.sin(rng.uniform(0.1, 3) * np.arange(4096))
            + 0.05 * rng.standard_normal(4096),
        )
        for i, label in enumerate(rng.permutation([0, 1] * 30))
    ]
    survey = surveyed(recordings, samples=512)
    X = feature_table(survey, built("features", "wavelet_packet", "features.level=5"))
    y = survey.windows.label

    def accuracy(split):
        folds = split.folds(survey.windows, seed=0, repeats=20)
        models = [KNeighborsClassifier(1).fit(X[fold.train], y[fold.train]) for fold in folds]
        return np.mean([m.score(X[f.test], y[f.test]) for m, f in zip(models, folds, strict=True)])

    assert accuracy(build_part(composed(), "split")) == pytest.approx(0.5, abs=0.12)
    assert accuracy(RandomWindows()) > 0.8
