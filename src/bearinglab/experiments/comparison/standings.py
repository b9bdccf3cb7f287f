"""How the rows of a table stand to each other: ranks, differences and what the tests can show."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from bearinglab.evaluation.intervals import Estimate
from bearinglab.experiments.comparison.grid import Grid
from bearinglab.experiments.comparison.layout import Heading
from bearinglab.experiments.comparison.significance import LEVEL, Mean, holm

OVERALL = Heading((("columns", "mean"),))
EQUAL_DECIMALS = 10  # means that agree this far differ only by rounding
WIDEST_TIE = 0.05  # a larger gap that the tests cannot confirm is unclear: "tie" would mislead


@dataclass(frozen=True)
class Standing:
    """One row in one column."""

    score: Estimate
    rank: float | None = None
    """By the mean; equal means share the average of their ranks."""
    reference: Heading | None = None
    """The baseline, or else the column's best method."""
    difference: Estimate | None = None
    p_value: float = math.nan
    p_adjusted: float = math.nan
    verdict: str = ""
    """baseline, best, better, worse, tie or unclear. Empty where nothing could be tested."""


class Standings:
    """`of[column][row]`, with the column `OVERALL` where several can be averaged."""

    def __init__(self, grid: Grid, direction: int, baseline: str | None) -> None:
        self.grid, self.direction = grid, direction
        self.baseline = None if baseline is None else grid.row_named(baseline)
        methods = [row for row in grid.rows if not row.arm]
        # Arms are there for reference, unless there is nothing else to set a method against.
        self.methods = methods if len(methods) > 1 else list(grid.rows)
        needed = {*self.methods, *filter(None, [self.baseline])}
        self.leaky = grid.leaky_columns()
        self.complete = [
            column
            for column in grid.ranked
            if needed <= set(grid.cells[column]) and column not in self.leaky
        ]
        self._groups = grid.sharing_bearings(self.complete)
        self.scores = {
            column: {row: cell.estimate for row, cell in cells.items()}
            for column, cells in grid.cells.items()
        }
        self.ranked = list(grid.ranked)
        if len(self.complete) > 1:
            self.ranked.append(OVERALL)
            everywhere = [r for r in grid.rows if all(r in grid.cells[c] for c in self.complete)]
            self.scores[OVERALL] = {row: self._overall_score(row) for row in everywhere}
        self._tests = self._tested()
        self.of = {column: self._standings(column) for column in self.scores}

    @property
    def deciding(self) -> Heading | None:
        """The column that the conclusion rests on."""
        return OVERALL if OVERALL in self.scores else next(iter(self.complete), None)

    @property
    def p_values(self) -> list[float]:
        """The corrected p of every test that was made."""
        both_ways = [p for _, p in self._tests.values() if not math.isnan(p)]
        return both_ways[::2]

    def mean_rank(self, row: Heading) -> float | None:
        if len(self.complete) < 2 or row not in self.methods:
            return None
        return float(np.mean([self.of[column][row].rank or np.nan for column in self.complete]))

    def place(self, row: Heading) -> int | None:
        """1, plus the number of methods that are shown to be better in the deciding column.

        None for a method whose gap to the best is unclear.
        """
        column = self.deciding
        if self.baseline or column is None or row not in self.methods:
            return None
        if self.of[column][row].verdict == "unclear" and self.of[column][row].difference:
            return None
        ahead = 0
        for other in (other for other in self.methods if other != row):
            p_adjusted = self._tests[column, other, row][1]
            is_ahead = self._merit(column, other) > self._merit(column, row)
            ahead += is_ahead and (math.isnan(p_adjusted) or p_adjusted <= LEVEL)
        return 1 + ahead

    def ordered_rows(self) -> list[Heading]:
        """The best method first, unless the rows are numbers. Arms come last."""
        column, rows = self.deciding, self.grid.rows
        if column is None or any(row.is_number for row in self.methods):
            return rows
        ranked = sorted(self.methods, key=lambda row: -self._merit(column, row))
        return ranked + [row for row in rows if row not in self.methods]

    def _merit(self, column: Heading, row: Heading) -> float:
        return round(self.direction * self.scores[column][row].mean, EQUAL_DECIMALS)

    def _average(self, mean_in: Callable[[Heading], Mean]) -> Mean:
        return Mean.average([mean_in(column) for column in group] for group in self._groups)

    def _overall_score(self, row: Heading) -> Estimate:
        return self._average(lambda column: self.grid.cells[column][row].mean).estimate()

    def _difference(self, column: Heading, row: Heading, other: Heading) -> Mean:
        if column == OVERALL:
            return self._average(lambda each: self._difference(each, row, other))
        return self.grid.cells[column][row].minus(self.grid.cells[column][other])

    def _tested(self) -> dict[tuple[Heading, Heading, Heading], tuple[Mean, float]]:
        """Without a baseline all pairs are tested, since any method could have come out best."""
        wanted = {self.baseline} if self.baseline else set(self.methods)
        pairs = [
            (column, *pair)
            for column in self.ranked
            for pair in combinations(self.scores[column], 2)
            if wanted.intersection(pair)
        ]
        differences = [self._difference(*pair) for pair in pairs]
        adjusted = holm([each.p_value for each in differences])
        tests = {}
        for (column, row, other), difference, p in zip(pairs, differences, adjusted, strict=True):
            tests[column, row, other] = difference, float(p)
            tests[column, other, row] = -difference, float(p)
        return tests

    def _standings(self, column: Heading) -> dict[Heading, Standing]:
        found = {row: Standing(score) for row, score in self.scores[column].items()}
        merits = {row: self._merit(column, row) for row in self.methods if row in found}
        if column not in self.ranked or not merits:
            return found
        for row, own in merits.items():
            above = sum(merit > own for merit in merits.values())
            level = sum(merit == own for merit in merits.values())
            found[row] = replace(found[row], rank=above + (level + 1) / 2)
        reference = self.baseline or max(merits, key=merits.__getitem__)
        if reference not in found:
            return found
        for row in found.keys() - {reference}:
            difference, p_adjusted = self._tests[column, row, reference]
            found[row] = replace(
                found[row],
                reference=reference,
                difference=difference.estimate(lowest=-1),
                p_value=difference.p_value,
                p_adjusted=p_adjusted,
                verdict=self._verdict(column, row, reference, p_adjusted),
            )
        others = [found[row].verdict for row in merits if row != reference]
        verdict = "baseline" if self.baseline else _leaders_verdict(others)
        found[reference] = replace(found[reference], reference=reference, verdict=verdict)
        return found

    def _verdict(self, column: Heading, row: Heading, reference: Heading, p: float) -> str:
        own, theirs = self._merit(column, row), self._merit(column, reference)
        if own == theirs and math.isfinite(own):
            return "tie"
        if p > LEVEL:
            return "tie" if abs(own - theirs) <= WIDEST_TIE else "unclear"
        if math.isnan(p):
            return ""
        return "better" if own > theirs else "worse"


def _leaders_verdict(others: list[str]) -> str:
    """The best mean is called best only if every other method is shown to be worse."""
    if set(others) == {"worse"}:
        return "best"
    return next((verdict for verdict in ("tie", "unclear") if verdict in others), "")
