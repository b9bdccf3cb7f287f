import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import bearinglab

from bearinglab.evaluation.distinct_folds import DistinctFolds
from bearinglab.evaluation.intervals import Estimate
from bearinglab.experiments.comparison.entries import Entry
from bearinglab.experiments.comparison.ranking import comparable_groups, measures
from bearinglab.reports import figures


def separate_folds(n):
    return DistinctFolds(np.arange(n), overlap=0, degrees_of_freedom=n - 1)


def entry(scores, labels=(10, 20, 40), data=("d", "s")):
    return Entry("run", "id", data, "", labels, np.array(scores), separate_folds(len(scores)))


def test_area_and_labels_needed():
    found = measures(one := entry([[0.4, 0.8, 1.0], [0.6, 1.0, 1.0]]), one, target=0.9)
    assert found["area"].mean == pytest.approx((10 * 0.7 + 20 * 0.95) / 30)
    assert (found["labels"].mean, found["labels"].low, found["labels"].high) == (20, 10, 40)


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


def saved_run(folder, scores, name=None, splits="aaaaaa"):
    rows = [
        {"arm": "active", "repeat": repeat, "labels": labels, "accuracy": score}
        for repeat, curve in enumerate(scores)
        for labels, score in zip((10, 20, 40), curve, strict=True)
    ]
    Path(folder).mkdir()
    pd.DataFrame(rows).to_csv(f"{folder}/curves.csv", index=False)
    separate_folds(len(scores)).table().to_csv(f"{folder}/folds.csv", index=False)
    summary = {"format_version": 1, "run_id": folder, "name": name or folder, "windows": 9}
    summary |= {"dataset": "made-up", "dataset_digest": "d", "split_digest": splits}
    Path(folder, "summary.json").write_text(json.dumps(summary | {"leakage_note": ""}))
    return folder


GOOD, POOR = [[0.5, 0.7, 1.0], [0.5, 0.7, 0.85]], [[0.4, 0.5, 1.0], [0.4, 0.5, 0.85]]


def test_ties_share_a_rank_and_namesakes_are_told_apart():
    runs = [saved_run("a", GOOD, "run"), saved_run("b", GOOD, "run"), saved_run("c", POOR)]
    printed = bearinglab("compare", *runs)
    table = pd.read_csv("outputs/comparison/comparison.csv")
    assert list(table["rank"]) == [1, 1, 3] and list(table.name) == ["run (a)", "run (b)", "c"]
    assert "run (a) and run (b) tie for first place" in printed.splitlines()[0]


def test_an_interval_without_an_end_says_so_in_words():
    printed = bearinglab("compare", saved_run("a", GOOD), saved_run("b", POOR))
    assert "40 [40, not reached]" in printed
    assert "inf" not in printed + Path("outputs/comparison/comparison.csv").read_text()


def test_runs_on_other_splits_of_an_unknown_kind_are_not_ranked():
    printed = bearinglab("compare", saved_run("a", GOOD), saved_run("b", POOR, splits="bbbbbb"))
    assert "no overall ranking" in printed and "aaaaaa" in printed and "bbbbbb" in printed


def test_legends_cover_no_data_and_sizes_can_be_read_off():
    curves = {f"run {n} " * 9: {10: Estimate(0.1 * n), 20: Estimate(0.5)} for n in range(8)}
    trials = pd.DataFrame({"trial": [0, 1], "size": [5, 500], "state": "complete", "score": 0.9})
    sizes = figures.score_against_size(trials, 0, 0.89, ("trees", "accuracy"), "Title", "Note")
    for figure in (figures.learning_curves({"accuracy": curves}, "", ""), sizes):
        figure.draw_without_rendering()
        plot, below = figure.axes
        legend = below.get_legend().get_window_extent()
        assert 0 <= legend.y0 < legend.y1 < plot.get_tightbbox().y0
    assert {"5", "20", "100", "500"} < {tick.get_text() for tick in sizes.axes[0].get_xticklabels()}
