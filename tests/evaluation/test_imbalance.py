from dataclasses import replace

import numpy as np
import pytest
from helpers import SMALL, noise, surveyed
from hypothesis import given
from hypothesis import strategies as st

import bearinglab
from bearinglab.domain.errors import BearingLabError
from bearinglab.evaluation.imbalance import Imbalance
from bearinglab.evaluation.splits import ByBearing

CLASSES = ("healthy", "inner", "outer")
RECORDINGS = [noise(f"{label}{i}", label, n=1000) for label in CLASSES for i in range(10)]
WINDOWS = surveyed(RECORDINGS, samples=100).windows
(FOLD,) = ByBearing().folds(WINDOWS, seed=0, repeats=1)  # 70 training windows a class


def thinned(imbalance, fold=FOLD, healthy=("healthy",), seed=0):
    return imbalance.thinned(WINDOWS, [fold], healthy=healthy, seed=seed)[0]


def counts(fold):
    return np.bincount(WINDOWS.label[fold.train]).tolist()


@given(st.floats(1, 200), st.integers(0, 99))
def test_only_the_training_sides_faults_are_thinned_and_by_whole_recordings(ratio, seed):
    fold, rarer = (thinned(Imbalance(each), seed=seed) for each in (ratio, 2 * ratio))
    wanted = max(1, round(70 / ratio))
    assert counts(fold) == [70, wanted, wanted]
    assert len(set(WINDOWS.recording[fold.train])) == 7 + 2 * np.ceil(wanted / 10)
    assert np.array_equal(fold.test, FOLD.test)
    assert set(rarer.train) <= set(fold.train) <= set(FOLD.train)


def test_the_seed_picks_the_recordings():
    first, again, other = (thinned(Imbalance(7), seed=seed).train.tolist() for seed in (0, 0, 1))
    assert first == again != other


@pytest.mark.parametrize("rare", ["inner", ["inner"]])
def test_rare_classes_can_be_named(rare):
    assert counts(thinned(Imbalance(7, rare), healthy=())) == [70, 10, 70]


def test_given_labels_stay_with_their_windows():
    fold = thinned(Imbalance(7), replace(FOLD, is_given=FOLD.train % 3 == 0))
    assert np.array_equal(fold.is_given, fold.train % 3 == 0)


def test_a_ratio_that_cannot_be_met_is_noted():
    assert "too few windows" in thinned(Imbalance(100)).notes[-1]
    assert "rarer than that" in thinned(Imbalance(2), thinned(Imbalance(7))).notes[-1]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"ratio": 0.5}, "imbalance.ratio is 0.5"),
        ({"ratio": 2, "rare": ["cage"]}, "Choose from: healthy, inner, outer"),
        ({"ratio": 2}, "needs a common class"),
    ],
)
def test_bad_settings_get_a_remedy(settings, expected):
    with pytest.raises(BearingLabError, match=expected):
        thinned(Imbalance(**settings), healthy=())


def test_a_run_trains_on_the_thinned_side():
    quick = [*SMALL, "features=statistics", "classifier=logistic"]
    with pytest.raises(BearingLabError, match="the pool has 1 windows of class"):
        bearinglab.run(*quick, "imbalance.ratio=10")
    assert "thinned to 2 to 1" in bearinglab.run(*quick, "imbalance.ratio=2").report


def test_a_search_on_thinned_noisy_data_gives_a_config_that_runs_on_its_held_out_side():
    data = ["dataset.bearings_per_class=4", "dataset.seconds=2", "dataset.speeds_rpm=[1800]"]
    study = ["imbalance.ratio=1.5", "noise.snr_db=0", "noise.side=test", "protocol=holdout"]
    bearinglab.tune(*data, *study, "features=statistics", "search.trials=1", output_dir="out")
    report = bearinglab.run("experiment=tuned", "repeats=1", config_dir="out/conf").report
    assert all(each in report for each in ("held out from tuning", "1.5 to 1", "noise at 0 dB"))
