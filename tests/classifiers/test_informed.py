"""The default classifier on made-up rows of `features=findings`."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.semi_supervised import SelfTrainingClassifier

import bearinglab
from bearinglab.active.learner import Learner
from bearinglab.classifiers.calibrated import Calibrated
from bearinglab.classifiers.fitting import UNLABELLED, briefed, fit
from bearinglab.classifiers.informed import MOST_WINDOWS, Informed
from bearinglab.classifiers.logistic import Logistic
from bearinglab.domain.signs import N_SIGNS, N_SPECTRUM_BANDS, Signs

CLASSES = ["healthy", "inner", "outer", "ball"]
CLEAR = [Signs(), Signs(inner=0.5), Signs(outer=0.5), Signs(ball=0.4)]


def rows(signs, machine=0):
    table = np.zeros((len(signs), 100))
    table[:, :N_SIGNS] = np.reshape(signs, (-1, N_SIGNS))
    table[:, -N_SPECTRUM_BANDS:] = np.random.default_rng(machine).normal(0, 10, N_SPECTRUM_BANDS)
    return table


def informed(classes=CLASSES, **more):
    return Informed(Logistic(), classes=classes, has_signs=True, **more)


@pytest.mark.parametrize("wrap", [lambda each: each, Calibrated])
@pytest.mark.parametrize("labelled", [[], [2], [1, 3]])
def test_clear_signs_name_classes_that_have_no_label(wrap, labelled):
    classifier = briefed(wrap(Informed(Logistic())), has_signs=True)
    learner = Learner(rows(CLEAR), classifier, classes=CLASSES)
    for window in labelled:
        learner.tell(window, CLASSES[window])
    assert learner.predict_proba(rows(CLEAR)).argmax(axis=1).tolist() == [0, 1, 2, 3]


def test_class_names_count_by_meaning_and_not_by_order():
    model = informed(["BPFO", "fine", "IR007"], healthy=["fine"]).fit(rows([]), [])
    assert model.predict(rows(CLEAR[:3])).tolist() == [1, 2, 0]


def test_labels_overrule_the_signs_on_their_own_machine_only():
    hum = [Signs(outer=depth) for depth in np.linspace(0.19, 0.21, 6)]
    model = informed().fit(rows(hum), [0] * 6)
    assert model.predict(rows([Signs(outer=0.2)])).tolist() == [0]
    assert model.predict(rows([Signs(outer=0.2)], machine=1)).tolist() == [2]


def test_a_fault_that_shows_nothing_does_not_condemn_the_healthy():
    model = informed().fit(rows([Signs(inner=0.001), Signs(outer=0.001)]), [0, 3])
    assert model.predict(rows([Signs()])).tolist() == [0]


def test_in_a_fleet_one_faint_fault_teaches_a_fainter_one_on_another_machine():
    fleet, faint = rows([Signs()] * 300), rows([Signs(outer=0.1, shaft=0.4), Signs(outer=0.06)])
    faint[:, -N_SPECTRUM_BANDS:] += np.random.default_rng(1).normal(0, 2, (2, N_SPECTRUM_BANDS))
    model = fit(informed(), np.vstack([fleet[0], faint[0]]), np.array([0, 2]), unlabelled=fleet)
    assert model.predict(np.vstack([fleet[0], faint[1]])).tolist() == [0, 2]


def test_classes_that_physics_cannot_name_are_learnt_and_doubted_elsewhere():
    table = np.vstack([rows([Signs()], machine) for machine in range(3)])
    chances = informed(["worn", "dry"]).fit(table[:2], [0, 1]).predict_proba(table)
    assert chances[0, 0] > 0.9 and chances[1, 1] > 0.9 and chances[2].max() < 0.9


def test_a_large_training_set_is_thinned_and_keeps_a_rare_class():
    signs = [Signs(shaft=depth) for depth in np.linspace(0, 0.1, 3 * MOST_WINDOWS)]
    table = np.vstack([rows(signs), rows([Signs()], machine=1)])
    model = informed(["worn", "dry"]).fit(table, [0] * len(signs) + [1])
    assert len(model.examples_) <= MOST_WINDOWS
    assert model.predict(table[-2:]).tolist() == [0, 1]


@given(st.integers(0, 99), st.integers(0, 12))
def test_probabilities_sum_to_one_and_owe_nothing_to_other_tested_rows(seed, count):
    rng = np.random.default_rng(seed)
    table = rng.normal(0, 3, (20, 100))
    table[:, :N_SIGNS] = rng.exponential(0.2, (20, N_SIGNS))
    model = fit(informed(), table[:count], rng.integers(4, size=count), unlabelled=table[count:])
    chances = model.predict_proba(table)
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    np.testing.assert_allclose(model.predict_proba(table[:1]), chances[:1])


def test_a_semi_supervised_classifier_gets_the_pool_and_never_the_test_side():
    met = []

    class Spy(SelfTrainingClassifier):
        def fit(self, X, y):
            if len(y):
                met.append((set(X[:, 0]), int(np.sum(y == UNLABELLED))))
            return super().fit(X, y)

    row = np.arange(40)
    result = bearinglab.learning_curve(
        np.c_[row, row % 2], row % 2, groups=None, classifier=Spy(Logistic()), queries=2, repeats=1
    )
    pool = set(row) - set(result.tables["predictions"].window)
    assert all(seen == pool for seen, _ in met)
    assert {unlabelled for _, unlabelled in met} == {len(pool) - labels for labels in (4, 5, 6)}
