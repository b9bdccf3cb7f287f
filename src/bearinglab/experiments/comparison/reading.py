"""From what a run left behind to entries: every metric, wherever the run kept it."""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from bearinglab.domain.errors import BearingLabError
from bearinglab.evaluation.distinct_folds import DistinctFolds
from bearinglab.evaluation.intervals import Estimate
from bearinglab.experiments.comparison.entries import OWN_ARMS, Entry
from bearinglab.experiments.comparison.stored_folds import read_folds
from bearinglab.experiments.comparison.stored_settings import read_settings
from bearinglab.experiments.results.output import SUMMARY_VERSION
from bearinglab.experiments.results.run_result import RunResult

PER_REPEAT = ("curves", "final_scores", "scores")
TABLES = (*PER_REPEAT, "leakage", "trials", "folds", "bearings")
FILES = ("summary.json", "config.yaml", *(f"{name}.csv" for name in TABLES))
NAMING_COLUMNS = ("arm", "pipeline", "split", "repeat", "labels")
MOSTLY = 0.5


@dataclass(frozen=True)
class FinishedRun:
    """A run's summary and tables, from memory or from its folder."""

    summary: Mapping[str, Any]
    tables: Mapping[str, pd.DataFrame]
    settings: Mapping[str, Any]
    folds: DistinctFolds | None

    @classmethod
    def of_result(cls, result: RunResult) -> FinishedRun:
        tables = result.tables
        folds = DistinctFolds.from_table(tables["folds"]) if "folds" in tables else None
        return cls(result.summary, tables, read_settings(result.summary, result.output_dir), folds)

    @classmethod
    def read(cls, folder: Path) -> FinishedRun:
        try:
            summary = json.loads((folder / "summary.json").read_bytes())
            if summary["format_version"] > SUMMARY_VERSION:
                raise BearingLabError(f"{folder} is from a later release. Upgrade bearinglab.")
            paths = [folder / f"{name}.csv" for name in TABLES]
            tables = {path.stem: _read_table(path) for path in paths if path.exists()}
            repeats = [tables[name]["repeat"].nunique() for name in PER_REPEAT if name in tables]
            folds = read_folds(folder, repeats[0], summary["windows"]) if repeats else None
            return cls(summary, tables, read_settings(summary, folder), folds)
        except BearingLabError:
            raise
        except (OSError, ValueError, KeyError, TypeError, yaml.YAMLError) as error:
            raise BearingLabError(
                f"{folder} does not hold a finished run's scores ({error}). "
                "Give the output folder or the id of a `bearinglab run`."
            ) from error

    @property
    def name(self) -> str:
        return str(self.summary["name"])

    @property
    def objection(self) -> str | None:
        """Why this run cannot be compared by any metric."""
        if "trials" in self.tables:
            return (
                "it is a search, whose trials are scored on the folds that chose among them. "
                "Run its result with experiment=tuned, as `bearinglab tune` printed, "
                "and compare that run"
            )
        if not self.tables.keys() & {*PER_REPEAT, "leakage"}:
            return "it has no curves.csv, scores.csv or leakage.csv"
        return None

    @property
    def metrics(self) -> dict[str, float]:
        """The summary's metrics. A target that a curve never reached takes endless labels."""
        targets = self.settings.get("protocol.targets") or ()
        prefixes = [_prefix(arm) for arm in self._arms] if "curves" in self.tables else []
        missed = {
            f"{prefix}labels_to_{100 * target:g}": math.inf
            for prefix in prefixes
            for target in targets
        }
        return missed | dict(self.summary.get("metrics", {}))

    def metric_names(self) -> set[str]:
        """What `entries` can be asked for, but for the names of other arms' scores."""
        scored = [self.tables[name] for name in (*PER_REPEAT, "leakage") if name in self.tables]
        names = {*self.metrics, *(column for table in scored for column in table)}
        others = tuple(f"{arm}/" for arm in self._arms)
        return {
            name
            for name in names.difference(NAMING_COLUMNS)
            if not name.startswith(others) and not name.endswith(("_low", "_high"))
        }

    def entries(self, metric: str) -> list[Entry]:
        """One for each arm or pipeline that has the metric."""
        try:
            if metric in NAMING_COLUMNS:
                return []
            if metric in self.tables.get("leakage", ()):
                return list(self._by_split(metric))
            for name in PER_REPEAT:
                if metric in self.tables.get(name, ()):
                    return list(self._by_repeat(self.tables[name], metric))
            return list(self._from_summary(metric))
        except (ValueError, KeyError) as error:
            raise BearingLabError(
                f"The scores of {self.name} are damaged ({error}). Run it again."
            ) from error

    @property
    def _arms(self) -> list[str]:
        scored = (self.tables[name] for name in (*PER_REPEAT, "leakage") if name in self.tables)
        return list(_arm_column(next(scored)).unique())

    def _entry(self, arm: str, scores: np.ndarray, **fields: Any) -> Entry:
        summary, bearings = self.summary, self.tables.get("bearings")
        about = f"{summary['dataset']} data, {summary['windows']} windows."
        return Entry(
            self.name,
            summary["run_id"],
            (summary["dataset_digest"], summary["split_digest"]),
            f"{about} {summary['leakage_note']}",
            fields.pop("labels", ()),
            scores,
            arm=arm,
            settings=self.settings,
            windows=summary["windows"],
            bearings=frozenset(() if bearings is None else map(str, bearings["bearing"])),
            on_seen_bearings=summary.get("leakage", {}).get("bearing", 0) > MOSTLY,
            **fields,
        )

    def _by_repeat(self, table: pd.DataFrame, metric: str) -> Iterator[Entry]:
        for arm, rows in table.groupby(_arm_column(table), sort=False):
            labels: tuple[int, ...] = ()
            scores = rows[[metric]]
            if "labels" in rows:
                scores = rows.pivot(index="repeat", columns="labels", values=metric)
                labels = tuple(map(int, scores.columns))
            if scores.notna().any(axis=None):
                values = scores.to_numpy(float)
                yield self._entry(str(arm), values, labels=labels, stored_folds=self.folds)

    def _stated(self, arm: str, values: Mapping[str, float], name: str) -> Entry:
        ends = (values.get(f"{name}_{end}") for end in ("low", "high"))
        stated = Estimate(values[name], *ends)
        return self._entry(arm, np.array([[stated.mean]], dtype=float), stated=stated)

    def _from_summary(self, metric: str) -> Iterator[Entry]:
        metrics = self.metrics
        for arm in self._arms:
            if (name := _prefix(arm) + metric) in metrics:
                yield self._stated(arm, metrics, name)

    def _by_split(self, metric: str) -> Iterator[Entry]:
        """A leakage run counts as one run for each of its splits."""
        shared = {k: v for k, v in self.settings.items() if not k.startswith("split.")}
        strictest = self.tables["leakage"]["split"].iloc[-1]
        for _, row in self.tables["leakage"].dropna(subset=metric).iterrows():
            entry, split = self._stated(row["pipeline"], dict(row.dropna()), metric), row["split"]
            yield replace(
                entry,
                data=(entry.data[0], f"{entry.data[1]} {split}"),
                description=f"{self.summary['dataset']} data, {entry.windows} windows.",
                on_seen_bearings=split != strictest,
                settings=shared | {"split": split, "split.name": split},
            )


def _read_table(path: Path) -> pd.DataFrame:
    names = dict.fromkeys(("arm", "pipeline", "split", "bearing"), str)
    return pd.read_csv(path, converters=names)


def _arm_column(table: pd.DataFrame) -> pd.Series:
    return table["arm" if "arm" in table else "pipeline"]


def _prefix(arm: str) -> str:
    return "" if arm in OWN_ARMS else f"{arm}/"
