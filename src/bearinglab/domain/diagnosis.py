"""What is said about one recording."""

from dataclasses import dataclass, field

NO_FAULT, UNCERTAIN = "none", "uncertain"
CSV_HEADER = b"file,verdict,ranking,"
THRESHOLD = 0.5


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
