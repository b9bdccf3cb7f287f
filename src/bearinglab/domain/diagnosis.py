"""What is said about one recording."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from bearinglab.domain.finding import NOT_JUDGED, Family, Hint
from bearinglab.domain.levels import AgainstBaseline, Levels

NO_FAULT, UNCERTAIN = "none", "uncertain"
THRESHOLD = 0.5
VERDICT_HEADER = re.compile(
    r"file,verdict,ranking,reason,probability,agreement,flags,error"
    r'(,score_[^,]*|,"score_(?:[^"]|"")*")*'
)


def holds_verdicts(csv: Path) -> bool:
    """True for a table that `diagnose --csv` wrote."""
    header = b"file,verdict,ranking,"
    with csv.open("rb") as file:
        return file.read(len(header)) == header


def is_verdict_table(csv: Path) -> bool:
    """True if `csv` has just the columns that release 0.1.0, which kept no checksums, wrote."""
    if not holds_verdicts(csv):
        return False
    with csv.open(encoding="utf-8", errors="replace") as file:
        return bool(VERDICT_HEADER.fullmatch(file.readline().rstrip("\n")))


@dataclass(frozen=True)
class Diagnosis:
    """What is said about one recording, from its lines or by a model.

    Examples
    --------
    >>> Diagnosis("pump.wav", None, error="pump.wav is empty.").status
    'not_judged'
    """

    file: str
    """The recording's path or name."""
    verdict: str | None
    """A part or class, `none`, `uncertain` (with a model), or None after an error."""
    ranking: list[str] = field(default_factory=list)
    """Class names, most likely first."""
    reason: str = ""
    """The evidence, in words."""
    probability: float | None = None
    """With a model: of the first in `ranking`, averaged over windows."""
    agreement: float | None = None
    """With a model: the share of windows that put that class first."""
    scores: dict[str, float] = field(default_factory=dict)
    """Per class: its probability, or without a model its tallest line over the noise, in dB."""
    flags: list[str] = field(default_factory=list)
    """Doubts about the signal, such as clipping."""
    error: str | None = None
    """Why the file could not be judged."""
    channel: str | None = None
    """The channel that was judged, if it has a name; several are joined by commas."""
    status: str = NOT_JUDGED
    """`fault`, `suspect`, `no_evidence` or `not_judged`."""
    faults: list[str] = field(default_factory=list)
    """Every damaged part, strongest first; `bearing` if the part cannot be told."""
    rpm: float | None = None
    """The speed that was used."""
    rpm_source: str | None = None
    """Whether that speed is `stated`, `measured` or from a `tacho`."""
    rpm_range: tuple[float, float] | None = None
    """The lowest and highest speed, if it varied."""
    depths: dict[str, float] = field(default_factory=dict)
    """Per part: how deeply its lines modulate the envelope."""
    families: list[Family] = field(default_factory=list)
    """The evidence: every family of lines in the envelope spectrum, the deepest first."""
    hints: list[Hint] = field(default_factory=list)
    """Troubles of the machine that are no bearing damage, such as imbalance."""
    likely_balls: int | None = None
    """If no bearing was given and a race is named: how many balls its order implies."""
    impulsiveness: float | None = None
    """How much taller the envelope's peaks are than those of noise."""
    levels: Levels | None = None
    """Of every recording that can be read, whether or not it can be judged."""
    machine: str | None = None
    point: str | None = None
    time: datetime | None = None
    baseline: AgainstBaseline | None = None
    """If known-good recordings were given."""
    alarm: str | None = None
    """`normal`, `alert` or `danger`: the worse of what the zone and the baseline say, if any."""
