"""A comparison as tidy DataFrames, with a column for each varied key."""

import math
from typing import Any

import pandas as pd

from bearinglab.evaluation.intervals import Estimate
from bearinglab.experiments.comparison import keys
from bearinglab.experiments.comparison.entries import Entry
from bearinglab.experiments.comparison.grid import Grid
from bearinglab.experiments.comparison.layout import Heading
from bearinglab.experiments.comparison.standings import OVERALL, Standings


def varied(grid: Grid, entry: Entry) -> dict[str, Any]:
    """The entry's value of each key that the comparison varies."""
    layout = grid.layout
    names = [*layout.rows, *layout.columns, *layout.averaged, "seed"]
    found = zip(names, keys.values(entry, names), strict=True)
    return {name: None if value == keys.ABSENT else value for name, value in found}


def scores_frame(standings: Standings, metric: str) -> pd.DataFrame:
    """The means alone, in the table's rows and columns."""
    rows, columns = standings.ordered_rows(), standings.grid.columns
    means = [
        [standings.of[c][row].score.mean if row in standings.of[c] else math.nan for c in columns]
        for row in rows
    ]
    names = [column.text or metric for column in columns]
    title = ", ".join(standings.grid.layout.columns) or None
    return pd.DataFrame(means, _index(standings, rows), pd.Index(names, name=title))


def cells_frame(standings: Standings, metric: str) -> pd.DataFrame:
    """A row for each cell of the table."""
    grid, records = standings.grid, []
    for column, cells in grid.cells.items():
        for row, cell in cells.items():
            settings = dict.fromkeys(grid.layout.rows) | dict(row.settings + column.settings)
            runs = len({entry.run_id for entry in cell.entries})
            folds = cell.folds.count if cell.pooled.stored_folds else None
            record = settings | {"arm": cell.entries[0].arm, "metric": metric}
            record |= _standing(standings, column, row)
            records.append(record | {"runs": runs, "folds": folds})
    return _frame(records)


def overall_frame(standings: Standings) -> pd.DataFrame:
    """A row for each row of the table, with what the conclusion rests on."""
    column = standings.deciding
    if column is None:
        return pd.DataFrame()
    rows = [row for row in standings.ordered_rows() if row in standings.of[column]]
    records = [
        _standing(standings, column, row)
        | {"mean_rank": standings.mean_rank(row), "place": standings.place(row)}
        for row in rows
    ]
    table = _frame(records).set_axis(_index(standings, rows))
    return table.drop(columns="rank" if column == OVERALL else "mean_rank")


def repeats_frame(grid: Grid, metric: str) -> pd.DataFrame:
    """A row for each repeat of each arm of each run. `fold` counts within a cell."""
    records = []
    for cell in (cell for cells in grid.cells.values() for cell in cells.values()):
        folds = iter(cell.folds.fold_of_repeat)
        for entry in cell.entries:
            named = varied(grid, entry) | {"arm": entry.arm, "metric": metric}
            for repeat, (score, final) in enumerate(
                zip(entry.area, entry.scores[:, -1], strict=True)
            ):
                fold = next(folds) if cell.pooled.stored_folds else None
                place = {"repeat": None if entry.stated else repeat, "fold": fold}
                scores = {"score": score, "final": final, "run_id": entry.run_id}
                records.append(named | place | scores)
    return _frame(records)


def _index(standings: Standings, rows: list[Heading]) -> pd.Index:
    return pd.Index([row.text for row in rows], name=standings.grid.layout.rows_title)


def _standing(standings: Standings, column: Heading, row: Heading) -> dict[str, Any]:
    standing = standings.of[column][row]
    score, difference = standing.score, standing.difference or Estimate(math.nan)
    return {
        "score": score.mean,
        "score_low": score.low,
        "score_high": score.high,
        "rank": standing.rank,
        "reference": standing.reference and standing.reference.text,
        "difference": difference.mean,
        "difference_low": difference.low,
        "difference_high": difference.high,
        "p_value": standing.p_value,
        "p_adjusted": standing.p_adjusted,
        "verdict": standing.verdict,
    }


def _frame(records: list[dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(records).replace([math.inf, -math.inf], math.nan)
