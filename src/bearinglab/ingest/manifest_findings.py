"""What reading each of a user's recordings has shown."""

from collections import Counter
from dataclasses import dataclass, field, replace

from bearinglab.datasets.files import Entry
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import RecordingInfo
from bearinglab.dsp.quality import DEAD
from bearinglab.ingest.copies import Copies, label_conflict
from bearinglab.ingest.survey import flagged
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
class Found:
    entry: Entry
    seconds: str = ""
    doubts: list[str] = field(default_factory=list)

    def cells(self) -> tuple[str, ...]:
        entry = self.entry
        rate, rpm = (f"{each:g}" if each else "?" for each in (entry.rate_hz, entry.shaft_rpm))
        return entry.take or entry.name, entry.channel or "", rate, self.seconds or "?", rpm


class Findings:
    def __init__(self) -> None:
        self.found: list[Found] = []
        self.problems: list[str] = []
        self._copies = Copies()
        self._read: list[RecordingInfo] = []

    def inspect(self, entry: Entry) -> None:
        row = f"Row {entry.row}: " if entry.row else ""
        try:
            recording = entry.read()
        except BearingLabError as error:
            self.problems.append(f"{row}{error}")
            return
        info = flagged(recording)
        if DEAD in info.flags:
            self.problems.append(f"{row}{entry.name} {DEAD}.")
            return
        doubts = list(info.flags)
        if (original := self._copies.add(recording.samples)) is not None:
            doubts.append(f"has the same samples as {self._read[original].name}")
        self._read.append(info)
        known = replace(entry, rate_hz=info.rate_hz, shaft_rpm=info.shaft_rpm)
        self.found.append(Found(known, f"{len(recording.samples) / info.rate_hz:.2f}", doubts))

    def add_unread(self, entry: Entry) -> None:
        self.found.append(Found(entry))

    def conflicts(self) -> list[str]:
        groups = ([self._read[i] for i in group] for group in self._copies.groups())
        return list(filter(None, map(label_conflict, groups)))

    def report(self, problems_title: str) -> str:
        sections = {
            "Doubts": [f"{f.entry.name} {doubt}." for f in self.found for doubt in f.doubts],
            "Conflicts": self.conflicts(),
            problems_title: self.problems,
            "Left to fill in": self._left_to_fill_in(),
        }
        listed = ["\n  ".join([f"{title}:", *lines]) for title, lines in sections.items() if lines]
        return "\n\n".join([self._table(), *listed])

    def _table(self) -> str:
        rows = [each.cells() for each in self.found[:MOST_SHOWN]]
        lines = [text_table(("file", "channel", "rate_hz", "seconds", "rpm"), rows)]
        if len(self.found) > MOST_SHOWN:
            lines.append(f"and {len(self.found) - MOST_SHOWN} more")
        labels = Counter(each.entry.label or "no label" for each in self.found)
        counts = ", ".join(f"{label} ({count})" for label, count in sorted(labels.items()))
        return "\n".join([*lines, "", f"Classes: {counts or 'none'}."])

    def _left_to_fill_in(self) -> list[str]:
        entries, lines = [each.entry for each in self.found], []
        for name, (column, why) in OPEN_CELLS.items():
            if count := sum(getattr(entry, name) is None for entry in entries):
                lines.append(f"{column} in {count} of {len(entries)} rows: {why}.")
        if any(entry.take for entry in entries):
            lines.append("Some files have a row for each channel: keep those near the bearing.")
        return lines
