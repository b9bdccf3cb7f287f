import numpy as np
import pytest
from scipy.signal import hilbert
from scipy.stats import kruskal

from bearinglab.datasets.simulated import Simulated
from bearinglab.domain.bearing import FAULTS


def first(**settings):
    return next(Simulated(**settings).recordings()).samples


def test_the_seed_decides_the_signal():
    assert np.array_equal(first(seed=1), first(seed=1))
    assert not np.array_equal(first(seed=1), first(seed=2))


@pytest.mark.parametrize("fault", FAULTS)
def test_the_envelope_peaks_at_the_faults_own_order(fault):
    dataset = Simulated(bearings_per_class=1, speeds_rpm=[1800], severity=[3, 3])
    recording = next(each for each in dataset.recordings() if each.label == fault)
    spectrum = np.abs(np.fft.rfft(np.abs(hilbert(np.diff(recording.samples, prepend=0)))))
    orders = np.fft.rfftfreq(len(recording.samples), 1 / recording.rate_hz) / 30
    spectrum[(orders < 3) | (orders > 7)] = 0
    assert orders[spectrum.argmax()] == pytest.approx(recording.orders.impacts(fault), rel=0.015)


def test_loudness_says_nothing_about_the_class():
    loudness = {}
    for recording in Simulated(bearings_per_class=60, speeds_rpm=[1800], seconds=0.1).recordings():
        loudness.setdefault(recording.label, []).append(recording.samples.std())
    assert kruskal(*loudness.values()).pvalue > 0.01
