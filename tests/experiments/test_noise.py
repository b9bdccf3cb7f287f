from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from helpers import Listed, noise, surveyed
from hypothesis import given
from hypothesis import strategies as st
from signals import machine_signal

import bearinglab
from bearinglab.active.strategies import Random
from bearinglab.classifiers.logistic import Logistic
from bearinglab.datasets.arrays import Arrays
from bearinglab.domain.bearing import FaultOrders
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Recording
from bearinglab.evaluation.splits import ByBearing
from bearinglab.experiments.definition import Experiment, Job
from bearinglab.experiments.holdout import Holdout
from bearinglab.experiments.learning_curve import LearningCurve
from bearinglab.experiments.noise import Noise
from bearinglab.features.findings import Findings
from bearinglab.features.table import feature_table
from bearinglab.features.time_domain import RawSamples, TimeStatistics
from bearinglab.features.windowing import Windowing


def quiet_and_loud():
    """Classes that differ in loudness by 10 times, which is what noise at -20 dB adds."""
    made = [(noise(f"{gain}-{i}", str(gain)), gain) for gain in (1, 10) for i in range(6)]
    return [replace(each, samples=gain * each.samples) for each, gain in made]


def job(added, **parts):
    usual = {
        "dataset": Listed(quiet_and_loud()),
        "window": Windowing(),
        "features": TimeStatistics(),
        "classifier": Logistic(),
        "strategy": Random(),
        "split": ByBearing(),
        "protocol": Holdout(),
    }
    return Job(Experiment("noisy", noise=added, repeats=1, workers=1, **usual | parts))


@given(st.floats(-30, 40), st.floats(-100, 100), st.integers(0, 99))
def test_the_ratio_is_as_asked_whatever_the_offset(snr_db, offset, seed):
    tone = offset + np.sin(np.arange(20_000))
    added = Noise(snr_db).added_to(tone, seed) - tone
    assert 10 * np.log10(tone.var() / added.var()) == pytest.approx(snr_db, abs=0.3)


def test_each_seed_and_each_channel_has_a_draw_of_its_own():
    one, other = np.sin(np.arange(5000)), np.cos(np.arange(5000))
    cases = [(one, 0), (one, 0), (one, 1), (other, 0)]
    draws = [Noise(0).added_to(samples, seed) - samples for samples, seed in cases]
    np.testing.assert_allclose(np.corrcoef(draws)[0], [1, 1, 0, 0], atol=0.06)


def test_windows_get_the_same_white_noise_whatever_their_recordings_rate():
    recordings = [noise("slow", "a", 40_000, 1000), noise("fast", "b", 160_000, 4000)]
    made = job(Noise(0, "test"), dataset=Listed(recordings))
    clean = made.table(RawSamples())
    added = made.test_table(RawSamples(), clean) - clean
    for rows in (made.windows.label == 0, made.windows.label == 1):
        assert added[rows].var() == pytest.approx(clean[rows].var(), rel=0.05)
        power = np.abs(np.fft.rfft(added[rows])) ** 2
        assert power[:, -25:].mean() == pytest.approx(power.mean(), rel=0.15)


def test_the_cache_tells_ratios_and_seeds_from_each_other_and_from_clean(tmp_path):
    survey = surveyed(quiet_and_loud(), samples=1000)
    table = partial(feature_table, extractor=TimeStatistics(), cache_folder=tmp_path / "cache")
    changes = [partial(Noise(db).added_to, seed=seed) for db, seed in [(0, 0), (0, 1), (5, 0)]]
    surveys = [survey, *map(survey.altered, changes)]
    first, again = ([table(each).tobytes() for each in surveys] for _ in range(2))
    assert len(set(first)) == 4 and first == again


def test_findings_come_from_the_noisy_signal_even_after_the_clean_one_was_measured():
    known = {"name": "a", "rate_hz": 12000, "shaft_rpm": 1800, "orders": FaultOrders.parse("6205")}
    clean, drowned = machine_signal("outer", seconds=2), partial(Noise(-30).added_to, seed=0)
    survey = surveyed([Recording(samples=clean, **known)], samples=12000)
    as_if_recorded_so = surveyed([Recording(samples=drowned(clean), **known)], samples=12000)
    before, after, expected = (
        feature_table(each, Findings(), cache_folder=":memory:")
        for each in (survey, survey.altered(drowned), as_if_recorded_so)
    )
    np.testing.assert_array_equal(after, expected)
    assert not np.allclose(before[:, :4], after[:, :4])


@pytest.mark.parametrize(
    "protocol", [Holdout(), LearningCurve(queries=2)], ids=["holdout", "curve"]
)
@pytest.mark.parametrize(("side", "accuracy"), [("both", 1), ("test", 0.5)])
def test_noise_on_the_test_side_only_is_not_trained_on(protocol, side, accuracy):
    loudness = Loudness()
    made, logged = job(Noise(-20, side), protocol=protocol, features=loudness), {}
    protocol.run(made, lambda steps: [logged.update(each) for each in steps.values()])
    assert logged["accuracy"] == accuracy
    assert protocol.score(made, made.table(loudness), made.folds[0], 0)["accuracy"] == accuracy
    assert "noise at -20 dB" in made.title


class Loudness(RawSamples):
    def extract(self, windows, conditions):
        return np.log(windows.std(axis=1, keepdims=True))


def test_arrays_of_windows_get_noise_and_a_feature_table_is_refused():
    X, y = np.random.default_rng(0).standard_normal((12, 4000)), ["a", "b"] * 6
    arrays = Arrays(X.copy(), y, None, rate_hz=1000)
    assert job(Noise(0), dataset=arrays).table(RawSamples()).var() == pytest.approx(2, rel=0.05)
    np.testing.assert_array_equal(arrays.X, X)
    with pytest.raises(BearingLabError, match="needs signals"):
        bearinglab.run("noise.snr_db=0", dataset=Arrays(X, y, None))


def test_a_protocol_that_would_test_on_clean_signals_is_refused():
    class Unaware(Holdout):
        uses_test_table = False

    with pytest.raises(BearingLabError, match="would test on clean signals"):
        job(Noise(0, "test"), protocol=Unaware())


@pytest.mark.parametrize("override", ["noise.side=train", "noise.snr_db=loud", "noise.snr_db=-1e9"])
def test_bad_settings_are_named(override):
    with pytest.raises(BearingLabError, match=override.partition("=")[0]):
        bearinglab.run(override)
