import numpy as np
import pytest

from bearinglab.experiments.comparison import Entry, comparable_groups, measures


def entry(scores, labels=(10, 20, 40), data=("d", "s")):
    return Entry("run", "id", data, "", labels, np.array(scores))


def test_area_and_labels_needed():
    found = measures(one := entry([[0.4, 0.8, 1.0], [0.6, 1.0, 1.0]]), one, target=0.9)
    assert found["area"].mean == pytest.approx((10 * 0.7 + 20 * 0.95) / 30)
    assert (found["labels"].mean, found["labels"].low, found["labels"].high) == (20, 20, 40)


def test_pairing_finds_a_small_steady_lead_among_noisy_repeats():
    scores = np.random.default_rng(0).uniform(0.3, 0.9, (6, 1)) * np.ones(3)
    found = measures(entry(scores - 0.01), entry(scores), target=1)
    assert found["area"].high - found["area"].low > 0.1
    assert found["area_vs_best"].high == pytest.approx(-0.01)
    assert found["labels"].mean == np.inf


def test_other_data_splits_or_budgets_are_ranked_apart():
    flat = [[0.5, 0.5, 0.5]]
    others = [entry(flat, data=("e", "s")), entry(flat, data=("d", "t")), entry(flat, (1, 2, 3))]
    assert [len(g) for g in comparable_groups([entry(flat), entry(flat), *others])] == [2, 1, 1, 1]
