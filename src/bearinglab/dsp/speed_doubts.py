"""What lines that are listed already say about the speed, which spares most searches."""

import numpy as np

from bearinglab.domain.bearing import FAULTS
from bearinglab.dsp.line_search.evidence import Evidence
from bearinglab.dsp.line_search.sources import OTHER

FEWEST_CYCLES = 400  # a change of 1% smears such a line over four bins
REACH, FEWEST_NEIGHBOURS = 0.01, 6  # around a line: as a share of its frequency, and in bins
CORE = 0.001  # slip alone widens a line by this share
CORE_POWER = 0.75  # of the power within reach
FEWEST_LINES = 2


def is_plainly_steady(evidence: Evidence) -> bool:
    """Whether the shaft or the bearing has sharp lines. Hum is sharp at any speed."""
    lines, chosen = evidence.lines.notable(), evidence.chosen
    parts = [source.credit for source in chosen.sources if source.kind in FAULTS]
    others = [source.credit for source in chosen.sources if source.kind not in FAULTS]
    is_turning = np.max([chosen.shaft.credit, *parts], axis=0) > np.max(others, axis=0, initial=1)
    sharp = 0
    for line in np.flatnonzero(is_turning & (lines.bin > FEWEST_CYCLES)):
        spectra = lines.spectra.direct if lines.is_direct[line] else lines.spectra.envelopes
        power, centre = spectra[lines.spectrum[line]].power, round(lines.bin[line])
        core, reach = max(1, int(CORE * centre)), max(FEWEST_NEIGHBOURS, int(REACH * centre))
        around = power[centre - reach : centre + reach + 1]
        sharp += power[centre - core : centre + core + 1].sum() > CORE_POWER * around.sum()
    return bool(sharp >= FEWEST_LINES and evidence.shaft_hz)


def may_be_smeared(evidence: Evidence) -> bool:
    """Whether there are impacts or lines that a slight wander could keep from being named."""
    has_family = any(family.source in (*FAULTS, OTHER) for family in evidence.families)
    return bool(has_family or evidence.leftover.size or evidence.lines.has_impacts)
