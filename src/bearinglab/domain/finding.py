"""What a signal's lines show, and the evidence for it."""

from dataclasses import dataclass, field

FAULT, SUSPECT, NO_EVIDENCE, NOT_JUDGED = "fault", "suspect", "no_evidence", "not_judged"
STATUSES = (FAULT, SUSPECT, NO_EVIDENCE, NOT_JUDGED)
SOME_PART = "bearing"
PART_NAMES = {
    "inner": "inner race",
    "outer": "outer race",
    "ball": "rolling element",
    "cage": "cage",
}


@dataclass(frozen=True)
class Family:
    """Lines of the envelope spectrum that share one cause."""

    source: str
    """`inner`, `outer`, `ball`, `cage`, `shaft`, `mains`, `drive`, `subharmonic` (a fraction of
    the shaft speed), `synchronous` (a multiple of it) or `other`."""
    frequency_hz: float
    order: float | None
    """The frequency over the shaft's."""
    harmonics: int
    sidebands: int
    sideband_hz: float | None
    """The spacing of the sidebands."""
    depth: float
    """How much it modulates the envelope: the geometric mean of the first harmonic and the larger
    of the next two."""
    sideband_depth: float
    """The mean of its two deepest sidebands."""
    harmonic_depths: tuple[float, ...]
    height_db: float
    """Of its tallest line, over the noise."""
    band_hz: tuple[float, float]
    channel: int
    """The band and the channel's position in which its deepest line shows."""
    is_centred: bool = True
    """False if its harmonics are only the sidebands of a deeper comb, one or two steps aside."""

    @property
    def brief(self) -> str:
        order = f", {self.order:.3f}×" if self.order else ""
        return f"{self.frequency_hz:.1f} Hz{order}, {self.depth:.0%} deep"


@dataclass(frozen=True)
class Hint:
    """Something that the lines say about the machine, not the bearing."""

    kind: str
    """`imbalance`, `misalignment`, `looseness`, `rub`, `knocks` or `gear`."""
    evidence: str


@dataclass(frozen=True)
class Finding:
    """The judgement of one bearing from one recording, without a model."""

    status: str
    """One of `STATUSES`."""
    reason: str
    faults: list[str] = field(default_factory=list)
    """Every damaged part, strongest first; `bearing` if the part cannot be told."""
    depths: dict[str, float] = field(default_factory=dict)
    """Per part, the most likely first: the depth of whatever points to it."""
    rpm: float | None = None
    rpm_source: str | None = None
    families: list[Family] = field(default_factory=list)
    hints: list[Hint] = field(default_factory=list)
    likely_balls: int | None = None
    """If no bearing was given and a race is named: how many balls its order implies."""
    impulsiveness: float | None = None
    """How much taller the envelope's peaks are than those of noise."""
    rpm_range: tuple[float, float] | None = None
    """The lowest and highest speed, if it varied."""

    @property
    def ranking(self) -> list[str]:
        return list(self.depths)
