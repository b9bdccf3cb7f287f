import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import skops.io
from helpers import blobs
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from bearinglab.classifiers.fitting import check_classifier
from bearinglab.classifiers.forest import RandomForest
from bearinglab.classifiers.forest.growing import _draw_bootstrap, _grow_trees
from bearinglab.classifiers.forest.trees import LEAF
from bearinglab.classifiers.forest.voting import _vote
from bearinglab.classifiers.sklearn_forest import SklearnVotingForest
from bearinglab.domain.errors import BearingLabError

X, Y = blobs(spread=2)
FRESH, TRUTH = blobs(spread=2, seed=1)


def fitted(X=X, y=Y, n_estimators=10, **settings):
    return RandomForest(n_estimators, random_state=0, **settings).fit(X, y)


def bootstrap(n_rows, tree=0):
    weights = np.empty(n_rows, np.uint32)
    _draw_bootstrap(0, tree, np.empty(1, np.uint64), weights)
    return weights


def test_scikit_learns_own_checks():
    results = check_estimator(RandomForest(10, oob_score=True), on_skip=None, on_fail=None)
    assert [each["check_name"] for each in results if each["status"] == "failed"] == []


@pytest.mark.parametrize(
    "settings", [{}, {"max_depth": 2, "max_features": 1}, {"min_samples_leaf": 5}], ids=str
)
def test_agrees_with_scikit_learn_within_sampling_error(settings):
    def measures(kind, seed):
        forest = kind(30, oob_score=True, random_state=seed, **settings).fit(X, Y)
        shares = forest.predict_proba(FRESH)
        # Out of bag, scikit-learn averages leaf shares, which are votes only if leaves are pure.
        out_of_bag = [forest.oob_score_, forest.oob_decision_function_[np.arange(len(Y)), Y].mean()]
        return [
            (shares.argmax(axis=1) == TRUTH).mean(),
            *np.histogram(shares.max(axis=1), [0, 0.51, 0.71, 0.91, 1])[0],
            *shares[:, 0],
            *forest.feature_importances_,
            *([] if settings else out_of_bag),
        ]

    ours = np.array([measures(RandomForest, seed) for seed in range(100)])
    theirs = np.array([measures(SklearnVotingForest, seed) for seed in range(20)])
    error = np.vstack([ours, theirs]).std(axis=0) * np.sqrt(1 / len(ours) + 1 / len(theirs))
    assert (abs(ours.mean(axis=0) - theirs.mean(axis=0)) <= 4 * error).all()


def test_a_tree_is_scikit_learns_tree_on_the_same_bootstrap():
    # More rows than one word of the sorter's upper bitmap covers, and many tied values.
    X, y = blobs(n_per_class=3000, spread=2)
    X = np.round(X * 16)
    ours = fitted(X, y, 1, max_features=None, max_depth=4)
    theirs = DecisionTreeClassifier(max_depth=4).fit(X, y, sample_weight=bootstrap(len(y)))
    np.testing.assert_array_equal(ours.predict(X + 0.5), theirs.predict(X + 0.5))
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_)


def test_threads_and_forest_size_do_not_change_a_tree():
    pool = blobs(n_per_class=3000, spread=2)[0]
    one, many = fitted(n_estimators=7), fitted(n_estimators=7, n_jobs=3)
    np.testing.assert_array_equal(one.predict_proba(pool), many.predict_proba(pool))
    np.testing.assert_array_equal(one.feature_importances_, many.feature_importances_)
    larger = fitted(n_estimators=20, n_jobs=-1)
    np.testing.assert_array_equal(one.tree_votes(pool), larger.tree_votes(pool)[:, :7])


def test_probability_is_the_share_of_votes_even_with_mixed_leaves():
    forest = fitted(max_depth=1)
    shares = (forest.tree_votes(FRESH)[:, :, None] == np.arange(3)).mean(axis=1)
    np.testing.assert_array_equal(forest.predict_proba(FRESH), shares)


def test_out_of_bag_counts_only_trees_that_never_saw_the_row():
    forest = fitted(n_estimators=1, oob_score=True)
    unseen = bootstrap(len(Y)) == 0
    assert forest.oob_score_ == forest.score(X[unseen], Y[unseen])
    assert np.isnan(forest.oob_decision_function_[~unseen]).all()
    assert not hasattr(forest.set_params(oob_score=False).fit(X, Y), "oob_score_")


