"""Features from bearing physics: how strongly each fault's lines stand out of the envelope."""

import numpy as np

from bearinglab.domain.bearing import FAULTS, FaultOrders
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Conditions
from bearinglab.dsp.envelope import envelope_spectra, local_floor, prewhitened, spectra_of
from bearinglab.dsp.lines import at, best_comb, highest_bin, not_a_fault, require_resolvable
from bearinglab.features.base import Extractor

SIDEBANDS = np.array([-2, -1, 1, 2])


class OrderExtractor(Extractor):
    """An extractor that needs each recording's speed and fault orders."""

    def check(self, n_samples: int, conditions: Conditions | None) -> None:
        super().check(n_samples, conditions)
        if conditions is None or conditions.shaft_rpm is None or conditions.orders is None:
            raise BearingLabError(
                "Envelope features need the shaft speed and the bearing. Give both (--rpm and "
                "--bearing, dataset.rpm and dataset.bearing_type, or the manifest's columns), "
                "or use features that need neither, such as features=spectrum."
            )
        require_resolvable(n_samples, conditions.rate_hz, conditions.shaft_rpm, conditions.orders)


class EnvelopeLines(OrderExtractor):
    """Logarithms of lines over the local floor, with and without cepstrum pre-whitening.

    Shaft harmonics and mains lines are blanked first. Nothing depends on units.

    The bands are shares of the Nyquist frequency, so the values do depend on the sampling rate.
    The lines are sought in hertz, so which fault's lines lead does not, as long as the rate
    covers the ringing that the fault excites.
    """

    @property
    def any_rate(self) -> bool:
        return True

    def extract(self, windows: np.ndarray, conditions: Conditions) -> np.ndarray:
        return np.column_stack(list(self.named(windows, conditions).values()))

    def named(self, windows: np.ndarray, conditions: Conditions) -> dict[str, np.ndarray]:
        assert conditions.shaft_rpm and conditions.orders
        hertz = windows.shape[1] / conditions.rate_hz
        turn, spectra = conditions.shaft_rpm / 60 * hertz, spectra_of(windows)
        return {
            f"{treatment}_{name}": column
            for treatment, treated in {"white": prewhitened(spectra), "plain": spectra}.items()
            for name, column in _columns(treated, turn, hertz, conditions.orders).items()
        }


def _columns(
    spectra: np.ndarray, turn: float, hertz: float, orders: FaultOrders
) -> dict[str, np.ndarray]:
    envelopes = envelope_spectra(spectra, highest_bin(orders, turn))
    floor = local_floor(envelopes.power, max(32, int(2 * turn)))
    everything = envelopes.power / floor
    ratio = np.where(not_a_fault(everything, turn, hertz, width=0.5), 1, everything)
    kurtogram_band = np.arange(len(spectra)), envelopes.kurtosis.argmax(axis=1)

    def level(lines: np.ndarray, bins: np.ndarray) -> np.ndarray:
        return np.asarray(np.log1p(at(lines, bins)).reshape(len(lines), -1).mean(axis=1))

    columns = {}
    for fault in FAULTS:
        comb = best_comb(ratio, turn * orders.impacts(fault))
        strength = comb.strength
        columns[f"{fault}_widest_band"] = strength[:, 0]
        columns[f"{fault}_best_band"] = strength.max(axis=1)
        columns[f"{fault}_kurtogram_band"] = strength[kurtogram_band]
        columns[f"{fault}_harmonics"] = strength.mean(axis=1)
        columns[f"{fault}_fundamental"] = np.log1p(comb.ratios[..., 0]).mean(axis=1)
        if spacing := turn * orders.modulation(fault):
            carriers = comb.fundamental[..., None, None] * np.arange(1, 4)[:, None]
            columns[f"{fault}_sidebands"] = level(ratio, carriers + spacing * SIDEBANDS)
    # A strong fault also raises its rivals' lines (5.4 and 3.6 share 10.8); the lead does not.
    for measure in ("harmonics", "fundamental"):
        for fault in FAULTS:
            rivals = np.max([columns[f"{f}_{measure}"] for f in FAULTS if f != fault], axis=0)
            columns[f"{fault}_{measure}_lead"] = columns[f"{fault}_{measure}"] - rivals
    multiples = turn * np.arange(1, 6)[None, None]
    impulsiveness = np.log(np.maximum(2 + envelopes.kurtosis, 1))
    return columns | {
        "cage": level(ratio, orders.ftf * multiples[..., :4]),
        "ball_spin": level(ratio, orders.bsf * multiples[..., [0, 2]]),
        "shaft": level(everything, multiples),
        "strongest_line": np.log1p(ratio[..., int(1.5 * turn) :].max(axis=-1)).mean(axis=1),
        "kurtosis_widest_band": impulsiveness[:, 0],
        "kurtosis_best_band": impulsiveness.max(axis=1),
        # Impacts at no steady rate, as a tumbling ball gives, lift the floor at low frequencies.
        "bursts": np.log(floor[..., 0] / floor[..., -1]).mean(axis=1),
    }
