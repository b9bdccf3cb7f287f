"""Rows merged into one for each machine, and the choice of those to plot."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from bearinglab.domain.finding import SUSPECT
from bearinglab.reports.condition.content import RANKS, SEVERITIES, Row, time_text

MOST_PLOTTED = 24  # about 60 kB and half a printed page each
MOST_PLACES = 4


@dataclass(frozen=True)
class Machine:
    """A machine is as bad as its worst point."""

    name: str
    rows: list[Row]
    """The most urgent first."""

    @property
    def worst(self) -> Row:
        return self.rows[0]

    @property
    def action(self) -> str:
        return self.worst.action or SEVERITIES[self.worst.status].action

    @cached_property
    def troubled(self) -> list[Row]:
        return [row for row in self.rows if row.needs_attention]

    @property
    def findings(self) -> dict[str, str]:
        """Each distinct finding, with the places that show it."""
        places: dict[str, dict[str, None]] = defaultdict(dict)
        for row in self.troubled:
            places[row.finding][row.place] = None
        named = {finding: _some_of(filter(None, each)) for finding, each in places.items()}
        return named or {self.worst.finding: ""}

    @property
    def aside(self) -> str:
        """A worse finding that later recordings did not repeat."""
        limit = min(RANKS[self.worst.status], RANKS[SUSPECT])
        last = max((row for row in self.rows if RANKS[row.status] < limit), key=_when, default=None)
        return f"Earlier: {last.finding.lower()}, last on {_when(last)}." if last else ""

    @property
    def since(self) -> str:
        """Of the row that has shown the worst finding for longest."""
        alike = [row for row in self.troubled if row.finding == self.worst.finding]
        return min((row.since for row in alike if row.since), default="")


def merged(rows: Iterable[Row]) -> list[Machine]:
    """The most urgent machine first."""
    by_machine = defaultdict(list)
    for row in sorted(rows, key=lambda row: row.urgency):
        by_machine[row.machine].append(row)
    return [Machine(name, its_rows) for name, its_rows in by_machine.items()]


def rows_to_plot(machines: Sequence[Machine]) -> list[Row]:
    """Each troubled machine's worst row comes before any machine's second, and sound rows last."""
    turns = {
        row: (not row.needs_attention, turn)
        for machine in machines
        for turn, row in enumerate(each for each in machine.rows if each.read or each.chart)
    }
    chosen = set(sorted(turns, key=turns.__getitem__)[:MOST_PLOTTED])
    return [row for row in turns if row in chosen]


def _when(row: Row) -> str:
    return time_text(row.time)


def _some_of(places: Iterable[str]) -> str:
    names = sorted(places)
    more = f" and {len(names) - MOST_PLACES} more" if names[MOST_PLACES:] else ""
    return ", ".join(names[:MOST_PLACES]) + more
