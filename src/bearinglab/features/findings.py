"""The default features: the evidence behind a finding, and the sound of the machine itself."""

import numpy as np

from bearinglab.domain.bearing import FaultOrders
from bearinglab.domain.recording import Conditions
from bearinglab.domain.signs import N_SIGNS, N_SPECTRUM_BANDS, Signs
from bearinglab.features.envelope import EnvelopeLines
from bearinglab.features.spectrum import SpectrumBands
from bearinglab.support.settings import Positive, Switch

DECIBELS_PER_LOG = 10 / np.log(10)


class Findings(EnvelopeLines):
    """The recording's `Signs`, the window's envelope features, and its spectrum's shape in dB.

    The signs come from the line search that `diagnose` uses, on the whole recording and on all of
    a bearing's channels, so they are the same in each of its windows.

    Parameters
    ----------
    rate_hz, shaft_rpm, bearing : as for `EnvelopeLines`
    whole_recordings : false takes the signs from each window alone, as for bare windows. A run
        does so by itself if its split tests on parts of the recordings that it trains on

    Examples
    --------
    >>> windows = np.random.default_rng(0).standard_normal((3, 4096))
    >>> Findings(rate_hz=12000, shaft_rpm=1800, bearing="6205").transform(windows).shape
    (3, 100)
    """

    def __init__(
        self,
        *,
        rate_hz: Positive | None = None,
        shaft_rpm: Positive | None = None,
        bearing: str | FaultOrders | None = None,
        whole_recordings: Switch = True,
    ) -> None:
        super().__init__(rate_hz=rate_hz, shaft_rpm=shaft_rpm, bearing=bearing)
        self.whole_recordings = whole_recordings

    @property
    def portable_columns(self) -> slice:
        return slice(None, -N_SPECTRUM_BANDS)

    def rate_for(self, own_hz: float, trained_hz: float) -> float:
        """A machine is known by its spectrum, whose bands must lie where they lay in training."""
        return min(own_hz, trained_hz)

    def extract(self, windows: np.ndarray, conditions: Conditions) -> np.ndarray:
        if self.whole_recordings and conditions.signs:
            signs = [conditions.signs] * len(windows)
        else:
            signs = [_signs_in(window, conditions) for window in windows]
        levels = DECIBELS_PER_LOG * SpectrumBands(N_SPECTRUM_BANDS).extract(windows, conditions)
        shape = levels - levels.mean(axis=1, keepdims=True)
        return np.hstack([signs, super().extract(windows, conditions), shape])

    def across_channels(self, channels: list[np.ndarray]) -> list[np.ndarray]:
        """Damage that any sensor hears is the bearing's."""
        if not self.whole_recordings:
            return channels
        clearest = np.max([rows[0, :N_SIGNS] for rows in channels], axis=0)
        return [np.hstack([[clearest] * len(rows), rows[:, N_SIGNS:]]) for rows in channels]

    def within_windows(self) -> Findings:
        return Findings(**self.get_params() | {"whole_recordings": False})


def _signs_in(window: np.ndarray, conditions: Conditions) -> Signs:
    from bearinglab.dsp.line_search.evidence import gather_evidence  # Numba is slow to import

    if window.min() == window.max():
        return Signs()
    rate_hz, rpm, orders = conditions.rate_hz, conditions.shaft_rpm, conditions.orders
    return gather_evidence(window[None], rate_hz=rate_hz, rpm=rpm, orders=orders).signs
