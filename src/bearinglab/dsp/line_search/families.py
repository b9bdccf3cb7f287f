"""Sharing the envelope's lines out among an explanation's sources, and measuring each share."""

from typing import NamedTuple

import numpy as np

from bearinglab.domain.bearing import FaultOrders
from bearinglab.domain.finding import PART_NAMES, Family
from bearinglab.dsp.line_search.combs import FURTHEST_MISS
from bearinglab.dsp.line_search.listing import Lines
from bearinglab.dsp.line_search.search import LEAST_CREDIT, Explanation, completed
from bearinglab.dsp.line_search.sources import Source

# A line counts for the bearing only if it fits there 20 times better than anything innocent.
BEARING_HANDICAP = 3.0
UNEVENNESS = 1.3
HIT_ERRORS = FURTHEST_MISS + 1
CENTRED_SHARE = 0.8
HARMONICS_KEPT = 8
CLEAR_SIGNIFICANCE = 6


class Sharing(NamedTuple):
    families: list[Family]  # the deepest first
    leftover: np.ndarray  # positions of the envelope's clear lines that nothing explains


def share_out(lines: Lines, explanation: Explanation, orders: FaultOrders | None) -> Sharing:
    """Give each line of the envelope to the source that explains it best, and measure each."""
    shaft, sources = explanation.shaft, completed(explanation, lines, orders)
    is_clear = ~lines.is_direct & (lines.significance > CLEAR_SIGNIFICANCE)
    if not sources:
        return Sharing([], np.flatnonzero(is_clear))
    credits = np.array([source.credit for source in sources])
    is_explained = credits.max(axis=0) >= LEAST_CREDIT
    claims = credits + BEARING_HANDICAP * _innocent_claims(sources, credits >= LEAST_CREDIT, lines)
    owner = np.where(is_explained & ~lines.is_direct, claims.argmax(axis=0), -1)
    families = [
        _measured(source, lines, np.flatnonzero(owner == position), shaft.bin)
        for position, source in enumerate(sources)
        if (owner == position).any()
    ]
    leftover = np.flatnonzero(is_clear & ~is_explained)
    return Sharing(sorted(families, key=lambda family: -family.depth), leftover)


def _innocent_claims(sources: list[Source], hits: np.ndarray, lines: Lines) -> np.ndarray:
    """Per source and line: whether a plain comb that is no part of the bearing could cause it.

    A comb accounts for no line that is much deeper than those which it alone explains.
    """
    is_innocent = np.array([s.kind not in PART_NAMES and not s.modulation for s in sources])
    alone = hits & ~hits[~is_innocent].any(axis=0) & ~lines.is_direct
    deepest = (alone * lines.amplitude).max(axis=1, initial=0)[:, None]
    return np.asarray(is_innocent[:, None] & hits & (lines.amplitude < UNEVENNESS * deepest))


def _measured(source: Source, lines: Lines, own: np.ndarray, shaft_bin: float) -> Family:
    bins, depths = lines.bin[own], lines.amplitude[own]
    harmonic = np.rint(bins / source.strike_bin).astype(int)
    is_harmonic = np.abs(bins - harmonic * source.strike_bin) < HIT_ERRORS * lines.error[own]
    by_harmonic = np.zeros(max(HARMONICS_KEPT, harmonic.max()) + 1)
    np.maximum.at(by_harmonic, harmonic[is_harmonic], depths[is_harmonic])
    first, second, third = by_harmonic[1:4]
    two_deepest = np.sort(np.append(depths[~is_harmonic], [0, 0]))[-2:]
    clearest = lines.spectra.envelopes[lines.spectrum[own[depths.argmax()]]]
    nyquist_hz = lines.spectra.n_samples / lines.bins_per_hz / 2
    return Family(
        source=source.kind,
        frequency_hz=round(float(source.strike_bin / lines.bins_per_hz), 4),
        order=None if np.isnan(shaft_bin) else round(float(source.strike_bin / shaft_bin), 4),
        harmonics=int(np.count_nonzero(by_harmonic)),
        sidebands=int(np.count_nonzero(~is_harmonic)),
        sideband_hz=round(float(source.sidebands[0] / lines.bins_per_hz), 4) or None,
        depth=round(float(np.sqrt(first * max(second, third))), 3),
        sideband_depth=round(float(two_deepest.mean()), 3),
        harmonic_depths=tuple(by_harmonic[1 : HARMONICS_KEPT + 1].round(3).tolist()),
        height_db=round(float(10 * np.log10(lines.height[own].max())), 1),
        band_hz=(round(clearest.band[0] * nyquist_hz), round(clearest.band[1] * nyquist_hz)),
        channel=clearest.channel,
        is_centred=_is_centred(source, lines, own),
    )


def _is_centred(source: Source, lines: Lines, own: np.ndarray) -> bool:
    steps = np.arange(-2, 3)
    carriers = source.strike_bin + steps * source.sidebands[0]
    teeth = carriers[:, None, None] * np.arange(1, 4)[:, None]
    is_hit = np.abs(lines.bin[own] - teeth) < HIT_ERRORS * lines.error[own]
    totals = (is_hit * lines.amplitude[own]).max(axis=2).sum(axis=1)
    return bool(totals[steps == 0][0] >= CENTRED_SHARE * totals.max())
