"""What the shaft's own lines suggest about the machine. These are hints, never verdicts."""

from collections.abc import Iterator

import numpy as np

from bearinglab.domain.finding import Family, Hint
from bearinglab.dsp.line_search.listing import Lines
from bearinglab.dsp.line_search.sources import OTHER, SHAFT_LINES, SUBHARMONIC

RULING_SHARE, NOTABLE_SHARE, VISIBLE_SHARE = 0.2, 0.1, 0.005  # of the signal's power
LOOSE_HARMONICS, MANY_HARMONICS = 10, 7
FEWEST_TEETH = 10
SLOWEST_RUB = 0.24  # of the shaft speed
DEEP_KNOCKS, KNOCK_HARMONICS = 0.25, 5


def machine_hints(lines: Lines, shaft_bin: float, families: list[Family]) -> Iterator[Hint]:
    """Hints from the tones at whole orders, and from knocks that keep time with the shaft."""
    shares = _shares_by_order(lines, shaft_bin)
    once, twice, low = shares[1], shares[2], shares[1 : LOOSE_HARMONICS + 1]
    if once > RULING_SHARE and once > 2 * twice:
        yield Hint("imbalance", f"1× holds {once:.0%} of the power")
    elif twice > max(NOTABLE_SHARE, low.sum() / 3):
        yield Hint("misalignment", f"2× holds {twice:.0%} of the power, and 1× {once:.0%}")
    elif np.count_nonzero(low > VISIBLE_SHARE) >= MANY_HARMONICS and low.sum() > RULING_SHARE:
        evidence = f"the first {LOOSE_HARMONICS} shaft harmonics hold {low.sum():.0%} of the power"
        yield Hint("looseness", evidence)

    teeth = FEWEST_TEETH + int(shares[FEWEST_TEETH:].argmax())
    if shares[teeth] > NOTABLE_SHARE and shares[[teeth - 1, teeth + 1]].min() > VISIBLE_SHARE / 5:
        evidence = f"a tone at {teeth}×, with sidebands, holds {shares[teeth]:.0%} of the power"
        yield Hint("gear", evidence)
    elif geared := [f for f in families if is_geared(f) and f.depth > DEEP_KNOCKS / 2]:
        yield Hint("gear", f"a slower shaft, at {geared[0].order:.3g}×, modulates the vibration")

    for family in families:
        if family.depth > DEEP_KNOCKS and family.harmonics >= KNOCK_HARMONICS:
            depth = f"modulate the envelope by {family.depth:.0%}"
            if family.source == SUBHARMONIC and family.order and not is_geared(family):
                share = f"1/{round(1 / family.order)}"
                yield Hint("rub", f"knocks at {share} of the shaft speed {depth}")
            elif family.source == SHAFT_LINES and lines.has_impacts:
                yield Hint("knocks", f"knocks once per turn {depth}")


def is_geared(family: Family) -> bool:
    """True for a slower comb that has the shaft among its harmonics."""
    if family.source not in (OTHER, SUBHARMONIC) or not family.order or family.order > SLOWEST_RUB:
        return False
    return abs(family.order * round(1 / family.order) - 1) < 0.005


def _shares_by_order(lines: Lines, shaft_bin: float) -> np.ndarray:
    """The share of the signal's power in the tone at each whole order, from 0."""
    orders = np.rint(lines.bin / shaft_bin).astype(int)
    is_whole = lines.is_direct & (np.abs(lines.bin - orders * shaft_bin) < 4 * lines.error)
    shares = np.zeros(max(FEWEST_TEETH, orders.max(initial=0)) + 2)
    np.maximum.at(shares, orders[is_whole], lines.amplitude[is_whole] ** 2 / 2)
    return shares
