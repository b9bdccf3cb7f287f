"""The pooled table, on made-up scores."""

import re
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import bearinglab as bl
from bearinglab.evaluation.distinct_folds import DistinctFolds
from bearinglab.evaluation.splits import Fold
from bearinglab.experiments.comparison.significance import holm
from bearinglab.reports.latex import escaped

SIMULATION = runpy.run_path(str(ROOT / "benchmarks/false_differences.py"))
BASE = np.array([0.5, 0.7, 0.6, 0.8, 0.55, 0.65])
WOBBLE = np.array([0.01, -0.01, 0.02, -0.02, 0.005, 0.0])


def result(scores, data="d", first_fold=0, summary=(), **keys):
    """A holdout run with a fold per score. A double underscore in a key stands for a dot."""
    keys = {"seed": 0, "split._target_": "S"} | {k.replace("__", "."): v for k, v in keys.items()}
    tests = [np.arange(1000) + 1000 * (first_fold + fold) for fold in range(len(scores))]
    table = {"pipeline": "main", "repeat": range(len(scores)), "accuracy": scores}
    tables = {
        "scores": pd.DataFrame(table | {"false_alarm_rate": scores}),
        "folds": DistinctFolds.of([Fold(test, test) for test in tests]).table(),
        "bearings": pd.DataFrame({"bearing": [f"{data}-1"]}),
    }
    name = " ".join(f"{key}={value}" for key, value in keys.items())
    splits = [first_fold, len(scores), *(keys[k] for k in keys if k.startswith(("split", "win")))]
    about = {"name": name, "run_id": data + name, "settings": keys, "windows": 9000}
    about |= {"dataset": data, "dataset_digest": data, "split_digest": str(splits)}
    return bl.RunResult("", about | {"leakage_note": "", "metrics": dict(summary)}, tables)


def sweep(leads, datasets="xyz", **keys):
    return [
        result(BASE + lead + np.roll(WOBBLE, number), data, strategy=name, dataset=data, **keys)
        for data in datasets
        for number, (name, lead) in enumerate(leads.items())
    ]


@pytest.mark.parametrize(
    ("name", "studies"),
    [
        ("2 methods, 3 fixed folds, 10 seeds", 200),
        ("3 methods, 3 datasets, 10 draws, 2 seeds", 60),
    ],
)
def test_equal_methods_are_seldom_called_different(name, studies):
    ours, over_repeats = SIMULATION["findings"](SIMULATION["DESIGNS"][name], studies)
    assert ours <= 0.05 and over_repeats > 0.2


def test_a_true_lead_is_found():
    design = SIMULATION["DESIGNS"]["the same, with a true lead of 0.15"]
    assert SIMULATION["findings"](design, 20)[0] > 0.7


def test_tests_are_scipys_paired_and_welch_tests():
    ours, theirs = BASE + WOBBLE + 0.01, BASE
    runs = [result(ours, strategy="a"), result(theirs, strategy="b")]
    found, expected = bl.compare(runs, baseline="b").overall.loc["a"], stats.ttest_rel(ours, theirs)
    assert found["p_value"] == pytest.approx(expected.pvalue)
    interval = found["difference_low"], found["difference_high"]
    assert interval == pytest.approx(expected.confidence_interval())

    runs = [result(ours, window__samples=1), result(theirs[:4], window__samples=2)]
    unpaired = bl.compare(runs, baseline=2)
    expected = stats.ttest_ind(ours, theirs[:4], equal_var=False)
    assert unpaired.overall.loc["1", "p_value"] == pytest.approx(expected.pvalue)
    assert "tested unpaired" in str(unpaired)


@settings(max_examples=30, derandomize=True)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=9))
def test_holm_lies_between_no_correction_and_bonferronis(p_values):
    adjusted, p_values = holm(p_values), np.array(p_values)
    assert (p_values <= adjusted).all() and (adjusted <= len(p_values) * p_values).all()
    assert adjusted.min() == min(1, len(p_values) * p_values.min())


