"""A comparison's tables as text, for the terminal, the page and LaTeX alike."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from bearinglab.evaluation.intervals import Estimate
from bearinglab.experiments.comparison.entries import Entry, decimals
from bearinglab.experiments.comparison.layout import Heading
from bearinglab.experiments.comparison.ranking import labels_needed
from bearinglab.experiments.comparison.standings import OVERALL, Standing, Standings

SMALLEST_P = 0.001


class Shown(NamedTuple):
    """One cell."""

    value: str = ""
    interval: str = ""
    remark: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, self))


@dataclass(frozen=True)
class ShownTable:
    """The first column names the rows."""

    title: str
    header: list[str]
    rows: list[list[Shown]]

    def in_parts(self, most_columns: int) -> list[ShownTable]:
        """Tables of about equal width that each repeat the first column."""
        count = len(self.header) - 1
        width = math.ceil(count / math.ceil(count / most_columns))
        return [
            replace(
                self,
                header=[self.header[0], *self.header[start : start + width]],
                rows=[[row[0], *row[start : start + width]] for row in self.rows],
            )
            for start in range(1, count + 1, width)
        ]


def scores_table(standings: Standings, measure: str, metric: str) -> ShownTable:
    """The pooled scores with their verdicts, then the mean rank and the place."""
    spec, rows = f".{decimals(metric)}f", standings.ordered_rows()
    table = _table(
        standings,
        measure[0].upper() + measure[1:],
        list(standings.of),
        lambda column, row: _shown((s := standings.of[column][row]).score, spec, s.verdict),
    )
    places = [standings.place(row) for row in rows]
    extra: dict[str, list[object]] = {
        "mean rank": [rank and f"{rank:.2f}" for rank in map(standings.mean_rank, rows)],
        "place": [place and f"{place}{'=' * (places.count(place) > 1)}" for place in places],
    }
    for heading, texts in extra.items():
        if any(texts):
            table.header.append(heading)
            for cells, text in zip(table.rows, texts, strict=True):
                cells.append(Shown(str(text or "")))
    return table


def differences_table(standings: Standings, metric: str) -> ShownTable:
    """Each row minus the baseline or the column's best, with the corrected p."""
    spec, baseline = f"+.{decimals(metric)}f", standings.baseline
    title = f"Difference from {baseline.text if baseline else 'the best mean of the column'}"
    return _table(
        standings,
        title,
        standings.ranked,
        lambda column, row: _difference(standings.of[column][row], spec),
    )


def curve_tables(standings: Standings, metric: str, target: float) -> list[ShownTable]:
    """Where the mean curves end, and where they reach `target`."""
    cells = standings.grid.cells
    columns = [c for c in cells if any(cell.pooled.labels for cell in cells[c].values())]

    def table(title: str, measure: Callable[[Entry], Estimate], spec: str) -> ShownTable:
        def shown(column: Heading, row: Heading) -> Shown:
            pooled = cells[column][row].pooled
            return _shown(measure(pooled), spec) if pooled.labels else Shown()

        return _table(standings, title, columns, shown)

    return [
        table(f"Final {metric}", lambda entry: entry.folds.estimate(entry.scores[:, -1]), ".3f"),
        table(f"Labels to {target:g}", lambda entry: labels_needed(entry, target), ".0f"),
    ]


def _table(
    standings: Standings,
    title: str,
    columns: list[Heading],
    shown: Callable[[Heading, Heading], Shown],
) -> ShownTable:
    layout = standings.grid.layout
    rows = [
        [Shown(row.text), *(shown(c, row) if row in standings.of[c] else Shown() for c in columns)]
        for row in standings.ordered_rows()
    ]
    if layout.columns:
        title += f", by {', '.join(layout.columns)}"
    header = [column.text or "mean" for column in columns]
    if OVERALL in columns and header.count(OVERALL.text) > 1:
        header[-1] = "mean of columns"
    filled = [row for row in rows if any(map(any, row[1:]))]
    return ShownTable(title, [layout.rows_title, *header], filled)


def _shown(estimate: Estimate, spec: str, remark: str = "") -> Shown:
    # A target may be reached late or never.
    text = re.sub("[+-]?inf", "not reached", format(estimate, spec))
    value, bracket, interval = text.partition(" [")
    return Shown(value, bracket.strip() + interval, remark)


def _difference(standing: Standing, spec: str) -> Shown:
    p, difference = standing.p_adjusted, standing.difference
    if difference is None or not math.isfinite(difference.mean):
        return Shown()
    remark = f"p<{SMALLEST_P}" if p < SMALLEST_P else f"p={p:.3f}"
    return _shown(difference, spec.replace("+", "+z"), "" if math.isnan(p) else remark)
