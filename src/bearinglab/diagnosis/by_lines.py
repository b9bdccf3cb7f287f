"""A verdict from fault lines alone, with no training."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammainccinv

from bearinglab.domain.bearing import FAULTS, HOW_TO_DESCRIBE, FaultOrders
from bearinglab.domain.diagnosis import NO_FAULT, Diagnosis
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Recording
from bearinglab.dsp.line_spectrum import LineSpectrum, line_spectrum
from bearinglab.dsp.lines import HARMONICS, SLIP, at, best_comb, require_resolvable

FALSE_LINE_RISK = 1e-3
# Given a long enough recording, even a sound bearing shows its lines above the noise. They
# count only if they modulate the envelope by this share, whatever the length.
MIN_DEPTH = 0.04
# Slip smears the higher harmonics, so they count for less.
WEIGHTS = 1 / HARMONICS / np.sum(1 / HARMONICS)
PARTS = {"inner": "inner race", "outer": "outer race", "ball": "rolling element"}


@dataclass(frozen=True)
class Evidence:
    """One fault's harmonics, in the band that shows them best."""

    fault: str
    band: int
    fundamental_hz: float
    ratios: np.ndarray  # over the floor, per harmonic
    significant: np.ndarray
    depth: float
    masked: bool

    @property
    def strength_db(self) -> float:
        return float(10 * np.log10(np.maximum(self.ratios, 1)) @ WEIGHTS)

    @property
    def is_series(self) -> bool:
        """One line alone can come from anything."""
        return bool(self.significant[0] and self.significant[1:].any())

    @property
    def has_deep_line(self) -> bool:
        return bool(self.significant[0]) and self.depth >= MIN_DEPTH

    @property
    def convincing(self) -> bool:
        return self.is_series and self.has_deep_line


def speed_and_orders(recording: Recording) -> tuple[float, FaultOrders]:
    rpm, orders = recording.shaft_rpm, recording.orders
    if rpm is None:
        raise BearingLabError(f"{recording.name} states no shaft speed. Give it with --rpm.")
    if orders is None:
        raise BearingLabError(
            f"The bearing of {recording.name} is unknown. Name it with --bearing, or describe "
            f"it with --orders. {HOW_TO_DESCRIBE}"
        )
    return rpm, orders


def weigh_lines(recording: Recording) -> tuple[LineSpectrum, list[Evidence]]:
    """The spectrum, and the evidence for each fault, strongest first."""
    (rpm, orders), rate_hz = speed_and_orders(recording), recording.rate_hz
    try:
        require_resolvable(len(recording.samples), rate_hz, rpm, orders)
    except BearingLabError as error:
        raise BearingLabError(f"{recording.name}: {error}") from error
    spectrum = line_spectrum(recording.samples, rate_hz=rate_hz, shaft_rpm=rpm, orders=orders)
    evidence = [_evidence(spectrum, fault, orders) for fault in FAULTS]
    return spectrum, sorted(evidence, key=lambda e: (e.convincing, e.strength_db), reverse=True)


def judge_by_lines(recording: Recording) -> Diagnosis:
    spectrum, evidence = weigh_lines(recording)
    reason = _reason(evidence)
    if warning := stray_lines_warning(recording, spectrum, evidence):
        reason += f" {warning}"
    return Diagnosis(
        file=recording.name,
        verdict=evidence[0].fault if evidence[0].convincing else NO_FAULT,
        ranking=[each.fault for each in evidence],
        reason=reason,
        scores={each.fault: round(each.strength_db, 1) for each in evidence},
    )


def stray_lines_warning(
    recording: Recording, spectrum: LineSpectrum, evidence: list[Evidence]
) -> str | None:
    """Given if the strongest line has a harmonic and outdoes the evidence, but fits nothing."""
    ratio, orders = spectrum.fault_ratio, speed_and_orders(recording)[1]
    bins = np.arange(int(1.5 * spectrum.turn), ratio.shape[1] // 2 - 1)
    band, place = np.unravel_index(ratio[:, bins].argmax(), (len(ratio), len(bins)))
    line, threshold = bins[place], noise_threshold(spectrum, orders)
    stands_out = (
        ratio[band, line] > 4 * max(threshold, evidence[0].ratios.max())
        and ratio[band, 2 * line - 1 : 2 * line + 2].max() > threshold
        and 2 * np.sqrt(spectrum.power[band, line]) > 2 * MIN_DEPTH
    )
    known = np.outer([*map(orders.impacts, FAULTS), orders.ftf, orders.bsf], HARMONICS)
    order = line / spectrum.turn
    belongs = np.abs(order / known - 1).min() < SLIP or abs(order - np.rint(order)) < 0.1
    if belongs or not stands_out:
        return None
    return f"Strong lines at {line / spectrum.hertz:.1f} Hz fit no fault: check speed and bearing."


def noise_threshold(spectrum: LineSpectrum, orders: FaultOrders) -> float:
    """The height over the floor that noise reaches with `FALSE_LINE_RISK` in the whole search.

    In noise, each bin of an average of m spectra follows a gamma distribution of shape m.
    """
    turn, tolerance = _search_range(spectrum)
    searched = sum(2 * tolerance * orders.impacts(fault) * turn + 1 for fault in FAULTS)
    risk = FALSE_LINE_RISK / (searched * len(spectrum.power))
    return float(gammainccinv(spectrum.averages, risk) / gammainccinv(spectrum.averages, 0.5))


def _search_range(spectrum: LineSpectrum) -> tuple[float, float]:
    """A shaft frequency and a tolerance that cover slip from the stated and the measured speed."""
    middle = (spectrum.turn + spectrum.stated_turn) / 2
    return middle, SLIP + abs(spectrum.turn / middle - 1)


def _evidence(spectrum: LineSpectrum, fault: str, orders: FaultOrders) -> Evidence:
    turn, tolerance = _search_range(spectrum)
    comb = best_comb(spectrum.fault_ratio[None], turn * orders.impacts(fault), tolerance)
    line = at(np.maximum(spectrum.power - spectrum.floor, 0)[None], comb.fundamental[..., None])
    threshold = noise_threshold(spectrum, orders)
    bands = [
        Evidence(
            fault,
            band,
            float(comb.fundamental[0, band] / spectrum.hertz),
            ratios,
            ratios > threshold,
            depth=2 * float(np.sqrt(line[0, band, 0])),
            masked=bool(spectrum.masked[round(spectrum.turn * orders.impacts(fault))]),
        )
        for band, ratios in enumerate(comb.ratios[0])
    ]
    return max(bands, key=lambda each: (each.convincing, each.strength_db))


def _reason(evidence: list[Evidence]) -> str:
    top = evidence[0]
    where = f"the {PARTS[top.fault]}'s frequency ({top.fundamental_hz:.1f} Hz)"
    if top.convincing:
        return (
            f"{top.significant.sum()} of the first {len(HARMONICS)} harmonics of {where} stand "
            f"clear of the noise, the first by {10 * np.log10(top.ratios[0]):.0f} dB."
        )
    if top.is_series:
        reason = f"Harmonics of {where} are too faint for a fault ({top.depth:.1%} modulation)."
    else:
        reason = "No fault frequency stands clear of the noise together with a harmonic."
    if hidden := [PARTS[each.fault] for each in evidence if each.masked]:
        reason += f" A fault of the {' or '.join(hidden)} could hide behind a shaft or mains line."
    return reason
