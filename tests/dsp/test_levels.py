import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.levels import Levels, ZoneLimits
from bearinglab.dsp.levels import measure_levels

RATE = 5120


def sine(hertz, seconds=1.0, phase=0.7, rate=RATE):
    """With an RMS of 1."""
    return np.sqrt(2) * np.sin(2 * np.pi * hertz * np.arange(int(seconds * rate)) / rate + phase)


def velocity(signal, units, rate=RATE):
    return measure_levels(signal, rate_hz=rate, units=units).velocity_mm_s


@pytest.mark.parametrize("seconds", [0.5, 0.73, 1, 9.1])
@pytest.mark.parametrize("hertz", [10, 10.3, 11.5, 24.67, 159.15, 997.3, 1000])
@pytest.mark.parametrize("phase", [0, 0.7, 1.6])
def test_a_sine_in_the_band_is_integrated_to_half_a_percent(hertz, seconds, phase):
    gravity_and_sine = 1 + 0.01 * sine(hertz, seconds, phase)
    expected = 98.0665 / (2 * np.pi * hertz)
    assert velocity(gravity_and_sine, "g") == pytest.approx(expected, rel=0.005)


@pytest.mark.parametrize("hertz", [0.4, 3.3, 8.5, 9.5, 1010.5, 2000])
def test_a_sine_outside_the_band_is_left_out(hertz):
    assert velocity(sine(hertz), "mm/s") < 0.03


@pytest.mark.parametrize(
    ("units", "mm_s"),
    [
        *{"mg": 0.0980665, "m/s²": 10, "mm/s2": 0.01}.items(),
        *{"m/s": 1000, "mm/s": 1, "ips": 25.4}.items(),
        *{"m": 1e5, "mm": 100, "um": 0.1, "mil": 2.54}.items(),
    ],
)
def test_units_at_100_radians_a_second(units, mm_s):
    assert velocity(sine(100 / (2 * np.pi)), units) == pytest.approx(mm_s, rel=0.002)


def test_noise_and_tones_add_up_by_power():
    noise = np.random.default_rng(0).standard_normal(200 * RATE)
    expected = np.sqrt((1 / 10 - 1 / 1000) / (RATE / 2)) / (2 * np.pi)
    assert velocity(noise, "mm/s2") == pytest.approx(expected, rel=0.03)
    assert velocity(3 * sine(24.6) + 4 * sine(49.2), "mm/s") == pytest.approx(5, rel=0.002)


@pytest.mark.parametrize(
    ("rate", "seconds", "units", "note"),
    [(1600, 2, "g", "rate of 2000"), (RATE, 0.1, "g", "0.5 s"), (RATE, 1, "V", "units")],
)
def test_no_zone_without_a_velocity(rate, seconds, units, note):
    levels = measure_levels(sine(50, seconds, rate=rate), rate_hz=rate, units=units)
    levels = levels.zoned(ZoneLimits.parse("large-rigid"))
    assert (levels.velocity_mm_s, levels.zone) == (None, None)
    assert note in levels.note


@pytest.mark.parametrize("scale", [1e-150, 1, 1e150])
def test_levels_are_about_the_mean_and_match_scipy_across_blocks(scale):
    noise = np.random.default_rng(0).laplace(size=300_001)
    levels = measure_levels(scale * (noise + 50), rate_hz=RATE)
    peak = np.abs(noise - noise.mean()).max()
    assert [levels.rms / scale, levels.peak / scale] == pytest.approx([noise.std(), peak])
    assert levels.crest == pytest.approx(peak / noise.std())
    assert levels.kurtosis == pytest.approx(stats.kurtosis(noise, fisher=False))


@pytest.mark.parametrize("seconds", [1.01, 60])
def test_the_envelope_level_is_the_modulation_alone(seconds):
    steady, shaft = sine(1800.3, seconds), 30 * sine(24.6, seconds)
    modulated = steady * (1 + 0.2 * sine(107, seconds))
    level = measure_levels(modulated + shaft, rate_hz=RATE).envelope
    assert level == pytest.approx(0.2 * np.sqrt(2), rel=0.01)
    assert measure_levels(steady + shaft, rate_hz=RATE).envelope < 0.003


def test_each_level_of_several_channels_is_the_highest():
    loud, slow, spiky = 5 * sine(900), sine(20), np.eye(1, RATE, 2000)[0]
    together = measure_levels(np.stack([loud, slow, spiky, 0 * slow]), rate_hz=RATE, units="g")
    assert together.rms == pytest.approx(5)
    assert together.velocity_mm_s == velocity(slow, "g")
    assert together.kurtosis == measure_levels(spiky, rate_hz=RATE).kurtosis


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    arrays(np.float32, st.integers(1, 40), elements=st.floats(-(2.0**100), 2.0**100, width=32)),
    st.sampled_from([1, 100, 25_600, 1e7]),
)
def test_any_signal_has_finite_levels(signal, rate):
    levels = measure_levels(signal, rate_hz=rate, units="g")
    assert 0 <= levels.rms <= levels.peak * 1.000001 < np.inf
    assert 0 <= levels.envelope < np.inf
    assert levels.kurtosis > 0.999999 if levels.rms else levels.kurtosis is None


def test_a_long_signal_is_never_copied_whole():
    signal = np.tile(sine(50).astype(np.float32), 1000)
    tracemalloc.start()
    measure_levels(signal, rate_hz=RATE, units="g")
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert most < signal.nbytes / 2


@pytest.mark.parametrize(
    "text", ["MEDIUM_rigid", "1.4,2.8,4.5", "1.4, 2.8, 4.5 mm/s", "1,4;2,8;4,5", "1,4 2,8 4,5"]
)
def test_zones_begin_above_their_limits(text):
    limits = ZoneLimits.parse(text)
    speeds = [0, 1.4, 1.41, 2.8, 2.81, 4.5, 4.51]
    zones = [Levels(1, 1, 1, 1, 1, velocity_mm_s=each).zoned(limits).zone for each in speeds]
    assert "".join(zones) == "AABBCCD"


@pytest.mark.parametrize("text", ["II", "1/2", "3/2/1", "0/1/2", "1,4,2,8,4,5", "1/2/3 in/s"])
def test_unclear_limits_are_refused(text):
    with pytest.raises(BearingLabError, match="three rising limits"):
        ZoneLimits.parse(text)
