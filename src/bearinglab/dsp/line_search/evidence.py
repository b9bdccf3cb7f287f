"""The speed and the families of lines that a signal bears out, given what is stated about it."""

from dataclasses import dataclass, replace

import numpy as np

from bearinglab.domain.bearing import FAULTS, FaultOrders
from bearinglab.domain.finding import PART_NAMES, Family
from bearinglab.domain.signs import Signs
from bearinglab.domain.speed import MEASURED, STATED
from bearinglab.dsp.line_search.families import share_out
from bearinglab.dsp.line_search.listing import Lines, list_lines
from bearinglab.dsp.line_search.search import SAME_COMB, Explanation, explain
from bearinglab.dsp.line_search.shafts import SPEED_TOLERANCE
from bearinglab.dsp.line_search.sources import OTHER, SHAFT_LINES, SUBHARMONIC, SYNCHRONOUS

# How much likelier than its best rival an explanation must be, as a logarithm.
CLEAR_LEAD, SURE_LEAD = np.log(8), np.log(100)
SAME_SPEED, USUAL_SLIP = 0.02, 0.01
BALL_SKID = np.array([0.96, 0.975, 0.99, 1.005])  # a ball that skids spins slower
LONE_LINE_SHARE, STRAY_LINE_SHARE = 1 / 3, 1 / 10


@dataclass(frozen=True)
class Evidence:
    """What the lines of one stretch at a steady speed show, before any grading."""

    lines: Lines
    stated_hz: float | None
    orders: FaultOrders | None
    explanations: list[Explanation]
    """At every speed that was tried, the best first."""
    chosen: Explanation
    """The best one that agrees with the stated speed."""
    families: list[Family]
    """The chosen explanation's, the deepest first."""
    leftover: np.ndarray
    """Positions in `lines` of the envelope's clear lines that it leaves unexplained."""
    shaft_hz: float | None
    speed_source: str | None

    @property
    def signs(self) -> Signs:
        def deepest(*sources: str) -> float:
            return max((each.depth for each in self.families if each.source in sources), default=0)

        return Signs(
            **{part: self.depth_of(part) for part in PART_NAMES},
            ball_hump=self.ball_hump,
            shaft=deepest(SHAFT_LINES, SUBHARMONIC, SYNCHRONOUS),
            other=deepest(OTHER),
            impulsiveness=self.lines.spectra.impulsiveness,
        )

    @property
    def ball_hump(self) -> float:
        """The depth of a ball's smeared lines; 0 without two harmonics."""
        if not (expected := self._expected_bin("ball")):
            return 0.0
        depth = self.lines.hump_depth
        return float(max(np.sqrt(depth(at) * depth(2 * at)) for at in expected * BALL_SKID))

    def depth_of(self, part: str) -> float:
        """The depth of its family, or else a share of that of a line at its frequency."""
        for family in self.families:
            if family.source == part:
                return max(family.depth, LONE_LINE_SHARE * max(family.harmonic_depths))
        if not (expected := self._expected_bin(part)):
            return 0.0
        is_near = ~self.lines.is_direct & (np.abs(self.lines.bin / expected - 1) < USUAL_SLIP)
        return STRAY_LINE_SHARE * float(self.lines.amplitude[is_near].max(initial=0))

    def _expected_bin(self, part: str) -> float | None:
        if not (self.orders and self.shaft_hz):
            return None
        return self.shaft_hz * self.orders.impacts(part) * self.lines.bins_per_hz

    def lead_of(self, family: Family) -> float:
        """How much likelier the chosen explanation is than any that clears this part."""
        fundamental = family.frequency_hz * self.lines.bins_per_hz

        def score_as_rival(other: Explanation) -> float:
            score = other.score_without(family.source)
            parts = {
                source.kind
                for source in other.sources
                if source.kind in PART_NAMES
                and abs(source.strike_bin / fundamental - 1) < SAME_COMB
            }
            if parts - {family.source} and other.shaft.has_tone and not self.chosen.shaft.is_seen:
                # A speed that only these lines bear out is weak against one that is heard.
                return score + SURE_LEAD - CLEAR_LEAD
            # In a gearbox another shaft may explain more lines, yet say nothing about these.
            return score if parts or _agrees(other, self.stated_hz, self.lines) else -np.inf

        return self.chosen.score - max(map(score_as_rival, self.explanations))


def gather_evidence(
    signals: np.ndarray,
    *,
    rate_hz: float,
    rpm: float | None = None,
    orders: FaultOrders | None = None,
) -> Evidence:
    """List the lines of a signal and explain them.

    Parameters
    ----------
    signals : shape (n_channels, n_samples), from one bearing at a steady speed
    rpm : the stated speed, which may be some percent off
    orders : the bearing's

    Examples
    --------
    >>> angle = 2 * np.pi * 29.5 * np.arange(24000) / 12000
    >>> noise = np.random.default_rng(0).standard_normal((1, 24000))
    >>> signals = noise + sum(np.sin(order * angle) for order in (1, 2, 3))
    >>> evidence = gather_evidence(signals, rate_hz=12000, rpm=1800)
    >>> round(evidence.shaft_hz, 1), evidence.speed_source
    (29.5, 'measured')
    """
    return evidence_in(list_lines(signals, rate_hz=rate_hz), rpm, orders)


def evidence_in(lines: Lines, rpm: float | None, orders: FaultOrders | None) -> Evidence:
    """As `gather_evidence`, for lines that are listed already."""
    stated_hz = rpm / 60 if rpm else None
    explanations = explain(lines, stated_hz and stated_hz * lines.bins_per_hz, orders)
    chosen, *rivals = (each for each in explanations if _agrees(each, stated_hz, lines))
    families, leftover = share_out(lines, chosen, orders)
    found_hz = float(chosen.shaft.bin / lines.bins_per_hz)
    if _is_measured(chosen, rivals, found_hz, stated_hz):
        speed: tuple[float | None, str | None] = found_hz, MEASURED
    else:
        speed = stated_hz, STATED if stated_hz else None
        if not stated_hz:  # orders of a speed that is only a guess would mislead
            families = [replace(family, order=None) for family in families]
    return Evidence(lines, stated_hz, orders, explanations, chosen, families, leftover, *speed)


def _is_measured(
    chosen: Explanation, rivals: list[Explanation], found_hz: float, stated_hz: float | None
) -> bool:
    """Lines that fit another speed about as well measure nothing."""
    others = [each.score for each in rivals if not is_same_speed(each.shaft.bin, chosen.shaft.bin)]
    lead = chosen.score - max(others, default=-np.inf)
    has_part = any(source.kind in FAULTS for source in chosen.sources)
    if chosen.shaft.is_seen:
        return bool(lead > (CLEAR_LEAD if stated_hz or has_part else SURE_LEAD))
    # A part's lines give the speed only to within their slip, so a stated one that fits is better.
    return bool(has_part and stated_hz and lead > 0 and not is_same_speed(found_hz, stated_hz))


def is_same_speed(one: float, other: float) -> bool:
    return abs(one / other - 1) < SAME_SPEED


def _agrees(explanation: Explanation, stated_hz: float | None, lines: Lines) -> bool:
    if not stated_hz or np.isnan(explanation.shaft.bin):
        return True
    return abs(explanation.shaft.bin / lines.bins_per_hz / stated_hz - 1) <= SPEED_TOLERANCE
