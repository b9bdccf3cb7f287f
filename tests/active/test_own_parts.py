"""Whatever users' parts return or users pass gives the right result, or an error that names it."""

import numpy as np
import pandas as pd
import pytest
from helpers import blobs, built, noise, surveyed, table_classifiers
from signals import machine_signal
from sklearn.base import clone
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bearinglab.active.coverage import Coverage
from bearinglab.active.learner import Learner
from bearinglab.active.strategies import Margin, Query, Strategy
from bearinglab.diagnosis import diagnose_signal
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Recording
from bearinglab.dsp.scaling import standardise
from bearinglab.features.base import Extractor
from bearinglab.features.combined import Combined
from bearinglab.features.table import feature_table
from bearinglab.features.time_domain import TimeStatistics

X, Y = blobs()
COUNTS = np.round(100 * X)  # whole numbers, which every form holds exactly
FORMS = {
    "list": np.ndarray.tolist,
    "int16": lambda values: values.astype(np.int16),
    "float32": lambda values: values.astype(np.float32),
    "object": lambda values: values.astype(object),
    "frame": lambda values: pd.DataFrame(values, index=np.arange(len(values))[::-1]),
    "nullable": lambda values: pd.DataFrame(values).astype("Int64").add_prefix("x"),
}
in_every_form = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)


def taught(strategy=None, classifier=None, features=X, **settings):
    learner = Learner(features, classifier or GaussianNB(), strategy or Margin(), **settings)
    for window in (0, 1, 30, 31):
        learner.tell(window, Y[window])
    return learner


def scoring(make):
    class Mine(Strategy):
        def scores(self, pool, candidates, rng):
            return make(candidates)

    return Mine()


def selecting(queries):
    class Mine(Margin):
        def select(self, pool, count, rng):
            return queries

    return Mine()


def extracting(make):
    class Mine(Extractor):
        cached = False

        def extract(self, windows, conditions):
            return make(windows)

    return Mine()


@pytest.mark.parametrize(
    ("queries", "cause"),
    [
        ([Query(0, 1), Query(5, 1)], "already labelled"),
        ([Query(5, 1), Query(5, 1)], "twice"),
        ([Query(5, 1), Query(90, 1)], "0 to 89"),
        ([Query(5, 1), Query(-1, 1)], "0 to 89"),
        ([Query(5, 1), Query(6.5, 1)], "0 to 89"),
        ([Query(5, 1), Query(6, np.nan)], "score nan"),
        ([Query(5, 1)], "1 queries where 2"),
        ([Query(5, 1), Query(6, 1), Query(7, 1)], "3 queries where 2"),
        ([5, 6], "in place of a Query"),
        (None, "None"),
    ],
)
def test_a_bad_batch_is_refused(queries, cause):
    with pytest.raises(BearingLabError, match=rf"Mine\.select gave .*{cause}"):
        taught(selecting(queries)).ask(2)


def test_two_windows_of_one_recording_are_one_query():
    with pytest.raises(BearingLabError, match="or its recording, twice"):
        taught(selecting([Query(10, 1), Query(11, 1)]), units=np.arange(90) // 2).ask(2)


@pytest.mark.parametrize(
    "make", [lambda c: np.where(c == 7, np.nan, c), lambda c: c[1:], lambda c: ["high"] * len(c)]
)
def test_bad_scores_are_refused(make):
    with pytest.raises(BearingLabError, match=r"Mine\.scores gave"):
        taught(scoring(make)).ask()


def test_infinite_scores_come_first_and_last():
    learner = taught(scoring(lambda c: np.select([c == 7, c == 8], [np.inf, 1.0], -np.inf)))
    assert [query.window for query in learner.ask(2)] == [7, 8]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda p: 2 * p,
        lambda p: p * np.nan,
        lambda p: p + np.inf,
        lambda p: p - 0.1,
        lambda p: p[:1],
        lambda p: p[:, :1],
        lambda p: None,
    ],
)
def test_bad_probabilities_are_refused(spoil):
    class Mine(GaussianNB):
        def predict_proba(self, X):
            return spoil(super().predict_proba(X))

    with pytest.raises(BearingLabError, match=r"Mine\.predict_proba gave"):
        taught(classifier=Mine()).ask()


def test_a_fit_that_returns_nothing_is_refused():
    class Mine(GaussianNB):
        def fit(self, X, y):
            super().fit(X, y)

    with pytest.raises(BearingLabError, match=r"Mine\.fit must return self"):
        taught(classifier=Mine()).ask()


