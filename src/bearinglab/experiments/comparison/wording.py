"""A comparison in sentences: its conclusion, and what a reader needs to trust it."""

import math
from collections import defaultdict
from collections.abc import Iterable

from bearinglab.experiments.comparison.entries import decimals
from bearinglab.experiments.comparison.layout import Heading
from bearinglab.experiments.comparison.significance import LEVEL
from bearinglab.experiments.comparison.standings import OVERALL, WIDEST_TIE, Standings

MOST_NAMED = 4
FOLDS_UNKNOWN = (
    "These runs did not record which repeats used the same fold, so the means are over repeats "
    "and there are no intervals. To get them, run any one of them again and compare it too."
)
ONLY_MEANS = (
    "These runs kept this metric's mean and interval but not each fold's value, so no test."
)


def measure_name(standings: Standings, metric: str) -> str:
    """What the cells hold."""
    curves = {len(entry.labels) > 1 for entry in standings.grid.entries}
    if curves == {True}:
        return f"area under the {metric} curve"
    return f"{metric} (for a curve, the area under it)" if True in curves else metric


def listed(names: Iterable[str]) -> str:
    """`a, b and c`, with a count in place of the end of a long list."""
    names = list(names)
    if len(names) > MOST_NAMED + 1:
        names[MOST_NAMED:] = [f"{len(names) - MOST_NAMED} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _rows(rows: Iterable[Heading]) -> str:
    return listed(f"({row.phrase})" if ", " in row.phrase else row.phrase for row in rows)


def conclusion(standings: Standings, metric: str) -> str:
    """One sentence."""
    measure, column = measure_name(standings, metric), standings.deciding
    if column is None:
        return _range(standings, measure, decimals(metric))
    if column == OVERALL:
        over = ", ".join(standings.grid.layout.columns)
        measure += f" (mean over {len(standings.complete)} values of {over})"
    elif len(standings.grid.columns) > 1:
        measure += f" with {', '.join(standings.grid.layout.columns)} = {column.text}"
    by_verdict: dict[str, list[Heading]] = defaultdict(list)
    for row in standings.ordered_rows():
        if row in standings.methods:
            by_verdict[standings.of[column][row].verdict].append(row)
    if by_verdict[""] or not standings.p_values:
        finding = _untested(standings, column)
    elif standings.baseline:
        finding = _against_baseline(by_verdict, standings.baseline)
    else:
        finding = _against_best(
            by_verdict, standings.of[column][standings.methods[0]].reference or standings.methods[0]
        )
    return f"In {measure}, {finding}{_exceptions(standings) if column == OVERALL else ''}."


def _against_best(by_verdict: dict[str, list[Heading]], best: Heading) -> str:
    leader, tied, worse = _rows([best]), by_verdict["tie"], by_verdict["worse"]
    unclear = [row for row in by_verdict["unclear"] if row != best]
    if by_verdict["best"]:
        return f"{leader} is best: it beats {_rows(worse)}"
    if not worse and not unclear:
        return f"{_rows(tied)} tie: the tests show no difference between them"
    parts = [f"{_rows(tied)} tie for first place" if tied else f"{leader} has the best mean"]
    if worse:
        parts.append(f"{leader} beats {_rows(worse)}")
    if unclear:
        parts.append(f"the lead over {_rows(unclear)} could be chance")
    return "; ".join(parts)


def _against_baseline(by_verdict: dict[str, list[Heading]], baseline: Heading) -> str:
    verbs = {
        "better": ("beats", "beat"),
        "tie": ("ties with", "tie with"),
        "unclear": ("cannot be told from", "cannot be told from"),
        "worse": ("loses to", "lose to"),
    }
    parts: list[str] = []
    for verdict, forms in verbs.items():
        if rows := by_verdict[verdict]:
            whom = "it" if parts else f"the baseline {baseline.phrase}"
            parts.append(f"{_rows(rows)} {forms[len(rows) > 1]} {whom}")
    return "; ".join(parts)


def _untested(standings: Standings, column: Heading) -> str:
    ranks = {row: standings.of[column][row].rank or math.inf for row in standings.methods}
    first = [row for row, rank in ranks.items() if rank == min(ranks.values())]
    if math.isinf(standings.of[column][first[0]].score.mean):
        return "no row reaches the target in every run"
    has = "has" if len(first) == 1 else "share"
    return f"{_rows(first)} {has} the best mean, but no test can tell whether that is chance"


def _exceptions(standings: Standings) -> str:
    """Single columns that show a difference which the mean does not."""
    overall = standings.of[OVERALL]
    columns = [
        column
        for column in standings.grid.ranked
        for row, standing in standings.of[column].items()
        if row in standings.methods
        and standing.verdict in ("better", "worse")
        and standing.verdict != overall[row].verdict
    ]
    return f"; the result differs on {_rows(dict.fromkeys(columns))}" if columns else ""


def _range(standings: Standings, measure: str, digits: int) -> str:
    places = sorted(
        (standing.score.mean, " on ".join(filter(None, [row.phrase, column.phrase])))
        for column, rows in standings.of.items()
        for row, standing in rows.items()
        if not row.arm
    )
    low, high = (f"{mean:.{digits}f} ({name})" for mean, name in (places[0], places[-1]))
    if len(places) == 1:
        return f"The {measure} is {low}, and there is nothing to compare it with."
    reason = "no column has every row" if standings.grid.ranked else "the cells are different tasks"
    return f"The {measure} runs from {low} to {high}; {reason}, so there is no overall ranking."


def notes(standings: Standings) -> list[str]:
    """What was pooled and tested, and on which data and folds."""
    grid, found = standings.grid, []
    if grid.layout.averaged:
        names = ",".join([*grid.layout.columns, *grid.layout.averaged])
        found.append(
            f"Each cell is a mean over {listed(grid.layout.averaged)}. "
            f"To see them apart: --columns {names}"
        )
    if count := len(standings.p_values):
        found.append(
            f"p is from a two-sided t-test over distinct folds, with Holm's correction for {count} "
            f"test{'s' * (count > 1)}. Where p > {LEVEL}, no difference is shown, though one may "
            f"exist: a gap up to {WIDEST_TIE} is called a tie, and a larger one unclear. "
            "Brackets hold 95% intervals, which are not corrected."
        )
    unpaired = [
        column
        for column in grid.ranked
        if len({frozenset(cell.splits) for cell in grid.cells[column].values()}) > 1
    ]
    if unpaired:
        where = f" on {_rows(unpaired)}" if grid.layout.columns else ""
        found.append(f"Not all rows saw the same folds{where}; those are tested unpaired.")
    if standings.deciding and standings.leaky:
        found.append(
            f"The conclusion leaves out {_rows(standings.leaky)}, where most test windows come "
            "from bearings that were trained on."
        )
    apart = [c for c in grid.columns if c not in standings.complete + standings.leaky]
    if standings.deciding and apart:
        found.append(
            f"The mean and the conclusion leave out {_rows(apart)}: a row is missing there, "
            "or the rows differ in data, split or label counts."
        )
    return found + _evidence(standings)


def _evidence(standings: Standings) -> list[str]:
    """The data and folds of each column. Columns that have the same share a note."""
    columns: dict[str, dict[Heading, None]] = defaultdict(dict)
    for column, cells in standings.grid.cells.items():
        for cell in (cell for row, cell in cells.items() if not row.arm):
            unknown = ONLY_MEANS if cell.entries[0].stated else FOLDS_UNKNOWN
            columns[f"{cell.pooled.description} {cell.pooled.stored_folds or unknown}"][column] = (
                None
            )
    if len(columns) == 1 or not standings.grid.layout.columns:
        return [f"On {text}" for text in columns]
    return [f"{_rows(names)}: {text}" for text, names in columns.items()]


def latex_key(standings: Standings) -> str:
    """What the marks of the LaTeX table mean."""
    if not standings.p_values:
        return ""
    test = "t-tests over distinct folds, Holm-corrected, at the 5% level"
    if standings.baseline:
        return f"Marks: better (+) or worse (-) than {standings.baseline.text} ({test})."
    return f"Bold: the best of a column, and those not shown to be worse ({test})."
