"""A comparison as a table, terminal text and an HTML page."""

import math
import re
from collections import Counter
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from bearinglab.evaluation.intervals import Estimate
from bearinglab.experiments.comparison.ranking import Entry, comparable_groups, measures, ranks
from bearinglab.experiments.results.written_files import comparison_outputs
from bearinglab.reports.notebook import report_html
from bearinglab.reports.pages import write_page
from bearinglab.reports.tables import text_table, write_csv

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CURVES_SHOWN, BARS_SHOWN = 8, 20
FOLDS_UNKNOWN = (
    "These runs did not record which repeats used the same fold, so the means are over repeats "
    "and there are no intervals. To get them, run any one of them again and compare it too."
)


class Comparison:
    """The result of `compare`. Printing it gives the command's report.

    Attributes
    ----------
    table : a DataFrame with a row per run and the columns of comparison.csv. Runs with the same
        data, splits and label counts form a `group`, and `rank` counts within it
    figures : a Matplotlib figure for each group, drawn when first asked for
    notes : sentences on what was left out or ranked apart
    output_dir : where the files are, or None

    Examples
    --------
    >>> import bearinglab
    >>> run = bearinglab.learning_curve([[0], [1], [8], [9]] * 5, list("aabb") * 5, queries=2)
    >>> bearinglab.compare(run).table.columns[:4].tolist()
    ['group', 'rank', 'name', 'area']
    """

    def __init__(
        self, entries: list[Entry], left_out: list[str], metric: str, target: float
    ) -> None:
        self.metric, self.target = metric, target
        self.output_dir: Path | None = None
        self._groups = comparable_groups(_named_apart(entries))
        self._sections, records = [], []
        for number, group in enumerate(self._groups, start=1):
            found = [measures(entry, group[0], target) for entry in group]
            title = f"Group {number}{_distinction(group[0], entries)}: {group[0].description}"
            title += f" {group[0].stored_folds or FOLDS_UNKNOWN}"
            self._sections.append(_section(title, group, found, metric, target))
            records += [{"group": number} | record for record in _records(group, found)]
        self.table = pd.DataFrame(records).replace([math.inf, -math.inf], math.nan)
        self.notes = [f"Left out: {name}" for name in left_out]
        if len(self._groups) > 1:
            self.notes.append(
                "The groups differ in data, splits or label counts, so each is ranked alone."
            )

    @cached_property
    def figures(self) -> dict[str, "Figure"]:
        numbered = enumerate(self._groups, start=1)
        return {f"group_{number}": _figure(group, self.metric) for number, group in numbered}

    def write(self, folder: str | Path) -> None:
        """Write comparison.csv and comparison.html to `folder`."""
        drawn = zip(self._sections, self.figures.values(), strict=True)
        sections = [section | {"figure": figure} for section, figure in drawn]
        content = {"notes": self.notes, "metric": self.metric, "target": self.target}
        with comparison_outputs(Path(folder)).writing() as scratch:
            write_csv(self.table, scratch / "comparison.csv")
            write_page("comparison", scratch / "comparison.html", sections=sections, **content)
        self.output_dir = Path(folder)

    def __repr__(self) -> str:
        tables = [f"{s['title']}\n{text_table(s['header'], s['rows'])}\n" for s in self._sections]
        page = [f"Report: {self.output_dir / 'comparison.html'}"] if self.output_dir else []
        return "\n".join([*tables, *self.notes, *page])

    def _repr_html_(self) -> str:
        return report_html(repr(self), self.figures)


def _records(group: list[Entry], found: list[dict[str, Estimate]]) -> list[dict[str, Any]]:
    records = []
    for rank, entry, values in zip(ranks(group), group, found, strict=True):
        numbers = {key: round(value, 6) for key, value in Estimate.as_metrics(values).items()}
        folds = entry.stored_folds.count if entry.stored_folds else None
        record = {"rank": rank, "name": entry.name, **numbers}
        records.append(record | {"run_id": entry.run_id, "folds": folds})
    return records


def _figure(group: list[Entry], metric: str) -> "Figure":
    from bearinglab.reports import figures

    if not group[0].labels:
        finals = {each.name: each.folds.estimate(each.scores[:, -1]) for each in group[:BARS_SHOWN]}
        return figures.score_bars(finals, metric, "", "")
    curves = {
        entry.name: dict(zip(entry.labels, map(entry.folds.estimate, entry.scores.T), strict=True))
        for entry in group[:CURVES_SHOWN]
    }
    return figures.learning_curves({metric: curves}, "", "")


def _named_apart(entries: list[Entry]) -> list[Entry]:
    uses = Counter(entry.name for entry in entries)
    return [
        replace(entry, name=f"{entry.name} ({entry.run_id[:8]})") if uses[entry.name] > 1 else entry
        for entry in entries
    ]


def _distinction(entry: Entry, entries: list[Entry]) -> str:
    """What sets this entry's group apart from the others."""

    def traits(each: Entry) -> list[str]:
        labels = each.labels
        counts = f"{labels[0]} to {labels[-1]} labels in {len(labels) - 1} steps" if labels else ""
        return [f"data {each.data[0][:6]}", f"splits {each.data[1][:6]}", counts or "no curve"]

    by_trait = zip(traits(entry), *map(traits, entries), strict=True)
    differing = [values[0] for values in by_trait if len(set(values)) > 1]
    return f" ({', '.join(differing)})" if differing else ""


def _section(
    title: str, group: list[Entry], found: list[dict[str, Estimate]], metric: str, target: float
) -> dict[str, Any]:
    headings = {"area": "area", "labels": f"labels to {target:g}", "final": f"final {metric}"}
    rows = [
        [rank, entry.name, *(_cell(*measure, entry is group[0]) for measure in values.items())]
        for rank, entry, values in zip(ranks(group), group, found, strict=True)
    ]
    return {
        "title": title,
        "header": ["rank", "run", *(headings.get(name, "vs best") for name in found[0])],
        "rows": rows,
    }


def _cell(name: str, value: Estimate, is_first: bool) -> str:
    is_difference = name.endswith("_vs_best")
    if is_difference and (is_first or not math.isfinite(value.mean)):
        return ""
    if math.isinf(value.mean):
        return "not reached"
    text = format(value, f"{'+' if is_difference else ''}.{0 if 'labels' in name else 3}f")
    # On some of the plausible mean curves, the target is never reached.
    return re.sub("[+-]?inf", "unknown" if is_difference else "not reached", text)
