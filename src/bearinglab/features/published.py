"""The hand-made features of Vieira, Bauler, Rosa and Silva (arXiv 2509.22267), re-created."""

import numpy as np
from scipy import fft

from bearinglab.domain.bearing import FAULTS
from bearinglab.domain.recording import Conditions
from bearinglab.dsp.lines import HARMONICS, SLIP
from bearinglab.features.envelope import OrderExtractor
from bearinglab.features.time_domain import TimeStatistics

BAND_HZ = (500, 6000)
STATISTICS = ("kurtosis", "skewness", "crest", "rms", "peak_to_peak")


class PublishedFeatures(OrderExtractor):
    """Kurtosis, skewness, crest factor, RMS, peak-to-peak, and five envelope harmonics a fault.

    Parameters
    ----------
    rate_hz, shaft_rpm : the sampling rate and the shaft speed of all windows
    bearing : a catalogue name such as `6205`, text as for `--orders`, or `FaultOrders`

    All three are for bare windows, as in a `Pipeline`. Recordings bring their own conditions,
    and these are then not used.

    Examples
    --------
    >>> windows = np.random.default_rng(0).standard_normal((3, 4096))
    >>> extractor = PublishedFeatures(rate_hz=12000, shaft_rpm=1800, bearing="6205")
    >>> extractor.transform(windows).shape
    (3, 20)
    """

    def extract(self, windows: np.ndarray, conditions: Conditions) -> np.ndarray:
        assert conditions.shaft_rpm and conditions.orders
        n = windows.shape[1]
        frequencies = fft.rfftfreq(n, 1 / conditions.rate_hz)
        in_band = (frequencies >= BAND_HZ[0]) & (frequencies <= BAND_HZ[1])
        envelope = 2 * np.abs(fft.ifft(fft.rfft(windows) * in_band, n))
        amplitudes = np.abs(fft.rfft(envelope, norm="forward"))
        statistics = TimeStatistics().named(windows)
        columns = [statistics[name] for name in STATISTICS]
        for fault in FAULTS:
            for line_hz in HARMONICS * conditions.orders.impacts(fault) * conditions.shaft_rpm / 60:
                near = np.abs(frequencies - line_hz) <= max(SLIP * line_hz, frequencies[1])
                columns.append(amplitudes[:, near].max(axis=1, initial=0))
        return np.column_stack(columns)
