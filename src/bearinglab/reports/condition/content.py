"""What a condition report is made from, as plain values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

import numpy as np

from bearinglab.domain.diagnosis import Diagnosis
from bearinglab.domain.finding import NOT_JUDGED, PART_NAMES, SOME_PART, Finding
from bearinglab.domain.recording import Recording


@dataclass(frozen=True)
class Severity:
    """How a status is shown and explained. Its sign tells it apart without colour."""

    sign: str
    meaning: str
    action: str


# The most urgent first.
SEVERITIES = {
    "danger": Severity(
        "■", "The vibration has passed its danger limit.", "Inspect now; plan to stop and repair."
    ),
    "fault": Severity(
        "▲",
        "A bearing is damaged. One recording cannot tell how long it will last.",
        "Plan to replace the bearing; measure more often until then.",
    ),
    "alert": Severity(
        "◆",
        "The vibration has passed its alert limit.",
        "Check lubrication and mounting, measure more often, and plan a repair if it grows.",
    ),
    "suspect": Severity(
        "?", "Faint lines, or strong lines or impacts that nothing explains.", "Measure again soon."
    ),
    "not_judged": Severity(
        "×", "The recording could not be used, so nothing is known.", "Mend the cause; run again."
    ),
    "stopped": Severity("‖", "The machine was not running.", "Measure while it runs."),
    "learning": Severity("…", "Too few recordings for a baseline yet.", "Keep measuring."),
    "normal": Severity("✓", "No lasting rise over the point's own baseline.", "None."),
    "no_evidence": Severity(
        "✓", "No sign of bearing damage, which does not prove that there is none.", "None."
    ),
}
RANKS = {status: rank for rank, status in enumerate(SEVERITIES)}


@dataclass(frozen=True)
class About:
    """What the report is a report of.

    Parameters
    ----------
    sources : the files, folders or manifests, as given
    arguments : the command's arguments; those that are no source are shown as its options
    model : as given, if one judged the recordings
    notices : about files that were passed over

    Examples
    --------
    >>> About(["pumps"], ["pumps", "--bearing", "6205"]).options
    ['--bearing', '6205']
    """

    sources: Sequence[str] = ()
    arguments: Sequence[str] = ()
    model: str | None = None
    notices: Sequence[str] = ()

    @property
    def options(self) -> list[str]:
        sources = set(self.sources)
        return [each for each in self.arguments if each not in sources]


@dataclass(frozen=True, eq=False)
class Chart:
    """A point's level in dB over its baseline, and its limits, for each of its recordings."""

    level_db: np.ndarray
    alert_db: np.ndarray
    danger_db: np.ndarray
    times: Sequence[datetime] | None = None
    events: dict[str, int] = field(default_factory=dict)
    """The positions of recordings to mark, by their labels."""


@dataclass(frozen=True, eq=False)
class Row:
    """What is said about one recording, or about one point over time."""

    machine: str
    """Rows that share it are merged. It is the point or the file where no machine is named."""
    name: str
    status: str
    """One of `SEVERITIES`."""
    finding: str
    detail: str = ""
    place: str = ""
    """Where on the machine: the point and the axis."""
    level: str = ""
    weight: float = 0.0
    """Orders rows of one status: the higher, the more urgent."""
    time: datetime | None = None
    since: str = ""
    action: str = ""
    """If it is not the usual one for the status."""
    is_current: bool = True
    """False if later recordings of its point have superseded it."""
    chart: Chart | None = None
    read: Callable[[], tuple[Recording, Diagnosis | Finding | None]] | None = None
    """Gives the recording to plot, and what was found in it. Called for few rows."""

    @property
    def needs_attention(self) -> bool:
        return self.is_current and RANKS[self.status] <= RANKS[NOT_JUDGED]

    @property
    def urgency(self) -> tuple[bool, int, float]:
        """Lowest for the most urgent."""
        return not self.is_current, RANKS[self.status], -self.weight


def damage_text(parts: Sequence[str]) -> str:
    """The damaged parts in words.

    >>> damage_text(["outer", "ball"]), damage_text(["bearing"])
    ('Outer race and rolling element damage', 'Bearing damage')
    """
    names = [PART_NAMES[part] for part in parts if part in PART_NAMES] or [SOME_PART]
    return f"{' and '.join(names)} damage".capitalize()


def time_text(time: datetime | None) -> str:
    """As the clock showed it where it was recorded."""
    return f"{time:%Y-%m-%d %H:%M}" if time else ""
