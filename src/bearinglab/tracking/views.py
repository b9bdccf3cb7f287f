"""Saved views of the MLflow UI that open on the learning curves.

A view is an experiment tag in the form that the UI's Share button writes. Left to itself, the UI
opens on a table, draws ten runs only, and puts the charts in the order of their names.
"""

import json
from typing import Any

from bearinglab.evaluation.metrics import CURVE_METRICS
from bearinglab.tracking.colours import colour_apart
from bearinglab.tracking.search import latest_sweep, sweep_runs
from bearinglab.tracking.store import Store, store_errors

SECTIONS = {
    "Learning curves": "",
    "Labels chosen at random": "random/",
    "Naive Bayes": "naive_bayes/",
}
CURVE_MARK = "random/accuracy"  # only a learning curve has this metric
NEWEST_RUNS_COLOURED = 100  # the UI's first page
MOST_IDS_IN_FILTER = 400  # what a tag has room for


def saved_views(store: Store, sweep: str | None = None) -> dict[str, str]:
    """Save the views, and return each one's title and the end of its address.

    The first shows `sweep` or else the latest sweep, if there is one. The last shows all runs.
    """
    sweep = sweep or latest_sweep(store)
    swept = sweep_runs(store, sweep) if sweep else []
    with store_errors():
        newest = store.client.search_runs([store.experiment_id], max_results=NEWEST_RUNS_COLOURED)
        runs = {run.info.run_id: run for run in [*swept, *newest]}
        colour_apart(store.client, list(runs.values()))
        pages = {}
        if sweep:
            pages[f"Sweep {sweep}"] = _saved(store, "sweep", _filter(sweep, swept), swept)
        return pages | {"All runs": _saved(store, "all-runs", "", newest)}


def _filter(sweep: str, runs: list[Any]) -> str:
    """By name where that finds them all, so that jobs that start later appear too."""
    is_named = "'" not in sweep and all(run.data.params.get("sweep") == sweep for run in runs)
    ids = ", ".join(f"'{run.info.run_id}'" for run in runs[:MOST_IDS_IN_FILTER])
    return f"params.sweep = '{sweep}'" if is_named else f"attributes.run_id IN ({ids})"


def _saved(store: Store, key: str, search: str, runs: list[Any]) -> str:
    # Runs that have not logged yet may still become curves.
    has_curves = any(CURVE_MARK in run.data.metrics or not run.data.metrics for run in runs)
    state = {"searchFilter": search, "runsHiddenMode": "SHOW_ALL"}
    charts = _curve_charts(len(runs), _label_range(store, runs)) if has_curves else {}
    tag = f"mlflow.sharedViewState.{key}"
    store.client.set_experiment_tag(store.experiment_id, tag, json.dumps(state | charts))
    mode = "CHART" if search or has_curves else "TABLE"
    query = f"workflowType=machine_learning&compareRunsMode={mode}&viewStateShareKey={key}"
    return f"#/experiments/{store.experiment_id}/runs?{query}"


def _label_range(store: Store, runs: list[Any]) -> dict[str, int]:
    """The curves' ends, if a holdout score would widen the axis. Else it follows growing curves."""
    curves = [run.info.run_id for run in runs if CURVE_MARK in run.data.metrics]
    if len(curves) == sum("accuracy" in run.data.metrics for run in runs):
        return {}
    steps = {
        point.step for run in curves for point in store.client.get_metric_history(run, CURVE_MARK)
    }
    return {"xMin": min(steps), "xMax": max(steps)} if len(steps) > 1 else {}


def _curve_charts(n_runs: int, label_range: dict[str, int]) -> dict[str, Any]:
    """The UI adds a chart for every other metric below these."""
    sections = [
        {
            "uuid": f"section-{number}",
            "name": name,
            "display": True,
            "isReordered": True,
            "columns": 1,
        }
        for number, name in enumerate(SECTIONS)
    ]
    charts = [
        {
            "uuid": f"chart-{prefix}{metric}",
            "type": "LINE",
            "metricKey": prefix + metric,
            "metricSectionId": section["uuid"],
            "runsCountToCompare": max(n_runs, NEWEST_RUNS_COLOURED),
            "xAxisKey": "step",
            "range": label_range,
            "scaleType": "linear",
            "xAxisScaleType": "linear",
            "lineSmoothness": 0,
        }
        for section, prefix in zip(sections, SECTIONS.values(), strict=True)
        for metric in CURVE_METRICS
    ]
    return {
        "compareRunSections": sections,
        "compareRunCharts": charts,
        "isAccordionReordered": True,
    }
