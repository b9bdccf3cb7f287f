import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB
from support import blobs, built, options

from bearinglab.active.learner import Learner
from bearinglab.active.strategies import Entropy, Random


@pytest.fixture(params=options("strategy"))
def strategy(request):
    return built("strategy", request.param)


def taught(X, y, strategy, rows, seed=0):
    learner = Learner(X, GaussianNB(), strategy, seed=seed)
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
    (query,) = taught(X, [0, 0, 1, 1], Entropy(), range(4)).ask()
    assert query.window == 5
    assert query.score == pytest.approx(np.log(2))


def test_a_batch_does_not_take_near_copies():
    known = [[-2.0, -3], [-0.5, 3], [0.5, 3], [2, -3]]
    copies = [[0, 1e-4 * i] for i in range(10)]
    others = [[0.1, height] for height in (-4, -2, 2, 4)]
    learner = taught(np.array(known + copies + others), [0, 0, 1, 1], Entropy(), range(4))
    assert sum(4 <= window < 14 for window in asked(learner, 5)) == 1
