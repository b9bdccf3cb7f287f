"""What a run or a search gives back."""

from __future__ import annotations  # or inspect.signature would look up unimported names

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from bearinglab.experiments.array_survey import TableModel
from bearinglab.model.fault_model import FaultModel
from bearinglab.model.folder import load_model
from bearinglab.reports.notebook import report_html

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(eq=False, repr=False)
class RunResult:
    """The result of `run` or `learning_curve`. Printing it gives the command's report.

    Attributes
    ----------
    name
        What comparisons call the run.
    report
        The text that the command prints.
    metrics
        The final value of each metric; `NAME_low` and `NAME_high` bound its 95% interval.
    scores
        The same as a DataFrame, with a row per metric and the columns mean, low and high.
    tables
        DataFrames by name. A learning curve has curves, mean_curves, final_scores, queries, folds,
        bearings and predictions; a holdout run has scores, folds and bearings.
    figures
        Matplotlib figures by name, drawn when first asked for.
    model
        Has `classes` and `predict_proba`, from (n_rows, n_samples) or, for a feature table,
        (n_rows, n_features) to (n_rows, n_classes). None if the protocol gives none.
    summary
        The content of summary.json, with the data's digests and the leakage.
    output_dir
        The folder with the run's files, or None.
    run_id
        The MLflow run, or None.

    Examples
    --------
    >>> import bearinglab
    >>> X, y = [[0], [1], [8], [9]] * 5, list("aabb") * 5
    >>> result = bearinglab.learning_curve(X, y, groups=None, queries=2)
    >>> result.scores.loc["accuracy", "mean"].item(), result.model.classes
    (1.0, ['a', 'b'])
    """

    report: str
    summary: Mapping[str, Any]
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    drawings: Mapping[str, Callable[[], Figure]] = field(default_factory=dict)
    fitted: FaultModel | TableModel | None = None
    output_dir: Path | None = None
    run_id: str | None = None

    @classmethod
    def reused(cls, folder: Path, report: str) -> RunResult:
        """The finished run whose files were copied to `folder`. Its figures are those files."""
        summary = json.loads((folder / "summary.json").read_bytes())
        paths = [folder / name for name in summary["files"] if name.endswith(".csv")]
        tables = {path.stem: pd.read_csv(path) for path in paths}
        return cls(report, summary, tables, output_dir=folder, run_id=summary["run_id"])

    @property
    def name(self) -> str:
        return str(self.summary["name"])

    @property
    def metrics(self) -> dict[str, float]:
        return dict(self.summary["metrics"])

    @property
    def scores(self) -> pd.DataFrame:
        metrics = self.metrics
        ends = {f"{name}_{end}" for name in metrics for end in ("low", "high")}
        rows = {
            name: (mean, metrics.get(f"{name}_low"), metrics.get(f"{name}_high"))
            for name, mean in metrics.items()
            if name not in ends
        }
        return pd.DataFrame.from_dict(rows, "index", float, ["mean", "low", "high"])

    @cached_property
    def figures(self) -> dict[str, Figure]:
        return {name: draw() for name, draw in self.drawings.items()}

    @cached_property
    def model(self) -> FaultModel | TableModel | None:
        is_saved = "model/model.json" in self.summary.get("files", ())
        if self.fitted is None and is_saved and self.output_dir:
            return load_model(self.output_dir / "model")
        return self.fitted

    def __repr__(self) -> str:
        return self.report

    def _repr_html_(self) -> str:
        return report_html(self.report, self.figures)


@dataclass(eq=False, repr=False)
class TuneResult(RunResult):
    """The result of `tune`: a `RunResult` without a model, and with the choice.

    Attributes
    ----------
    params
        The chosen value of each searched key; empty if another worker gives the result.
    trials
        A DataFrame with a row per trial: its settings, state and validation score.

    Examples
    --------
    >>> import bearinglab
    >>> data = bearinglab.Arrays([[0], [1], [8], [9]] * 9, list("aabb") * 9, groups=None)
    >>> result = bearinglab.tune("protocol=holdout", "search.trials=1", dataset=data)
    >>> result.params, result.metrics["test/accuracy"]
    ({'classifier.n_estimators': 500}, 1.0)
    """

    params: Mapping[str, Any] = field(default_factory=dict)

    @property
    def trials(self) -> pd.DataFrame:
        return self.tables.get("trials", pd.DataFrame())
