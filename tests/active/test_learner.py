import numpy as np
import pytest
from helpers import blobs, built, options
from hypothesis import given
from hypothesis import strategies as st
from sklearn.naive_bayes import GaussianNB

from bearinglab.active import pool as pool_module
from bearinglab.active.coverage import Coverage
from bearinglab.active.learner import Learner
from bearinglab.active.stopping import NoUncertainty, StablePredictions
from bearinglab.active.strategies import Entropy, LeastConfidence, Margin, Random
from bearinglab.active.units import WINDOWS_PER_UNIT, Units
from bearinglab.classifiers.forest import RandomForest
from bearinglab.classifiers.logistic import Logistic


@pytest.fixture(params=options("strategy"))
def strategy(request):
    return built("strategy", request.param)


def taught(X, y, strategy, rows, seed=0, classifier=None):
    learner = Learner(X, classifier or RandomForest(20), strategy, seed=seed)
    for row in rows:
        learner.tell(row, "abc"[y[row]])
    return learner


def asked(learner, count):
    return [query.window for query in learner.ask(count)]


def test_starts_from_no_labels_and_from_one_class(strategy):
    X, y = blobs()
    assert len(asked(taught(X, y, strategy, []), 2)) == 2
    learner = taught(X, y, strategy, [0, 1])
    assert asked(learner, 1)[0] not in (0, 1)
    assert learner.predict_proba(X[-1:]).tolist() == [[1]]


def test_a_batch_takes_what_is_left_and_then_nothing(strategy):
    X, y = blobs(n_per_class=4)
    learner = taught(X, y, strategy, range(9))
    last = asked(learner, 10)
    assert sorted(last) == [9, 10, 11]
    for row in last:
        learner.tell(row, "c")
    assert learner.ask(10) == []


def test_a_batch_the_size_of_the_pool_has_no_duplicates(strategy):
    X, y = blobs()
    assert sorted(asked(taught(X, y, strategy, []), 90)) == list(range(90))


def test_the_seed_decides_the_queries(strategy):
    X, y = blobs()
    first, second = (asked(taught(X, y, strategy, [0, 1, 40, 41], seed=3), 5) for _ in range(2))
    assert first == second


def test_random_batches_differ_between_seeds():
    X, y = blobs()
    assert asked(taught(X, y, Random(), [], 0), 5) != asked(taught(X, y, Random(), [], 1), 5)


def test_columns_stay_aligned_when_a_new_class_turns_up():
    X, y = blobs(spread=0.2)
    learner = Learner(X, GaussianNB(), Entropy(), classes=["unmet"])
    for row in [*range(60, 70), *range(30, 40), *range(10)]:
        learner.tell(row, "abc"[y[row]])
        assert learner.predict_proba(X).shape == (90, len(learner.classes))
    assert learner.classes == ["unmet", "c", "b", "a"]
    assert learner.predict_proba(X[[20, 50, 80]]).argmax(axis=1).tolist() == [3, 2, 1]


def test_entropy_asks_about_the_midpoint():
    X = np.array([[-2.0], [-1], [1], [2], [-0.5], [0], [3]])
    (query,) = taught(X, [0, 0, 1, 1], Entropy(), range(4), classifier=GaussianNB()).ask()
    assert query.window == 5
    assert query.score == pytest.approx(np.log(2))


@pytest.mark.parametrize("strategy", [Entropy(), Margin(), LeastConfidence(), Coverage()])
def test_a_batch_does_not_take_near_copies(strategy):
    known = [[-2.0, -3], [-0.5, 3], [0.5, 3], [2, -3]]
    copies = [[0, 1e-4 * i] for i in range(10)]
    others = [[0.1, height] for height in (-4, -2, 2, 4)]
    X = np.array(known + copies + others)
    learner = taught(X, [0, 0, 1, 1], strategy, range(4), classifier=GaussianNB())
    assert sum(4 <= window < 14 for window in asked(learner, 5)) == 1


def test_the_uncertainty_measures_differ_as_defined():
    rows = np.array([[0.45, 0.45, 0.1, 0], [0.4, 0.3, 0.3, 0], [0.46, 0.18, 0.18, 0.18]])
    picks = [kind().uncertainty(rows).argmax() for kind in (Margin, LeastConfidence, Entropy)]
    assert picks == [0, 1, 2]


