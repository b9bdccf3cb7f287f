"""What is said about one recording."""

import re
from dataclasses import dataclass, field
from pathlib import Path

NO_FAULT, UNCERTAIN = "none", "uncertain"
THRESHOLD = 0.5
VERDICT_HEADER = re.compile(
    r"file,verdict,ranking,reason,probability,agreement,flags,error(,channel)?"
    r'(,score_[^,]*|,"score_(?:[^"]|"")*")*'
)


def holds_verdicts(csv: Path) -> bool:
    """True for a table that `diagnose --csv` wrote."""
    header = b"file,verdict,ranking,"
    with csv.open("rb") as file:
        return file.read(len(header)) == header


def is_verdict_table(csv: Path) -> bool:
    """True if `csv` has just the columns that `diagnose --csv` writes."""
    if not holds_verdicts(csv):
        return False
    with csv.open(encoding="utf-8", errors="replace") as file:
        return bool(VERDICT_HEADER.fullmatch(file.readline().rstrip("\n")))


@dataclass(frozen=True)
class Diagnosis:
    file: str
    verdict: str | None
    """A class, `NO_FAULT`, `UNCERTAIN` (with a model), or None if the file could not be judged."""
    ranking: list[str] = field(default_factory=list)
    """Class names, most likely first."""
    reason: str = ""
    probability: float | None = None
    """With a model: of the first in `ranking`, averaged over windows."""
    agreement: float | None = None
    """With a model: the share of windows that put that class first."""
    scores: dict[str, float] = field(default_factory=dict)
    """Per class: its probability, or without a model its lines' mean height in dB."""
    flags: list[str] = field(default_factory=list)
    error: str | None = None
    channel: str | None = None
    """The channel that was judged, if it has a name; several are joined by commas."""
