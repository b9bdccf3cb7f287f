"""The metrics, tables, figures and report of a learning curve."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bearinglab.domain.windows import Windows
from bearinglab.evaluation.intervals import Estimate
from bearinglab.evaluation.metrics import CURVE_METRICS, curve_scores, full_scores
from bearinglab.evaluation.over_bearings import PREFIX as OVER_BEARINGS
from bearinglab.experiments.arm import Arm
from bearinglab.experiments.array_survey import TableModel
from bearinglab.experiments.definition import Job, Outcome
from bearinglab.experiments.results.per_bearing import (
    bearing_intervals,
    over_bearings_heading,
    per_bearing,
    pooled_confusion,
)
from bearinglab.model.fault_model import FaultModel
from bearinglab.reports.later import later
from bearinglab.reports.tables import text_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PREFIXES = {"active": "", "random": "random/", "naive_bayes": "naive_bayes/"}


class CurveResults:
    def __init__(
        self,
        job: Job,
        labels: list[int],
        repeats: list[dict[str, Arm]],
        targets: Iterable[float],
        rules: list[str],
    ) -> None:
        self._targets, self._rules = list(targets), rules
        self.job, self.labels, self.repeats = job, labels, repeats
        self._estimates: dict[tuple[str, str, int], Estimate] = {}

    def estimate(self, arm: str, metric: str, labels: int) -> Estimate:
        if (key := (arm, metric, labels)) not in self._estimates:
            iteration = self.labels.index(labels)
            scores = [arms[arm].scores[iteration][metric] for arms in self.repeats]
            self._estimates[key] = self.job.distinct.estimate(scores)
        return self._estimates[key]

    def metrics_at(self, labels: int) -> dict[str, float]:
        metrics: dict[str, float] = {}
        for arm, prefix in PREFIXES.items():
            for metric in CURVE_METRICS:
                metrics |= self.estimate(arm, metric, labels).metrics(prefix + metric)
        return metrics

    def gain(self, metric: str) -> Estimate:
        """Active minus random, paired by repeat and averaged over every queried iteration."""
        difference = self._scores("active", metric) - self._scores("random", metric)
        # Both arms share their start: given labels, or an initial set, which has no scores.
        first = int(self.labels[0] == 0 or np.isnan(self.repeats[0]["active"].answers[0].score))
        return self.job.distinct.estimate(difference[:, first:].mean(axis=1), lowest=-1)

    def labels_to(self, arm: str, target: float) -> int | None:
        """Where the mean accuracy first reaches `target`."""
        enough = (n for n in self.labels if self.estimate(arm, "accuracy", n).mean >= target - 1e-9)
        return next(enough, None)

    def stop(self, rule: str) -> dict[str, Estimate]:
        """What ending by this rule would have saved and cost. If it never does, the budget ends."""
        iterations = [arms["active"].stops.get(rule, -1) for arms in self.repeats]
        accuracy = self._scores("active", "accuracy")
        at_stop = accuracy[np.arange(len(accuracy)), iterations]
        return {
            "labels": self.job.distinct.estimate(np.array(self.labels)[iterations], highest=np.inf),
            "accuracy": self.job.distinct.estimate(at_stop),
            "accuracy_given_up": self.job.distinct.estimate(accuracy[:, -1] - at_stop, lowest=-1),
        }

    def whole_curve_metrics(self) -> dict[str, float]:
        metrics: dict[str, float] = {"folds": self.job.distinct.count}
        metrics |= Estimate.as_metrics(self._over_bearings, OVER_BEARINGS)
        for metric in CURVE_METRICS:
            metrics |= self.gain(metric).metrics(f"gain/{metric}")
        for rule in self._rules:
            metrics |= Estimate.as_metrics(self.stop(rule), f"stop/{rule}/")
        for name, prefix in PREFIXES.items():
            final = self.job.distinct.by_name(self._final_scores[name])
            metrics |= Estimate.as_metrics(
                {m: e for m, e in final.items() if m not in CURVE_METRICS}, prefix
            )
            for target in self._targets:
                if needed := self.labels_to(name, target):
                    metrics[f"{prefix}labels_to_{100 * target:g}"] = needed
        return metrics

    def outcome(self) -> Outcome:
        first = self.repeats[0]["active"]
        return Outcome(
            report=self._report(),
            tables={
                "curves": self.curves(),
                "mean_curves": pd.DataFrame(
                    {"labels": labels, **self.metrics_at(labels)} for labels in self.labels
                ),
                "final_scores": pd.DataFrame(
                    {"arm": name, "repeat": repeat, **scores}
                    for name, repeats in self._final_scores.items()
                    for repeat, scores in enumerate(repeats)
                ),
                "queries": self._queries(),
                "folds": self.job.distinct.table(),
                "bearings": per_bearing(self.job, self._predicted),
                "predictions": self._predictions(first),
            },
            figures=self._figures(),
            model=self._model(first),
        )

    @cached_property
    def _final_scores(self) -> dict[str, list[dict[str, float]]]:
        """For each arm, every repeat's scores at the end of the curve."""
        classes, healthy = self.job.windows.classes, self.job.healthy
        return {
            name: [
                full_scores(arms[name].truth, arms[name].test_probabilities(), classes, healthy)
                for arms in self.repeats
            ]
            for name in PREFIXES
        }

    @cached_property
    def _predicted(self) -> list[np.ndarray]:
        """Each repeat's test probabilities at the end of the active arm."""
        return [arms["active"].test_probabilities() for arms in self.repeats]

    @cached_property
    def _over_bearings(self) -> dict[str, Estimate]:
        return bearing_intervals(self.job, self._predicted, curve_scores)

    def _model(self, arm: Arm) -> FaultModel | TableModel | None:
        pool = arm.learner.pool
        if pool.model is None:
            return None
        training = self.job.windows.subset(self.job.folds[0].train)
        return self.job.model(training, pool.model, pool.features)

    def _scores(self, arm: str, metric: str) -> np.ndarray:
        """Shape (n_repeats, n_iterations)."""
        return np.array([[scores[metric] for scores in arms[arm].scores] for arms in self.repeats])

    def _report(self) -> str:
        last = self.labels[-1]
        rows = [[arm, *(self.estimate(arm, m, last) for m in CURVE_METRICS)] for arm in PREFIXES]
        if self._over_bearings:
            heading = f"  {over_bearings_heading(self.job)}"
            rows.insert(1, [heading, *(self._over_bearings[m] for m in CURVE_METRICS)])
        rows.append(["mean gain over random", *(f"{self.gain(m):+.3f}" for m in CURVE_METRICS)])
        header = [f"{last} labels", *CURVE_METRICS]
        lines = [text_table(header, rows), "", str(self.job.distinct), *self.job.healthy_notes]
        for target in self._targets:
            needed = (f"{arm} {self.labels_to(arm, target) or f'over {last}'}" for arm in PREFIXES)
            lines.append(f"Labels to {100 * target:g}% accuracy: {', '.join(needed)}.")
        for rule in self._rules:
            stop = self.stop(rule)
            never = sum(rule not in arms["active"].stops for arms in self.repeats)
            given_up = stop["accuracy_given_up"]
            cost = f"{stop['labels'].mean:.0f} labels, accuracy given up {given_up:+.3f}"
            if never == len(self.repeats):
                cost = "not met within the budget"
            elif never:
                cost += f"; {never} of {len(self.repeats)} repeats ran to the budget"
            lines.append(f"Stopping rule {rule}: {cost}.")
        return "\n".join(lines).rstrip()

    def curves(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"arm": name, "repeat": repeat, "labels": labels, **scores}
            for name in PREFIXES
            for repeat, arms in enumerate(self.repeats)
            for labels, scores in zip(self.labels, arms[name].scores, strict=False)
        )

    def _queries(self) -> pd.DataFrame:
        queries = pd.DataFrame(
            [
                (name, repeat, labels, *answer)
                for name in PREFIXES
                for repeat, arms in enumerate(self.repeats)
                for labels, answer in enumerate(arms[name].answers, start=1)
            ],
            columns=["arm", "repeat", "labels", "window", "score", "answer"],
        )
        return queries.join(_origins(self.job.windows, queries["window"].to_numpy()))

    def _predictions(self, arm: Arm) -> pd.DataFrame:
        """The logged model's probabilities on its own test side."""
        windows, test = self.job.windows, self.job.folds[0].test
        columns = [f"p_{name}" for name in windows.classes]
        probabilities = pd.DataFrame(arm.test_probabilities(), columns=columns)
        return pd.DataFrame({"window": test}).join([_origins(windows, test), probabilities])

    def _figures(self) -> dict[str, Callable[[], Figure]]:
        name, note = self.job.title, f"{self.job.distinct} {self.job.leakage}"
        panels = {
            metric: {
                arm: {labels: self.estimate(arm, metric, labels) for labels in self.labels}
                for arm in PREFIXES
            }
            for metric in CURVE_METRICS
        }
        counts, classes = pooled_confusion(self.job, self._predicted), self.job.windows.classes
        return {
            "learning_curve": later("learning_curves", panels, name, note),
            "confusion_matrix": later("confusion", counts, classes, name, note),
        }


def _origins(windows: Windows, rows: np.ndarray) -> pd.DataFrame:
    chosen = windows.subset(rows)
    return pd.DataFrame(
        {
            "recording": chosen.column(lambda info: info.name),
            "start": chosen.start,
            "label": chosen.column(lambda info: info.label),
        }
    )
