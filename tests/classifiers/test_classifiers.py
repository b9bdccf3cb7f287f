import numpy as np
import pytest
from helpers import blobs, built, table_classifiers
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import check_estimator

from bearinglab.classifiers.calibrated import Calibrated
from bearinglab.classifiers.count_nb import CountNaiveBayes
from bearinglab.classifiers.fitting import fit, seeded
from bearinglab.classifiers.gaussian_nb import GaussianNaiveBayes
from bearinglab.classifiers.informed import Informed
from bearinglab.classifiers.logistic import Logistic
from bearinglab.classifiers.sklearn_forest import SklearnVotingForest
from bearinglab.classifiers.svm import Svm
from bearinglab.evaluation.metrics import calibration_error


@pytest.fixture(params=table_classifiers())
def classifier(request):
    return seeded(built("classifier", request.param), 0)


def test_learns_separable_classes(classifier):
    X, y = blobs(spread=0.5)
    fresh, truth = blobs(spread=0.5, seed=1)
    probabilities = classifier.fit(X, y).predict_proba(fresh)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert (probabilities.argmax(axis=1) == truth).mean() > 0.9


def test_works_from_one_label_a_class(classifier):
    X, y = blobs(n_per_class=1, n_classes=2)
    assert classifier.fit(X, y).predict(X).tolist() == [0, 1]


@pytest.mark.parametrize(
    "estimator",
    [CountNaiveBayes(), GaussianNaiveBayes(), Svm(), Logistic(), Informed(Logistic())],
    ids=repr,
)
def test_scikit_learns_own_checks(estimator):
    results = check_estimator(estimator, on_skip=None, on_fail=None)
    assert [each["check_name"] for each in results if each["status"] == "failed"] == []


def test_forest_probability_is_the_share_of_votes_even_with_mixed_leaves():
    X, y = blobs(spread=3)
    forest = SklearnVotingForest(7, max_depth=1, random_state=0).fit(X, y)
    votes = np.array([tree.predict(X) for tree in forest.estimators_])
    np.testing.assert_allclose(forest.predict_proba(X)[:, 1], (votes == 1).mean(axis=0))


def test_gaussian_nb_matches_scikit_learns():
    X, y = blobs(spread=2)
    X, y = X[10:] * [1, 1e-6, 1e3, 0], y[10:]
    np.testing.assert_allclose(
        GaussianNaiveBayes().fit(X, y).predict_proba(X), GaussianNB().fit(X, y).predict_proba(X)
    )


def test_count_nb_matches_categorical_nb_on_the_same_bins():
    X, y = blobs(spread=2)
    X, y = X[10:], y[10:]
    bins = (np.quantile(X, [0.25, 0.5, 0.75], axis=0)[:, None] < X).sum(axis=0)
    np.testing.assert_allclose(
        CountNaiveBayes(n_bins=4, alpha=0.5).fit(X, y).predict_proba(X),
        CategoricalNB(alpha=0.5).fit(bins, y).predict_proba(bins),
    )


def test_count_nb_does_not_underflow_on_raw_windows():
    X = np.random.default_rng(0).standard_normal((80, 4096)) * np.tile([1, 3], 40)[:, None]
    y = np.tile([0, 1], 40)
    assert CountNaiveBayes().fit(X[:60], y[:60]).score(X[60:], y[60:]) == 1


@pytest.mark.parametrize("n_classes", [2, 3])
def test_logistic_matches_scikit_learns_in_any_unit(n_classes):
    X, y = blobs(n_classes=n_classes, spread=2)
    X, y = X[20:], y[20:]
    reference = LogisticRegression(alpha=0.1 * len(X), class_weight="balanced", tol=1e-10)
    reference.fit(scale(X), y)
    other_units = np.column_stack([X * [1, 1e-6, 1e3, 1] + 5, np.full(len(X), 0.1)])
    np.testing.assert_allclose(
        Logistic(0.1).fit(other_units, y).predict_proba(other_units),
        reference.predict_proba(scale(X)),
        atol=5e-4,
    )


def test_logistic_is_no_surer_for_copies_of_its_windows():
    X, y = blobs(n_per_class=3)
    copied = Logistic().fit(np.tile(X, (20, 1)), np.tile(y, 20))
    np.testing.assert_allclose(copied.predict_proba(X), Logistic().fit(X, y).predict_proba(X))


def bearings_with_quirks(seed):
    """Twenty near-equal windows from each of 24 bearings, whose classes overlap widely."""
    centres, labels = blobs(n_per_class=8, n_features=12, spread=3, seed=seed)
    bearings = np.repeat(np.arange(24), 20)
    jitter = 0.1 * np.random.default_rng(seed).standard_normal((480, 12))
    return centres[bearings] + jitter, labels[bearings], bearings


def test_calibration_on_held_out_bearings_removes_overconfidence_and_keeps_the_verdicts():
    X, y, bearings = bearings_with_quirks(0)
    fresh, truth, _ = map(np.concatenate, zip(*map(bearings_with_quirks, range(1, 9)), strict=True))
    plain = GaussianNaiveBayes().fit(X, y).predict_proba(fresh)
    by_window = Calibrated(GaussianNaiveBayes()).fit(X, y).predict_proba(fresh)
    by_bearing = fit(Calibrated(GaussianNaiveBayes()), X, y, bearings).predict_proba(fresh)
    error = calibration_error(truth, by_bearing)
    assert error < 0.5 * min(calibration_error(truth, plain), calibration_error(truth, by_window))
    assert np.array_equal(by_bearing.argmax(axis=1), plain.argmax(axis=1))


def test_calibration_changes_nothing_when_no_bearing_can_be_held_out():
    X, y = blobs()
    np.testing.assert_allclose(
        Calibrated(Logistic()).fit(X, y, groups=y).predict_proba(X),
        Logistic().fit(X, y).predict_proba(X),
        atol=1e-3,
    )
