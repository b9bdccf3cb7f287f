"""Features from bearing physics: how strongly each fault's lines stand out of the envelope."""

import numpy as np

from bearinglab.domain.bearing import FAULTS, FaultOrders
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Conditions
from bearinglab.dsp.envelope import envelope_spectra, local_floor, prewhitened, spectra_of
from bearinglab.dsp.lines import (
    at,
    best_comb,
    highest_bin,
    require_resolvable,
    shaft_and_mains_mask,
)
from bearinglab.features.base import Extractor
from bearinglab.support.settings import Positive

# Stored models were fitted on features made with these values, so they must not change.
SIDEBANDS = np.array([-2, -1, 1, 2])
CARRIERS = np.arange(1, 4)  # the harmonics of a fault whose sidebands are measured
SHAFT_MULTIPLES = np.arange(1, 6)
CAGE_MULTIPLES = np.arange(1, 5)
SPIN_MULTIPLES = np.array([1, 3])  # the even ones are the ball fault's own lines
FLOOR_ORDERS, MIN_FLOOR_BINS = 2, 32  # the width over which the floor is a median
BLANKED_BINS = 0.5  # on each side of a shaft or mains line
LOWEST_ORDER = 1.5  # of the strongest line; unbalance and the cage lie below
GAUSSIAN_MOMENT = 2  # the normalised fourth moment of the envelope of Gaussian noise
WIDEST_BAND = 0  # in dsp.envelope.BANDS


class OrderExtractor(Extractor):
    """An extractor that needs each recording's speed and fault orders."""

    # Models stored by release 0.1.0 lack these attributes.
    rate_hz: float | None = None
    shaft_rpm: float | None = None
    bearing: str | FaultOrders | None = None

    def __init__(
        self,
        *,
        rate_hz: Positive | None = None,
        shaft_rpm: Positive | None = None,
        bearing: str | FaultOrders | None = None,
    ) -> None:
        self.rate_hz = rate_hz
        self.shaft_rpm = shaft_rpm
        self.bearing = bearing

    @property
    def uses_speed(self) -> bool:
        return True

    def stated_conditions(self) -> Conditions:
        name = type(self).__name__
        if self.rate_hz is None or self.shaft_rpm is None or self.bearing is None:
            raise BearingLabError(
                f"{name} needs the sampling rate, the shaft speed and the bearing. Give all "
                f"three, as in {name}(rate_hz=12000, shaft_rpm=1800, bearing='6205')."
            )
        if isinstance(self.bearing, FaultOrders):
            return Conditions(self.rate_hz, self.shaft_rpm, self.bearing)
        return Conditions(self.rate_hz, self.shaft_rpm, FaultOrders.parse(str(self.bearing)))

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

    Parameters
    ----------
    rate_hz, shaft_rpm : the sampling rate and the shaft speed of all windows
    bearing : a catalogue name such as `6205`, text as for `--orders`, or `FaultOrders`

    All three are for bare windows, as in a `Pipeline`. Recordings bring their own conditions,
    and these are then not used.

    Examples
    --------
    >>> windows = np.random.default_rng(0).standard_normal((3, 4096))
    >>> EnvelopeLines(rate_hz=12000, shaft_rpm=1800, bearing="6205").transform(windows).shape
    (3, 60)
    """

    @property
    def any_rate(self) -> bool:
        return True

    def extract(self, windows: np.ndarray, conditions: Conditions) -> np.ndarray:
        return np.column_stack(list(self.named(windows, conditions).values()))

    def named(self, windows: np.ndarray, conditions: Conditions) -> dict[str, np.ndarray]:
        """Each feature (n_windows,) under its name."""
        assert conditions.shaft_rpm and conditions.orders
        bins_per_hz = windows.shape[1] / conditions.rate_hz
        shaft_bin, spectra = conditions.shaft_rpm / 60 * bins_per_hz, spectra_of(windows)
        return {
            f"{treatment}_{name}": column
            for treatment, treated in {"white": prewhitened(spectra), "plain": spectra}.items()
            for name, column in _columns(treated, shaft_bin, bins_per_hz, conditions.orders).items()
        }


def _columns(
    spectra: np.ndarray, shaft_bin: float, bins_per_hz: float, orders: FaultOrders
) -> dict[str, np.ndarray]:
    envelopes = envelope_spectra(spectra, highest_bin(orders, shaft_bin))
    floor = local_floor(envelopes.power, max(MIN_FLOOR_BINS, int(FLOOR_ORDERS * shaft_bin)))
    everything = envelopes.power / floor
    blanked = shaft_and_mains_mask(everything, shaft_bin, bins_per_hz, BLANKED_BINS)
    ratio = np.where(blanked, 1, everything)
    kurtogram_band = np.arange(len(spectra)), envelopes.kurtosis.argmax(axis=1)

    def level(lines: np.ndarray, bins: np.ndarray) -> np.ndarray:
        return np.asarray(np.log1p(at(lines, bins)).reshape(len(lines), -1).mean(axis=1))

    columns = {}
    for fault in FAULTS:
        comb = best_comb(ratio, shaft_bin * orders.impacts(fault))
        strength = comb.strength
        columns[f"{fault}_widest_band"] = strength[:, WIDEST_BAND]
        columns[f"{fault}_best_band"] = strength.max(axis=1)
        columns[f"{fault}_kurtogram_band"] = strength[kurtogram_band]
        columns[f"{fault}_harmonics"] = strength.mean(axis=1)
        columns[f"{fault}_fundamental"] = np.log1p(comb.ratios[..., 0]).mean(axis=1)
        if spacing := shaft_bin * orders.modulation(fault):
            carriers = comb.fundamental[..., None, None] * CARRIERS[:, None]
            columns[f"{fault}_sidebands"] = level(ratio, carriers + spacing * SIDEBANDS)
    # A strong fault also raises its rivals' lines (5.4 and 3.6 share 10.8); the lead does not.
    for measure in ("harmonics", "fundamental"):
        for fault in FAULTS:
            rivals = np.max([columns[f"{f}_{measure}"] for f in FAULTS if f != fault], axis=0)
            columns[f"{fault}_{measure}_lead"] = columns[f"{fault}_{measure}"] - rivals
    shaft = np.full((1, 1, 1), shaft_bin)  # the same in every window and band
    lowest_bin = int(LOWEST_ORDER * shaft_bin)
    impulsiveness = np.log(np.maximum(GAUSSIAN_MOMENT + envelopes.kurtosis, 1))
    return columns | {
        "cage": level(ratio, orders.ftf * (shaft * CAGE_MULTIPLES)),
        "ball_spin": level(ratio, orders.bsf * (shaft * SPIN_MULTIPLES)),
        "shaft": level(everything, shaft * SHAFT_MULTIPLES),
        "strongest_line": np.log1p(ratio[..., lowest_bin:].max(axis=-1)).mean(axis=1),
        "kurtosis_widest_band": impulsiveness[:, WIDEST_BAND],
        "kurtosis_best_band": impulsiveness.max(axis=1),
        # Impacts at no steady rate, as a tumbling ball gives, lift the floor at low frequencies.
        "bursts": np.log(floor[..., 0] / floor[..., -1]).mean(axis=1),
    }