def test_seeds_over_the_same_folds_add_nothing_and_new_folds_do():
    leads = {"a": 0.01, "b": 0}
    once = bl.compare(sweep(leads)).cells
    thrice = bl.compare([sweep(leads, seed=seed)[n] for seed in range(3) for n in range(6)]).cells
    pd.testing.assert_frame_equal(once.drop(columns="runs"), thrice.drop(columns="runs"))
    halves = bl.compare(result(BASE[:4]), result(BASE[2:], first_fold=2, seed=1)).cells
    whole = bl.compare(result(BASE)).cells
    pd.testing.assert_frame_equal(halves.drop(columns="runs"), whole.drop(columns="runs"))


def test_one_windows_lead_on_every_fold_is_no_proof():
    runs = [result(BASE[:3] + 0.001, strategy="a"), result(BASE[:3], strategy="b")]
    assert set(bl.compare(runs).overall["verdict"]) == {"tie"}


def test_methods_become_rows_and_tasks_columns_and_ties_share_a_place():
    found = bl.compare(sweep({"a": 0.1, "b": 0.101, "c": 0.099, "d": 0}))
    assert found.scores.index.name == "strategy" and list(found.scores) == ["x", "y", "z"]
    assert found.overall["place"].to_dict() == {"b": 1, "a": 1, "c": 1, "d": 4}
    assert found.overall["mean_rank"].tolist() == [1, 2, 3, 4]
    assert str(found).splitlines()[0] == (
        "In accuracy (mean over 3 values of dataset), b, a and c tie for first place; b beats d."
    )
    assert str(found).count("1=") == 3


def test_a_baseline_and_a_metric_of_which_less_is_better():
    runs = sweep({"a": 0.1, "b": 0, "c": 0.001, "d": -0.1})
    assert bl.compare(runs, baseline="b").conclusion.endswith(
        "a beats the baseline b; c ties with it; d loses to it."
    )
    assert "d is best" in bl.compare(runs, metric="false_alarm_rate").conclusion


def test_a_wide_gap_on_few_folds_is_no_tie_and_one_fold_is_no_test():
    found = bl.compare(result([0.9, 0.9], strategy="a"), result([0.3, 0.6], strategy="b"))
    assert found.conclusion.endswith("a has the best mean; the lead over b could be chance.")
    found = bl.compare(result([0.9], strategy="a"), result([0.3], strategy="b"))
    assert "no test can tell" in found.conclusion and found.cells["p_value"].isna().all()


def test_other_keys_are_averaged_and_a_failed_job_does_not_tilt_the_table():
    runs = [*sweep({"a": 0.1, "b": 0.1}, features="f"), *sweep({"a": 0, "b": 0}, features="g")]
    found = bl.compare(runs, rows="strategy", columns="dataset")
    assert found.scores.shape == (2, 3) and "a mean over features" in str(found)
    assert {"strategy", "dataset", "features", "seed"} < set(found.repeats) & set(found.table)
    assert bl.compare(runs, baseline="a").scores.shape == (2, 6)

    found = bl.compare(runs[:-1], rows="strategy", columns="dataset")
    assert found.scores.loc["a", "z"] == pytest.approx(found.scores.loc["b", "z"])
    assert re.match("Left out: .*strategy=a dataset=z features=g", found.notes[0])


def test_sources_and_targets_are_shown_and_not_ranked():
    runs = [
        result([0.9 - abs(source - target) / 10], split__source=source, split__target=target)
        for source in (10, 9)
        for target in (10, 9)
    ]
    found = bl.compare(runs)
    assert found.scores.to_dict("index") == {
        "9": {"9": 0.9, "10": 0.8},
        "10": {"9": 0.8, "10": 0.9},
    }
    assert found.overall.empty and "no overall ranking" in found.conclusion


def test_a_run_of_the_first_release_is_set_beside_a_new_one():
    parts = {"features": "emd", "features._target_": "a.Emd", "noise__side": "both"}
    new = result(BASE + 0.1, strategy="margin", **parts)
    config = "{split: {_target_: S}, features: {_target_: a.Emd}, strategy: {_target_: a.Entropy}}"
    Path("config.yaml").write_text(config)
    old = replace(result(BASE + WOBBLE), output_dir=Path())
    del old.summary["settings"]
    assert "margin is best: it beats Entropy" in bl.compare(new, old).conclusion


