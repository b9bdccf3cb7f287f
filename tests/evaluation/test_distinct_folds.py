"""Intervals rest on distinct folds and on bearings. All data here is simulated."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import bearinglab, noise, summary, surveyed
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from bearinglab.evaluation.distinct_folds import DistinctFolds
from bearinglab.evaluation.grouped_splits import ByLoad
from bearinglab.evaluation.metrics import curve_scores
from bearinglab.evaluation.over_bearings import over_bearings
from bearinglab.evaluation.splits import ByBearing, Fold

TINY = ("dataset.bearings_per_class=2", "dataset.seconds=1", "window.samples=2048")
QUICK = (*TINY, "features=statistics", "classifier=gaussian_nb")


def rotation(n_folds, repeats):
    return DistinctFolds.of([Fold(np.array([99]), np.array([r % n_folds])) for r in range(repeats)])


def fleet(per_class):
    recordings = [noise(f"{c}{n}", c, n=200) for c in "ab" for n in range(per_class)]
    return surveyed(recordings, samples=100).windows


@given(st.integers(2, 6), st.integers(0, 30), st.integers(0, 99))
def test_going_round_the_folds_again_changes_nothing(n_folds, more, seed):
    scores = np.random.default_rng(seed).random(n_folds)
    folds = rotation(n_folds, n_folds + more)
    found = folds.estimate(np.resize(scores, n_folds + more), lowest=-np.inf, highest=np.inf)
    assert folds.count == n_folds and found.mean == pytest.approx(scores.mean())
    expected = stats.ttest_1samp(scores, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(expected)


def test_one_fold_has_no_interval_and_says_so():
    folds = rotation(1, 3)
    assert folds.estimate([0.25, 0.5, 0.75]).metrics("score") == {"score": 0.5}
    assert str(folds) == "All 3 repeats use one fold, so there is no interval over folds."


def test_a_score_that_one_fold_lacks_rests_on_the_others():
    found = rotation(3, 4).by_name([{"a": 0.25}, {}, {"a": 0.75}, {"a": 0.25}])
    assert found["a"] == rotation(2, 2).estimate([0.25, 0.75])


def test_a_class_that_lacks_a_load_makes_no_further_folds():
    recordings = [noise(f"a{load}", "a", load=load) for load in "012"] + [noise("b", "b", load="0")]
    folds = ByLoad().folds(surveyed(recordings, samples=100).windows, seed=0, repeats=30)
    assert DistinctFolds.of(folds).count == 3


@pytest.mark.parametrize(("per_class", "repeats"), [(3, 100), (8, 10), (8, 200)])
def test_redrawing_from_the_same_bearings_finds_no_difference_where_there_is_none(
    per_class, repeats
):
    windows, rng = fleet(per_class), np.random.default_rng(0)
    folds = ByBearing().folds(windows, seed=0, repeats=repeats)
    distinct = DistinctFolds.of(folds)
    # In each of 1,000 fleets, either method is as likely as the other to suit a bearing.
    leads = rng.normal(0, 0.1, (1000, 2 * per_class))
    by_repeat = np.column_stack([leads[:, windows.bearing[f.test]].mean(axis=1) for f in folds])
    found = [distinct.estimate(each, lowest=-1) for each in by_repeat]
    assert 0.025 < np.mean([each.low > 0 or each.high < 0 for each in found]) < 0.075
    assert np.mean(stats.ttest_1samp(by_repeat, 0, axis=1).pvalue < 0.05) > 0.2


def test_plausible_means_scatter_as_the_interval_says():
    folds = DistinctFolds(np.array([0, 1, 2, 3, 4, 0]), overlap=0.3, degrees_of_freedom=3.5)
    scores = np.random.default_rng(0).uniform(0.4, 0.6, (6, 1))
    found, draws = folds.estimate(scores[:, 0]), folds.plausible_means(scores, 50_000)
    assert np.quantile(draws, [0.025, 0.975]) == pytest.approx([found.low, found.high], abs=0.005)


def test_the_interval_over_bearings_is_students_if_each_is_tested_once():
    windows = fleet(6)
    right = np.array([2, 2, 1, 0, 2, 1, 1, 2, 0, 2, 1, 1])  # of each bearing's two windows
    is_right = np.tile([0, 1], 12) < right[windows.bearing]
    outputs = np.eye(2)[np.where(is_right, windows.label, 1 - windows.label)]
    folds = [Fold(np.array([0]), np.arange(24))] * 5
    found = over_bearings(windows, folds, DistinctFolds.of(folds), [outputs] * 5, curve_scores)
    expected = stats.ttest_1samp(right / 2, 0).confidence_interval()
    assert (found["accuracy"].low, found["accuracy"].high) == pytest.approx(expected)


@pytest.mark.slow
def test_three_loads_give_the_same_comparison_at_any_number_of_repeats(store):
    tables = []
    for repeats in (3, 31):
        for features in ("statistics", "wavelet_packet"):
            settings = (f"features={features}", f"repeats={repeats}", f"output_dir={features}")
            printed = bearinglab("run", *QUICK, "protocol=holdout", "split=load", *settings)
        assert f"3 distinct folds ({repeats} repeats)" in printed
        assert "3 distinct folds" in bearinglab("compare", "statistics", "wavelet_packet")
        tables.append(pd.read_csv("outputs/comparison/comparison.csv").select_dtypes("number"))
    pd.testing.assert_frame_equal(*tables)
    metrics = summary("wavelet_packet")["metrics"]
    assert metrics["folds"] == 3 and "over_bearings/accuracy" not in metrics
    assert round(metrics["accuracy_low"], 6) in set(tables[0]["final_low"])

    Path("statistics/folds.csv").unlink()  # as release 0.1.0 left it
    assert "did not record" in bearinglab("compare", "statistics")
    assert "final_low" not in pd.read_csv("outputs/comparison/comparison.csv")
    assert "3 distinct folds" in bearinglab("compare", "statistics", "wavelet_packet")


def test_a_curve_on_unseen_bearings_has_both_intervals(store):
    printed = bearinglab("run", *QUICK, "protocol.queries=2", "repeats=12", "output_dir=out")
    metrics, folds = summary("out")["metrics"], pd.read_csv("out/folds.csv")
    curves = pd.read_csv("out/curves.csv").query("arm == 'active' and labels == 10")
    by_fold = curves.merge(folds).groupby("fold")["accuracy"].mean()
    assert metrics["folds"] == len(by_fold) < 12
    assert metrics["accuracy"] == metrics["over_bearings/accuracy"] == pytest.approx(by_fold.mean())
    assert metrics["over_bearings/accuracy_low"] < metrics["accuracy"]
    assert "interval over 8 bearings" in printed

    Path("out/folds.csv").unlink()  # as release 0.1.0 left it
    assert "the 50% of test windows they share" in bearinglab("compare", "out")
