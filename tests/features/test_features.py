import numpy as np
import pytest
from helpers import built, noise, options, surveyed
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import resample
from signals import machine_signal
from sklearn.base import clone

from bearinglab.classifiers.logistic import Logistic
from bearinglab.domain.bearing import FAULTS, SKF_6205
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Conditions, Recording
from bearinglab.features.emd import EmdEnergies
from bearinglab.features.envelope import EnvelopeLines
from bearinglab.features.table import feature_table
from bearinglab.features.time_domain import FractalDimension, TimeStatistics
from bearinglab.features.wavelet_packet import WaveletPacketEnergies

CONDITIONS = Conditions(12000, 1800, SKF_6205)
TIME = np.arange(4096) / 12000
NOISE = np.random.default_rng(0).standard_normal((3, 4096))


def tone(frequency_hz, time=TIME):
    return np.sin(2 * np.pi * frequency_hz * time)


@pytest.fixture(params=options("features"))
def extractor(request):
    return built("features", request.param)


def test_a_row_depends_on_its_own_window_alone(extractor):
    windows = NOISE.copy()
    rows = clone(extractor).fit(windows).transform(windows, CONDITIONS)
    np.testing.assert_allclose(extractor.transform(windows[2:], CONDITIONS), rows[2:], atol=1e-9)
    assert np.array_equal(windows, NOISE)


def test_awkward_signals_give_finite_rows_of_the_usual_width(extractor):
    square = np.sign(tone(100) + 0.01)
    windows = np.array([np.zeros(4096), np.full(4096, 7), square * 32767, np.arange(4096)])
    rows = extractor.transform(windows.astype(np.int16), CONDITIONS)
    assert np.isfinite(rows).all()
    assert rows.shape == (4, extractor.transform(NOISE[:1], CONDITIONS).shape[1])


def test_nan_is_refused_with_its_position(extractor):
    windows = NOISE.copy()
    windows[1, 17] = np.nan
    with pytest.raises(BearingLabError, match="Window 1 has nan at sample 17"):
        extractor.transform(windows, CONDITIONS)


def test_emd_separates_two_tones():
    energies = EmdEnergies().transform([2 * tone(900) + tone(70)])[0]
    np.testing.assert_allclose(energies, [2, 0.5, 0, 0], atol=0.03)


@given(st.sampled_from([9.81, 1e-6, 1e-3, 1e6]), st.integers(0, 50))
def test_emd_is_the_same_in_any_unit(scale, seed):
    window = np.random.default_rng(seed).standard_normal((1, 256))
    emd = EmdEnergies(siftings=3)
    np.testing.assert_allclose(emd.transform(window * scale) / scale**2, emd.transform(window))


def test_statistics_of_a_sine():
    row = TimeStatistics().transform([5 + 2 * tone(12000 / 256)])[0]
    shape = np.pi / 8**0.5
    np.testing.assert_allclose(row, [1.5, 0, 2**0.5, shape, np.pi / 2, 2**0.5, 4], atol=1e-3)


@pytest.mark.parametrize("band", range(8))
def test_wavelet_packet_bands_are_in_order_of_frequency(band):
    assert WaveletPacketEnergies().transform([tone(750 * band + 375)]).argmax() == band


def test_higuchi_dimension_of_a_line_a_random_walk_and_noise():
    rows = FractalDimension().transform([TIME, NOISE[0].cumsum(), NOISE[0]])
    np.testing.assert_allclose(rows[:, 0], [1, 1.5, 2], atol=0.05)
    assert (np.diff(rows[:, 1:], axis=0) > 0).all()


@pytest.mark.parametrize("name", ["emd", "wavelet_packet", "statistics", "fractal"])
def test_resampling_to_the_lowest_rate_makes_a_tones_features_match(name):
    recordings = [
        Recording(name=f"{rate}", rate_hz=rate, samples=tone(1130, np.arange(2 * rate) / rate))
        for rate in (12000, 48000)
    ]
    slow, fast = np.split(feature_table(surveyed(recordings), built("features", name)), 2)
    np.testing.assert_allclose(fast[1:], slow[1:], rtol=0.01, atol=0.005)


@pytest.mark.parametrize("name", ["envelope", "published", "spectrum"])
def test_resampling_to_the_lowest_rate_makes_a_faults_features_match(name):
    """These take logarithms or ratios of the noise floor, which a pure tone does not have."""
    time = np.arange(36000) / 12000
    impacts = (1 + tone(30 * SKF_6205.bpfo, time)) ** 2 * tone(3000, time)
    slow = impacts + 0.5 * np.random.default_rng(0).standard_normal(len(time))
    recordings = [
        Recording(name=f"{rate}", rate_hz=rate, samples=x, shaft_rpm=1800, orders=SKF_6205)
        for rate, x in {12000: slow, 48000: resample(slow, 4 * len(slow))}.items()
    ]
    table = feature_table(surveyed(recordings, samples=12000), built("features", name))
    assert np.median(np.abs(table[4] - table[1]) / np.abs(table[1])) < 0.02


def native_windows(label, rate_hz, seed=0):
    """Two simulated seconds at this very rate, and their conditions."""
    samples = machine_signal(label, rate_hz=rate_hz, seconds=2, seed=seed)
    return samples.reshape(2, -1).astype(float), Conditions(rate_hz, 1800, SKF_6205)


@pytest.mark.parametrize("rate_hz", [12000, 25600, 48000])
@pytest.mark.parametrize("label", ["healthy", *FAULTS])
def test_at_any_native_rate_only_the_true_faults_lines_lead(label, rate_hz):
    columns = EnvelopeLines().named(*native_windows(label, rate_hz))
    leading = {fault for fault in FAULTS if columns[f"plain_{fault}_harmonics_lead"].mean() > 0.5}
    assert leading == {label} - {"healthy"}


def test_envelope_features_learnt_at_one_rate_classify_at_other_native_rates():
    labels = ["healthy", *FAULTS]

    def table(rate_hz, seed):
        windows = (native_windows(label, rate_hz, seed) for label in labels)
        return np.vstack([EnvelopeLines().transform(*each) for each in windows])

    truth = np.repeat(labels, 2)
    model = Logistic().fit(np.vstack([table(12000, seed) for seed in (1, 2, 3)]), np.tile(truth, 3))
    for rate_hz in (25600, 48000):
        assert list(model.predict(table(rate_hz, seed=0))) == list(truth)


def test_a_recording_with_nan_names_file_and_position():
    with pytest.raises(BearingLabError, match=r"pump\.csv has nan at sample 2"):
        Recording(name="pump.csv", rate_hz=10, samples=np.array([0, 1, np.nan]))


def test_a_window_longer_than_a_recording_is_refused():
    with pytest.raises(BearingLabError, match=r"pump3\.csv has 812 samples.*needs 4096"):
        surveyed([noise("pump3.csv", n=812)])


@given(st.lists(st.integers(300, 900), min_size=1, max_size=4), st.integers(1, 60))
def test_windows_per_class_are_distinct_and_inside_their_recordings(sizes, per_class):
    recordings = [noise(f"{i}", n=n) for i, n in enumerate(sizes)]
    windows = surveyed(recordings, samples=200, per_class=per_class).windows
    assert len(set(zip(windows.recording, windows.start, strict=True))) == per_class
    assert (windows.start + 200 <= np.array(sizes)[windows.recording]).all()