def labels_found(X, y, strategy, answers):
    learner = Learner(X, Logistic(), strategy)
    for _ in range(answers):
        (window,) = asked(learner, 1)
        learner.tell(window, str(y[window]))
    return len(learner.classes)


def test_coverage_finds_one_class_with_each_answer():
    X, y = blobs(n_classes=6, n_features=6, spread=0.2)
    assert labels_found(X, y, Coverage(), 6) == 6


def test_coverage_finds_rare_classes_in_a_pool_that_it_must_sample():
    X, y = blobs(n_per_class=3000, spread=0.3)
    rows = np.r_[:3000, 3000:3010, 6000:6010]
    assert labels_found(X[rows], y[rows], Coverage(), 10) == 3
    assert labels_found(X[rows], y[rows], Random(), 10) == 1


def test_a_huge_pool_is_sampled_afresh_for_each_query(monkeypatch):
    monkeypatch.setattr(pool_module, "MAX_CANDIDATES", 10)
    pool, rng = Learner(blobs()[0], Logistic(), Margin()).pool, np.random.default_rng(0)
    first, second = pool.candidates(rng), pool.candidates(rng)
    assert len(first) == 10 and set(first) != set(second)
    assert len(pool.candidates(rng, at_least=40)) == 40


def test_one_answer_labels_a_whole_recording(strategy):
    X, y = blobs()
    units = np.arange(90) // 10
    learner = Learner(X, RandomForest(20), strategy, classes=["0", "1", "2"], units=units)
    seen = []
    while batch := asked(learner, 2):
        seen += units[batch].tolist()
        for window in batch:
            learner.tell(window, str(y[window]))
    assert sorted(seen) == list(range(9))
    assert learner.pool.labels.tolist() == y.tolist()


@given(st.lists(st.integers(0, 3), min_size=1, max_size=120))
def test_every_unit_has_a_bounded_number_of_its_own_windows(numbers):
    given_units = np.array(numbers)
    units = Units(given_units)
    for window, unit in enumerate(numbers):
        around = units.around(window)
        assert set(given_units[around]) == {unit}
        assert len(set(around)) == min(numbers.count(unit), WINDOWS_PER_UNIT)


def test_skip_correct_and_forget():
    learner = taught(*blobs(n_per_class=1), Random(), [0])
    learner.skip(1)
    assert asked(learner, 3) == [2]
    learner.tell(0, "z")
    assert learner.classes[learner.predict_proba(np.zeros((1, 4))).argmax()] == "z"
    learner.forget(0)
    learner.forget(1)
    assert learner.pool.model is None
    assert sorted(asked(learner, 3)) == [0, 1, 2]


def test_only_the_wrong_answer_is_doubted():
    X, y = blobs(spread=0.3)
    learner = taught(X, y, Random(), range(0, 90, 5), classifier=Logistic())
    assert learner.doubts() == []
    learner.tell(35, "a")
    assert [(each.window, each.suggested_label) for each in learner.doubts()] == [(35, "b")]


def test_one_class_or_skipping_is_no_reason_to_stop():
    X, y = blobs(spread=0.2)
    learner, rules = taught(X, y, Random(), []), (StablePredictions(), NoUncertainty())
    for row in range(10):
        learner.tell(row, "a")
        learner.settle()
    assert not any(rule.reached(learner.history) for rule in rules)
    learner.tell(30, "b")
    for row in range(40, 50):
        learner.skip(row)
        learner.settle()
    assert not any(rule.reached(learner.history) for rule in rules)


def test_a_rare_class_that_turns_up_counts_as_a_large_change():
    X, y = blobs(n_per_class=500, spread=0.1)
    learner = taught(X[:1005], y, Random(), [0, 500], classifier=Logistic())
    learner.settle()
    learner.tell(1000, "c")
    assert learner.settle().changed > 0.1


def test_few_labels_of_many_classes_bring_no_warning(recwarn):
    learner = Learner(np.eye(24, dtype=np.float32))
    for window in range(24):
        learner.tell(window, window % 20)
    assert learner.predict_proba(np.eye(24)).shape == (24, 20)
    assert not recwarn.list
