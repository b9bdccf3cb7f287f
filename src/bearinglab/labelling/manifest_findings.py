"""What reading each of a user's recordings has shown."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bearinglab.datasets.files import Entry
from bearinglab.domain.units import known_unit
from bearinglab.ingest.copies import find_copies, label_conflict
from bearinglab.ingest.reading import partition, read_all
from bearinglab.ingest.survey import Inspected
from bearinglab.reports.tables import text_table

MOST_SHOWN = 30
OPEN_CELLS = {
    "rate_hz": ("rate_hz", "fill it in and run this again, to have those signals checked"),
    "label": ("label", "experiments leave such rows out"),
    "shaft_rpm": ("rpm", "the default features need it; features=spectrum does not"),
    "orders": ("bearing_type", "the default features need it; features=spectrum does not"),
    "bearing": ("bearing_id", "without it, one bearing may land on both sides of a split"),
}


@dataclass(frozen=True)
class Row:
    entry: Entry
    seconds: str = ""
    doubts: list[str] = field(default_factory=list)

    def cells(self) -> tuple[str, ...]:
        entry = self.entry
        rate, rpm = (f"{each:g}" if each else "?" for each in (entry.rate_hz, entry.shaft_rpm))
        return entry.take or entry.name, entry.channel or "", rate, self.seconds or "?", rpm


class Findings:
    """Reads `entries`. The `unread` ones, whose rate is not known yet, only get their rows."""

    def __init__(self, entries: Sequence[Entry], unread: Sequence[Entry] = ()) -> None:
        usable, problems = partition(read_all(entries, Inspected.of, split_channels=True))
        self.problems = list(map(str, problems))
        self.rows = [_row(each.entry, each.result) for each in usable]
        self.conflicts = []
        for group in find_copies([each.result.sketch for each in usable]):
            infos = [usable[position].result.info for position in group]
            for copy in group[1:]:
                self.rows[copy].doubts.append(f"has the same samples as {infos[0].name}")
            if conflict := label_conflict(infos):
                self.conflicts.append(conflict)
        if unread:
            self.rows = sorted([*self.rows, *map(Row, unread)], key=lambda row: row.entry.path)

    def report(self, problems_title: str) -> str:
        sections = {
            "Doubts": [f"{row.entry.name} {doubt}." for row in self.rows for doubt in row.doubts],
            "Conflicts": self.conflicts,
            problems_title: self.problems,
            "Left to fill in": self._left_to_fill_in(),
        }
        listed = ["\n  ".join([f"{title}:", *lines]) for title, lines in sections.items() if lines]
        return "\n\n".join([self._table(), *listed])

    def _table(self) -> str:
        rows = [each.cells() for each in self.rows[:MOST_SHOWN]]
        lines = [text_table(("file", "channel", "rate_hz", "seconds", "rpm"), rows)]
        if len(self.rows) > MOST_SHOWN:
            lines.append(f"and {len(self.rows) - MOST_SHOWN} more")
        labels = Counter(each.entry.label or "no label" for each in self.rows)
        counts = ", ".join(f"{label} ({count})" for label, count in sorted(labels.items()))
        return "\n".join([*lines, "", f"Classes: {counts or 'none'}."])

    def _left_to_fill_in(self) -> list[str]:
        entries, lines = [each.entry for each in self.rows], []
        for name, (column, why) in OPEN_CELLS.items():
            if count := sum(getattr(entry, name) is None for entry in entries):
                lines.append(f"{column} in {count} of {len(entries)} rows: {why}.")
        if any(entry.take for entry in entries):
            lines.append("Some files have a row for each channel: keep those near the bearing.")
        return lines


def _row(entry: Entry, inspected: Inspected) -> Row:
    info = inspected.info
    # With a sensitivity, the recording's units are no longer those of the stored samples.
    units = entry.units if entry.sensitivity else info.units and known_unit(info.units)
    known = replace(
        entry, rate_hz=info.rate_hz, shaft_rpm=info.shaft_rpm, time=info.time, units=units
    )
    return Row(known, f"{inspected.n_samples / info.rate_hz:.2f}", list(info.flags))
