import numpy as np
import pytest
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.utils.estimator_checks import check_estimator
from support import blobs, built, options

from bearinglab.classifiers.count_nb import CountNaiveBayes
from bearinglab.classifiers.fitting import seeded
from bearinglab.classifiers.gaussian_nb import GaussianNaiveBayes
from bearinglab.classifiers.sklearn_forest import SklearnVotingForest
from bearinglab.classifiers.svm import Svm


@pytest.fixture(params=options("classifier"))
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


@pytest.mark.parametrize("estimator", [CountNaiveBayes(), GaussianNaiveBayes(), Svm()], ids=repr)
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