@given(st.data())
def test_a_tree_recalls_every_row_it_drew(data):
    shape = data.draw(st.tuples(st.integers(1, 80), st.integers(1, 5)))
    values = st.floats(allow_nan=False, allow_infinity=False, width=64) | st.sampled_from(
        [1.0, np.nextafter(1, 0), np.nextafter(1, 2), 5e-324, 1e-20]
    )
    X = np.unique(data.draw(arrays(np.float64, shape, elements=values)) + 0.0, axis=0)
    y = data.draw(arrays(np.int64, len(X), elements=st.integers(-1, 2)))
    with np.errstate(over="ignore", invalid="ignore"):
        votes = (forest := pickle.loads(pickle.dumps(fitted(X, y, 3)))).tree_votes(X)
    for tree in range(3):
        drawn = bootstrap(len(X), tree) > 0
        np.testing.assert_array_equal(forest.classes_[votes[drawn, tree]], y[drawn])


@given(st.integers(-900, 900))
def test_the_unit_of_a_feature_does_not_matter(exponent):
    scale = 2.0**exponent
    np.testing.assert_array_equal(
        fitted(X * scale).predict_proba(FRESH * scale), fitted().predict_proba(FRESH)
    )


def test_looks_past_constant_features_and_stops_at_identical_rows():
    padded = np.column_stack([np.zeros((len(Y), 30)), Y])
    assert fitted(padded, max_features=1).feature_importances_[-1] == 1
    stumps = fitted(padded[:, :30])
    assert stumps.trees_.feature.tolist() == [LEAF] * 10
    assert stumps.feature_importances_.tolist() == [0] * 30


def test_every_kind_of_input_shares_one_compiled_version():
    X = np.round(FRESH * 8)
    frozen = X.copy()
    frozen.flags.writeable = False
    expected = fitted(X).predict_proba(X)
    for same in (frozen, np.asfortranarray(X), X.astype(np.float32), X.astype(int), X.tolist()):
        forest = fitted(same, Y.astype(str), np.int32(10), min_samples_leaf=np.int8(1))
        np.testing.assert_array_equal(forest.predict_proba(same), expected)
    assert len(_grow_trees.signatures) == len(_vote.signatures) == 1


def test_the_quick_input_check_keeps_track_of_column_names():
    forest = fitted(pd.DataFrame(X, columns=list("abcd")))
    with pytest.warns(UserWarning, match="feature names"):
        forest.predict(X)
    assert not hasattr(forest.fit(X, Y), "feature_names_in_")


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_large_pool_is_not_copied(dtype):
    forest, pool = fitted(np.tile(X, 10)), np.zeros((100_000, 40), dtype)
    forest.predict(pool[:1])
    tracemalloc.start()
    try:
        shares = forest.predict_proba(pool)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak - shares.nbytes < pool.nbytes / 4


def test_round_trips_through_skops():
    forest = fitted(oob_score=True)
    loaded = skops.io.loads(skops.io.dumps(forest), trusted=[RandomForest])
    np.testing.assert_array_equal(loaded.predict_proba(FRESH), forest.predict_proba(FRESH))


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("feature", lambda array: np.where(array == LEAF, array, 4)),
        ("feature", lambda array: np.where(array == LEAF, -2, array)),
        ("feature", np.zeros_like),
        ("feature", lambda array: np.roll(array, 1)),
        ("feature", lambda array: array.astype(float)),
        ("majority", lambda array: array + 1),
        ("majority", lambda array: array - 1),
        ("threshold", lambda array: array[:-1]),
        ("threshold", lambda array: array * np.nan),
        ("bounds", lambda array: np.delete(array, 1)),
        ("bounds", lambda array: array * 2),
        ("bounds", lambda array: array[:1]),
        ("gain", lambda array: None),
    ],
)
def test_damaged_trees_are_refused(name, damage):
    state = fitted().__getstate__()
    state["trees_"][name] = damage(state["trees_"][name])
    with pytest.raises(BearingLabError, match="damaged"):
        RandomForest().__setstate__(state)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_estimators", 0),
        ("max_features", "half"),
        ("max_features", 0),
        ("max_features", 1.5),
        ("max_depth", 0),
        ("min_samples_leaf", 0.5),
        ("oob_score", "yes"),
        ("random_state", -1),
        ("n_jobs", 0),
    ],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(BearingLabError, match=name):
        check_classifier(RandomForest(**{name: value}))
