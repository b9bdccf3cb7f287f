"""What the UI has to draw: few metrics, telling names, distinct colours, curves first."""

import json

import pytest
from helpers import all_runs
from hypothesis import given
from hypothesis import strategies as st

from bearinglab.config.invocation import Invocation
from bearinglab.evaluation.metrics import CURVE_METRICS
from bearinglab.experiments.results.shown_metrics import is_shown
from bearinglab.tracking.colours import COLOUR_TAG, colour
from bearinglab.tracking.run import MAX_METRICS, tracked_run
from bearinglab.tracking.views import saved_views


def view(store, page):
    tags = store.client.get_experiment(store.experiment_id).tags
    return json.loads(tags["mlflow.sharedViewState." + page.rpartition("=")[2]])


def logged(store, steps, metrics=("accuracy", "random/accuracy"), **tags):
    with tracked_run(store, "run", tags) as run:
        run.log_params({"sweep": tags["sweep"]} if "sweep" in tags else {})
        run.log_steps({step: dict.fromkeys(metrics, 0.5) for step in steps})
    return run


def test_mlflow_gets_forty_metrics_and_the_summary_all(store):
    run = logged(store, [1, 2], [f"score_{number}" for number in range(99)])
    assert len(run.latest) == 99 and len(all_runs()[0].data.metrics) == MAX_METRICS == 40
    assert len(store.client.get_metric_history(run.id, "score_39")) == 2


@given(st.integers(2, 300))
def test_no_number_of_classes_crowds_out_a_rival(n_classes):
    scores = [*CURVE_METRICS, "balanced_accuracy", "calibration_error", "macro_auroc"]
    scores += ["false_alarm_rate", *(f"auroc_{code}" for code in range(n_classes))]
    prefixes = ["", "over_bearings/", "published/", "published/over_bearings/"]
    names = [p + s + end for p in prefixes for s in scores for end in ("", "_low", "_high")]
    shown = [name for name in names if is_shown(name, n_classes)]
    assert "published/macro_auroc" in shown and len(shown) <= MAX_METRICS


def test_each_job_of_a_large_sweep_has_its_own_colour():
    assert len(set(map(colour, range(300)))) == 300


def test_the_first_view_is_the_latest_sweep_in_distinct_colours(store):
    logged(store, [8, 9], sweep="1", **{COLOUR_TAG: colour(0)})
    reused = logged(store, [8, 9], sweep="1", reused_in="2", **{COLOUR_TAG: colour(1)})
    latest = logged(store, [8, 12], sweep="2", **{COLOUR_TAG: colour(1)})
    logged(store, [3000], ["accuracy"])  # a holdout run, as release 0.1.0 logged it
    pages = saved_views(store)
    assert list(pages) == ["Sweep 2", "All runs"]
    assert len({run.data.tags[COLOUR_TAG] for run in all_runs()}) == 4

    sweep, everything = (view(store, page) for page in pages.values())
    assert sweep["compareRunCharts"][0]["metricKey"] == "accuracy"
    found = store.client.search_runs([store.experiment_id], sweep["searchFilter"])
    assert {run.info.run_id for run in found} == {reused.id, latest.id}
    assert everything["compareRunCharts"][0]["range"] == {"xMin": 8, "xMax": 12}
    assert view(store, saved_views(store, "1")["Sweep 1"])["searchFilter"] == "params.sweep = '1'"


@pytest.mark.parametrize(
    ("overrides", "swept", "title"),
    [
        ("", "", "run"),
        ("experiment=al_forest repeats=2 strategy=margin", "", "margin repeats=2 al_forest"),
        ("name=mine window.samples=99 dataset.seed=1", "", "mine samples=99 dataset.seed=1"),
        ("name=mine repeats=2 strategy=margin", "strategy", "margin mine"),
        ("experiment=al_forest seed=1", "seed experiment", "al_forest seed=1"),
    ],
)
def test_a_name_begins_with_what_differs(overrides, swept, title):
    call = Invocation.of_call("config", overrides.split())
    assert Invocation(call.config, call.overrides, {}, swept_keys=swept.split()).title == title
