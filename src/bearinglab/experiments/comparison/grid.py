"""Entries sorted into the cells of one table."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from bearinglab.domain.errors import BearingLabError
from bearinglab.experiments.comparison import keys
from bearinglab.experiments.comparison.entries import Entry
from bearinglab.experiments.comparison.layout import Heading, Layout
from bearinglab.experiments.comparison.pooling import Cell


class Grid:
    """`cells[column][row]`. In a `ranked` column, every row had the same task."""

    def __init__(self, entries: Sequence[Entry], layout: Layout) -> None:
        self.layout = layout
        tasks = keys.tasks(entries)
        unmatched = _unmatched(tasks, layout)
        self.unmatched = list(dict.fromkeys(entry.name for entry in entries if entry in unmatched))
        self.entries = [entry for entry in entries if entry not in unmatched]
        placed: dict[Heading, dict[Heading, list[Entry]]] = defaultdict(lambda: defaultdict(list))
        for entry in self.entries:
            placed[layout.column(entry)][layout.row(entry)].append(entry)
        self.columns = sorted(placed, key=lambda column: column.order)
        self.rows = sorted({row for rows in placed.values() for row in rows}, key=lambda r: r.order)
        self.cells = {
            column: {row: Cell(placed[column][row]) for row in self.rows if row in placed[column]}
            for column in self.columns
        }
        self.ranked = [
            column
            for column, cells in self.cells.items()
            if len(cells) > 1 and len({tasks[e] for c in cells.values() for e in c.entries}) == 1
        ]

    def row_named(self, name: str) -> Heading:
        """By its text, its values or its arm. A method comes before an arm of the same name."""
        arms = [row.arm for row in self.rows]
        for row in self.rows:
            values = [keys.as_text(value) for _, value in row.settings]
            is_only = arms.count(row.arm) == 1
            if name in (
                row.text,
                row.arm if is_only else None,
                None if row.arm else ",".join(values),
            ):
                return row
        choices = ", ".join(repr(row.text) for row in self.rows)
        raise BearingLabError(f"The baseline is {name!r}. Choose one of the rows: {choices}.")

    def leaky_columns(self) -> list[Heading]:
        """Those that test on seen bearings, where another tests the same data on unseen ones."""
        strict = {entry.data[0] for entry in self.entries if not entry.on_seen_bearings}
        return [
            column
            for column, cells in self.cells.items()
            if all(
                entry.on_seen_bearings and entry.data[0] in strict
                for cell in cells.values()
                for entry in cell.entries
            )
        ]

    def sharing_bearings(self, columns: Sequence[Heading]) -> list[list[Heading]]:
        """The columns in groups, such that no two groups can have tested on one bearing."""
        groups: list[tuple[set[Hashable], list[Heading]]] = []
        for column in columns:
            entries = [entry for cell in self.cells[column].values() for entry in cell.entries]
            if not all(entry.bearings for entry in entries):
                return [list(columns)]
            marks: set[Hashable] = {name for e in entries for name in (*e.bearings, e.data[:1])}
            joined = [column]
            for group in [group for group in groups if group[0] & marks]:
                groups.remove(group)
                marks, joined = marks | group[0], joined + group[1]
            groups.append((marks, joined))
        return [joined for _, joined in groups]


def _unmatched(tasks: dict[Entry, Hashable], layout: Layout) -> set[Entry]:
    """Entries with a seed or an averaged setting that a rival row lacks, as when a job failed.

    They would tilt the comparison. Where the rows have nothing in common, all are kept.
    """
    pooled = [key for key in keys.POOLED if key not in layout.rows] + list(layout.averaged)
    found: dict[Hashable, dict[Heading, set[Hashable]]] = defaultdict(lambda: defaultdict(set))
    for entry, task in tasks.items():
        if entry.is_own:
            found[layout.column(entry), task][layout.row(entry)].add(keys.values(entry, pooled))
    common = {place: set.intersection(*rows.values()) for place, rows in found.items()}
    return {
        entry
        for entry, task in tasks.items()
        if (shared := common.get((layout.column(entry), task)))
        and keys.values(entry, pooled) not in shared
    }
