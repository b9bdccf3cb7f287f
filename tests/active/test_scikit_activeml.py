import numpy as np
import pytest
from helpers import SMALL, built

import bearinglab
from bearinglab.active.learner import Learner
from bearinglab.active.scikit_activeml import ScikitActiveMl, strategy_classes
from bearinglab.active.strategies import Margin
from bearinglab.classifiers.fitting import briefed
from bearinglab.classifiers.logistic import Logistic
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.signs import N_SIGNS, Signs

pytest.importorskip("skactiveml")

CLASSES = ["healthy", "inner", "outer"]
WRAPPERS = {
    "SubSamplingWrapper": {"query_strategy": "Clue"},
    "ParallelUtilityEstimationWrapper": {"query_strategy": "UncertaintySampling", "n_jobs": 1},
}


def findings(n_windows, n_classes=3):
    rng, y = np.random.default_rng(0), np.arange(n_windows) % n_classes
    X, clear = rng.random((n_windows, 100)), np.array([Signs(), Signs(inner=0.2), Signs(outer=0.2)])
    X[:, :N_SIGNS] = clear[y] + 0.1 * X[:, :N_SIGNS]
    return X, y


@pytest.fixture(scope="module")
def classifiers():
    return {
        "informed": briefed(built("classifier", "informed"), has_signs=True),
        "forest": built("classifier", "forest", "classifier.n_estimators=5"),
    }


@pytest.mark.parametrize(("classifier", "classes_known"), [("informed", True), ("forest", False)])
@pytest.mark.parametrize("name", strategy_classes())
def test_each_one_labels_a_pool_from_nothing_to_its_end(
    name, classifier, classes_known, classifiers
):
    n_classes = 2 if name == "EpistemicUncertaintySampling" else 3
    X, y = findings(7, n_classes)
    strategy = ScikitActiveMl(name, WRAPPERS.get(name))
    classes = CLASSES[:n_classes] if classes_known else ()
    learner, seen = Learner(X, classifiers[classifier], strategy, classes=classes), []
    for count in (1, 2, 3, 2):
        for query in learner.ask(count):
            seen.append(query.window)
            learner.tell(query.window, CLASSES[y[query.window]])
    assert sorted(seen) == list(range(7))


def test_the_default_learner_sees_its_features_in_their_own_units(classifiers):
    X, y = findings(30)
    learner = Learner(X, classifiers["informed"], classes=CLASSES)
    for window in range(4):
        learner.tell(window, CLASSES[y[window]])
    asked = learner.pool, np.arange(4, 30), np.random.default_rng(0)
    theirs = ScikitActiveMl("UncertaintySampling", {"method": "margin_sampling"}).scores(*asked)
    assert np.ptp(theirs) > 0.01
    assert np.ptp(theirs - Margin().scores(*asked)) < 1e-4


def test_a_failed_fit_is_not_hidden():
    class Failing(Logistic):
        def fit(self, X, y):
            raise RuntimeError("no fit")

    learner = Learner(np.eye(4), Failing(), ScikitActiveMl("UncertaintySampling"))
    learner.tell(0, "a")
    learner.tell(1, "b")
    with pytest.raises(RuntimeError, match="no fit"):
        learner.ask()


@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("Coreset", "CoreSet"),
        ("ExpectedErrorReduction", "Choose MonteCarloEER"),
        *((name, r"\+strategy.settings.query_strategy=") for name in WRAPPERS),
    ],
)
def test_a_name_that_cannot_work_says_what_it_needs(name, remedy):
    with pytest.raises(BearingLabError, match=remedy):
        ScikitActiveMl(name)


def test_too_many_classes_are_refused_before_features_are_extracted(monkeypatch):
    monkeypatch.setattr("bearinglab.experiments.definition.Job.table", None)
    with pytest.raises(BearingLabError, match="needs two classes, but there are 4"):
        bearinglab.run("strategy=skactiveml", "strategy.name=EpistemicUncertaintySampling", *SMALL)