def test_parts_that_work_in_place_change_nothing_else():
    windows = np.random.default_rng(0).standard_normal((3, 64))
    kept, features = windows.copy(), X.copy()
    in_place = extracting(lambda w: np.abs(w, out=w)[:, :1])
    rows = Combined({"first": in_place, "next": TimeStatistics()}).transform(windows)
    in_place.transform(windows)
    assert np.array_equal(rows[:, 1:], TimeStatistics().transform(kept))
    assert np.array_equal(windows, kept)
    classifier = make_pipeline(StandardScaler(copy=False), GaussianNB())
    taught(classifier=classifier, features=features).predict_proba(features)
    assert np.array_equal(features, X)


@pytest.mark.parametrize(
    "make",
    [
        lambda w: w.std(axis=1),
        lambda w: w[:1],
        lambda w: w[:, :0],
        lambda w: w * np.nan,
        np.fft.rfft,
        lambda w: [["loud"]] * len(w),
        lambda w: None,
    ],
)
def test_bad_features_are_refused(make):
    with pytest.raises(BearingLabError, match="Mine"):
        feature_table(surveyed([noise("pump", n=900)], samples=300), extracting(make))


def test_a_dataset_may_hold_integer_labels_and_samples():
    counts = (3000 * np.random.default_rng(0).standard_normal((3, 900))).astype(np.int16)
    labels = [0, np.int64(10), 2.0]
    survey = surveyed(
        [
            Recording(name=i, label=labels[i], bearing=i, rate_hz=np.int64(12000), samples=row)
            for i, row in enumerate(counts)
        ],
        samples=900,
    )
    assert survey.windows.classes == ["0", "10", "2"]
    expected = TimeStatistics().transform(counts.astype(float))
    np.testing.assert_allclose(feature_table(survey, TimeStatistics()), expected)


def test_counts_at_full_scale_do_not_wrap_around():
    unit, rms = standardise(np.array([[-32767, 32767]], np.int16))
    assert (unit.tolist(), rms.item()) == ([[-1, 1]], 32767)


@in_every_form
def test_the_learner_takes_any_table(form):
    units = pd.Series(np.arange(90) // 2, index=np.arange(90)[::-1])
    usual = taught(Coverage(), features=COUNTS, units=units.to_numpy())
    learner = taught(Coverage(), features=form(COUNTS), units=units, bearings=list(units))
    assert learner.ask()[0].window == usual.ask()[0].window
    assert learner.classes == [0, 1]
    expected = usual.predict_proba(COUNTS)
    np.testing.assert_allclose(learner.predict_proba(form(COUNTS)), expected, atol=1e-4)


@pytest.mark.parametrize(
    "misuse",
    [
        lambda learner: learner.tell(-1, "a"),
        lambda learner: learner.skip(90),
        lambda learner: learner.tell(3, np.nan),
        lambda learner: learner.tell(3, pd.NA),
        lambda learner: learner.predict_proba(pd.DataFrame(X, columns=list("dcba"))),
        lambda learner: taught(units=[1, 2]),
        lambda learner: taught(features=[["a", "b"]] * 90),
    ],
)
def test_the_learner_refuses_what_it_would_get_wrong(misuse):
    learner = taught(features=pd.DataFrame(X, columns=list("abcd")))
    with pytest.raises(BearingLabError, match="Learner"):
        misuse(learner)
    assert (learner.classes, list(learner.pool.labelled)) == ([0, 1], [0, 1, 30, 31])


@pytest.mark.parametrize("name", table_classifiers())
def test_classifiers_take_any_table(name):
    classifier = built("classifier", name)
    few = {"n_estimators": 3, "random_state": 0}
    settings = {key: few.get(key.split("__")[-1]) for key in classifier.get_params()}
    classifier.set_params(**{key: value for key, value in settings.items() if value is not None})
    expected = clone(classifier).fit(COUNTS, Y).predict_proba(COUNTS)
    for form in FORMS.values():
        fitted = clone(classifier).fit(form(COUNTS), pd.Series(Y + 5, index=Y))
        np.testing.assert_allclose(fitted.predict_proba(form(COUNTS)), expected, atol=1e-6)


@in_every_form
def test_extractors_and_diagnosis_take_any_form(form):
    samples = np.round(1000 * machine_signal("inner", seconds=1)).astype(float)
    windows = samples.reshape(120, -1)[:2]
    expected = TimeStatistics().transform(windows)
    assert np.array_equal(TimeStatistics().transform(form(windows)), expected)
    found = diagnose_signal(form(samples), rate_hz=12000, rpm=1800, bearing_type=6205)
    assert found.verdict == "inner"