def test_experiments_that_are_each_another_task_go_by_their_names():
    tasks = {"one": ("x", 1), "two": ("x", 2), "three": ("y", 1)}
    runs = [result(BASE, d, experiment=e, dataset=d, split__k=k) for e, (d, k) in tasks.items()]
    assert set(bl.compare(runs).scores.index) == set(tasks)


def test_a_numeric_key_is_the_x_axis():
    runs = [run for db in (10, None, -5, 0) for run in sweep({"a": 0, "b": 0}, "x", noise__db=db)]
    figure = bl.compare(runs).figures["scores"]
    assert [tick.get_text() for tick in figure.axes[0].get_xticklabels()] == [
        "-5",
        "0",
        "10",
        "none",
    ]
    assert [text.get_text() for text in figure.legends[0].texts] == ["a", "b"]


def test_a_metric_of_the_summary_is_shown_without_a_test():
    runs = [result(BASE, summary={"stop/rule/labels": n}, strategy=f"s{n}") for n in (30, 12)]
    found = bl.compare(*runs, result(BASE, strategy="other"), metric="stop/rule/labels")
    assert "s12 has the best mean" in found.conclusion and "has no stop/rule" in found.notes[0]


def test_a_leakage_run_is_compared_and_a_search_refused_with_the_reason():
    table = {"pipeline": ["main", "rival"] * 2, "split": ["load"] * 2 + ["bearing"] * 2}
    leakage = pd.DataFrame(table | {"accuracy": [0.6, 1, 0.5, 0.4]})
    found = bl.compare(replace(result(BASE), tables={"leakage": leakage}))
    assert found.scores.loc["rival"].to_dict() == {"bearing": 0.4, "load": 1}
    assert "split = bearing, main has the best mean" in found.conclusion
    search = replace(result(BASE, name="search"), tables={"trials": pd.DataFrame()})
    with pytest.raises(bl.BearingLabError, match="experiment=tuned"):
        bl.compare(search)
    assert "it is a search" in bl.compare(search, result(BASE)).notes[0]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"rows": "stratgy"}, "They differ in: dataset, strategy"),
        ({"rows": "strategy", "columns": "strategy"}, "both"),
        ({"baseline": "q"}, "one of the rows: 'a', 'b'"),
        ({"x": "strategy"}, "two or more numbers"),
        ({"metric": "repeat"}, "Choose from: accuracy, false_alarm_rate"),
    ],
)
def test_bad_options_name_the_choices(options, expected):
    with pytest.raises(bl.BearingLabError, match=expected):
        bl.compare(sweep({"a": 0, "b": 0}), **options)


@settings(max_examples=50, derandomize=True)
@given(st.text(r"ab\{}$&#^_%~[*" + "\n"))
def test_latex_obeys_nothing_in_a_name(name):
    harmless = r"\\text(backslash|asciitilde|asciicircum)\{\}|\\[{}$&#_%]|\{[\[*]\}"
    assert set(re.sub(harmless, "", escaped(name))) <= set("ab ")


@pytest.mark.slow
def test_the_files_keep_names_as_text_and_the_page_prints_whole(page):
    name = r"=<b>$\x$_" + "long" * 15
    bl.compare(sweep({name: 0.1, "b": 0}, "tuvwxy"), output_dir="out")
    assert r"\textbackslash{}x\$\_" in Path("out/comparison.tex").read_text()
    assert f"'{name}" in set(pd.read_csv("out/comparison_cells.csv")["strategy"])
    assert Path("out/comparison_scores_2.pdf").read_bytes().startswith(b"%PDF")
    page.set_viewport_size({"width": 680, "height": 900})  # A4, less the margins
    page.goto(Path("out/comparison.html").absolute().as_uri())
    page.emulate_media(media="print")
    assert page.inner_text("body").startswith("In accuracy") and not page.locator("b").count()
    assert page.evaluate("document.documentElement.scrollWidth") <= 680

    bl.compare(sweep({"a": 0}, "x"), output_dir="out")
    assert not list(Path("out").glob("*_2.*"))
