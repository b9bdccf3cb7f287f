"""The functions that `bearinglab` exports. All data here is simulated."""

import ast
import inspect
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import hydra
import numpy as np
import pandas as pd
import pytest
from helpers import SMALL, bearinglab, blobs, noise, shell, summary
from hydra.version import getbase
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import bearinglab as bl

X, Y = blobs(n_per_class=24)
GROUPS = np.arange(len(Y)) // 6
QUICK = {"queries": 3, "repeats": 2, "classifier": "gaussian_nb", "strategy": "margin"}


def curve(**options):
    return bl.learning_curve(X, Y, groups=GROUPS, **QUICK | options)


def test_every_export_is_listed_typed_and_has_an_example():
    nodes = ast.walk(ast.parse(inspect.getsource(bl)))
    typed = {node.asname for node in nodes if isinstance(node, ast.alias) and node.asname}
    assert typed == set(bl.__all__) == set(dir(bl))
    without_example = {name for name in bl.__all__ if ">>>" not in getattr(bl, name).__doc__}
    assert without_example <= {"Diagnosis"}  # `diagnose` shows one


@pytest.mark.parametrize("name", sorted(set(bl.__all__) - {"BearingLabError"}))
def test_a_notebook_can_show_the_signature_of_every_export(name):
    assert inspect.signature(getattr(bl, name)).parameters


@pytest.mark.slow
def test_by_default_nothing_is_printed_written_or_tracked(monkeypatch):
    monkeypatch.setenv("BEARINGLAB_CACHE", "cache")
    script = f"""
import sys, bearinglab as bl
assert not {{"numpy", "hydra"}} & set(sys.modules)
small = [*{SMALL}, "features=statistics", "classifier=gaussian_nb"]
bl.compare(bl.run(*small))
space = "+search.space.classifier.var_smoothing={{choices:[0.1]}}"
unsized = ["search.size=null", "search.space.classifier.n_estimators=null"]
bl.tune(*small, space, *unsized, "search.trials=1", "search.folds=1", "dataset.seconds=3")
assert not {{"mlflow", "matplotlib"}} & set(sys.modules)
"""
    done = shell(sys.executable, "-c", script)
    assert (done.stdout, done.stderr, list(Path().iterdir())) == ("", "", [])


def test_python_and_the_command_line_give_the_same_run(store):
    given = (*SMALL, "classifier=gaussian_nb")
    printed = bearinglab("run", *given, "output_dir=out")
    result = bl.run(*given)
    assert result.metrics == summary("out")["metrics"] and printed.startswith(str(result))
    assert (result.run_id, result.output_dir) == (None, None)

    reused = bl.run(*given, "skip_finished=true", track=True)
    assert reused.run_id == summary("out")["run_id"] and reused.output_dir.is_relative_to("outputs")
    assert reused.model.classes == result.model.classes
    table = bl.compare(result, Path("out"), reused.run_id).table
    assert table["rank"].tolist() == [1, 1] and table["area_vs_best_high"].tolist() == [0, 0]


def test_groups_stay_on_one_side_and_windows_are_rows():
    order = np.random.default_rng(0).permutation(len(Y))
    result = bl.learning_curve(pd.DataFrame(X[order]), Y[order], groups=GROUPS[order], **QUICK)
    asked, tested = result.tables["queries"].query("repeat == 0"), result.tables["predictions"]
    assert not set(GROUPS[order][asked.window]) & set(GROUPS[order][tested.window])
    assert asked.answer.tolist() == Y[order][asked.window].astype(str).tolist()
    expected = tested[["p_0", "p_1", "p_2"]].to_numpy()
    assert result.model.predict_proba(X[order][tested.window]) == pytest.approx(expected)
    assert "score is too high" in str(bl.learning_curve(X, Y, groups=None, **QUICK))


@pytest.mark.parametrize("function", [bl.learning_curve, bl.Arrays])
def test_groups_cannot_be_forgotten(function):
    with pytest.raises(TypeError, match="groups"):
        function(X, Y)


def test_windows_give_what_their_feature_table_gives():
    windows = np.random.default_rng(0).standard_normal((len(Y), 64)) * (1 + Y[:, None])
    raw = bl.learning_curve(windows, Y, GROUPS, features="statistics", rate_hz=1000, **QUICK)
    table = raw.model.extractor.transform(windows)
    assert raw.metrics == bl.learning_curve(table, Y, GROUPS, **QUICK).metrics
    assert raw.model.predict_proba(windows[:2]).shape == (2, 3)


def test_objects_serve_as_parts_and_are_left_unfitted():
    classifier = make_pipeline(StandardScaler(), LogisticRegression())
    assert curve(classifier=classifier).metrics["accuracy"] > 0.8
    assert not hasattr(classifier[-1], "coef_")

    space = "+search.space.classifier.logisticregression.alpha={choices:[1e9,1.0]}"
    unsized = ["search.size=null", "search.space.classifier.n_estimators=null", "search.folds=1"]
    parts = {"dataset": bl.Arrays(X, Y, GROUPS), "classifier": classifier, "protocol": "holdout"}
    tuned = bl.tune(space, *unsized, "search.trials=4", "search.metric=confident_accuracy", **parts)
    assert tuned.params == {"classifier.logisticregression.alpha": 1.0} and len(tuned.trials) == 4


def test_recordings_in_memory_are_a_dataset():
    recordings = (noise(f"{label}{n}", label) for label in "ab" for n in range(3))
    parts = {"features": "statistics", "classifier": "gaussian_nb", "protocol": "holdout"}
    assert "12 windows from 6 recordings" in str(bl.run("repeats=2", dataset=recordings, **parts))


def test_threads_inside_a_users_own_hydra_leave_it_as_it_was():
    Path("config.yaml").write_text("mine: 1")
    with hydra.initialize_config_dir(str(Path.cwd()), version_base="1.2"):
        with ThreadPoolExecutor(3) as threads:
            results = list(threads.map(lambda seed: curve(seed=seed).metrics, [1, 2, 1]))
        assert hydra.compose("config") == {"mine": 1} and str(getbase()) == "1.2"
    assert results[0] == results[2] != results[1]


def test_a_notebook_gets_figures_and_users_text_stays_text():
    labels = np.array(["<script>", r"$\frac$", "c"])[Y]
    result = bl.learning_curve(X, labels, GROUPS, name="<script>", **QUICK)
    for shown in (result, bl.compare(result)):
        page = shown._repr_html_()
        assert "<script>" not in page and "&lt;script&gt;" in page and "<img" in page


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"features": "statistics"}, "give rate_hz"),
        ({"rate_hz": 1000}, "Choose features"),
        ({"classifier": "forrest"}, "Choose from: calibrated"),
        ({"classifier": LogisticRegression}, r"LogisticRegression\(\)"),
        ({"classifier": LogisticRegression(), "overrides": ["classifier.C=3"]}, "as an object"),
        ({"overrides": ["window.overlap=0.5"]}, "not cut again"),
        ({"overrides": ["skip_finished=true"]}, "track=True"),
        ({"overrides": ["protocol=holdout"]}, "queries"),
        ({"queries": 0}, "queries is 0"),
    ],
)
def test_a_bad_call_names_its_cause(options, expected):
    with pytest.raises(bl.BearingLabError, match=expected):
        curve(**options)
