import numpy as np
import pytest
from helpers import noise, surveyed
from hypothesis import given
from hypothesis import strategies as st

from bearinglab.domain.errors import BearingLabError
from bearinglab.evaluation.leakage import Leakage
from bearinglab.evaluation.transfer import Transfer

SPEEDS = {0: 1797, 1: 1772, 2: 1750}


def rig(**bearings):
    """So many bearings of each class, each at every load; their speeds differ a little."""
    recordings = [
        noise(
            f"{label}{number}-{load}",
            label,
            n=1000,
            bearing=f"{label}{number}",
            load=f"{load} hp",
            shaft_rpm=rpm + number,
            machine="ab"[number % 2],
        )
        for label, count in bearings.items()
        for number in range(count)
        for load, rpm in SPEEDS.items()
    ]
    return surveyed(recordings, samples=100).windows


WINDOWS = rig(healthy=4, inner=4)
loads = st.lists(st.sampled_from(list(SPEEDS)), min_size=1, unique=True)


def fold_of(windows=WINDOWS, seed=0, **settings):
    return Transfer(**settings).folds(windows, seed=seed, repeats=1)[0]


def loads_in(windows, rows):
    return {int(load[0]) for load in windows.column(lambda info: info.load)[rows]}


@given(loads, loads, st.integers(0, 99))
def test_sides_keep_to_their_conditions_and_share_no_bearing(source, target, seed):
    fold = fold_of(source=source, target=target, seed=seed)
    assert loads_in(WINDOWS, fold.train) == set(source)
    assert loads_in(WINDOWS, fold.test) == set(target)
    assert Leakage.measure(WINDOWS, [fold]).level == "none"
    # So the cells of a source x target table can be compared.
    diagonal = fold_of(source=0, target=0, seed=seed)
    assert set(WINDOWS.bearing[fold.test]) == set(WINDOWS.bearing[diagonal.test])


@given(loads, loads, st.sampled_from(["bearing", "recording"]))
def test_a_class_with_one_bearing_is_on_both_sides_and_shares_no_samples(source, target, apart):
    windows = rig(healthy=1, inner=3)
    fold = fold_of(windows, source=source, target=target, apart=apart)
    assert set(windows.label[fold.train]) == set(windows.label[fold.test]) == {0, 1}
    assert loads_in(windows, fold.train) <= set(source)
    assert loads_in(windows, fold.test) <= set(target)
    assert Leakage.measure(windows, [fold]).level != "samples"
    assert apart == "recording" or "Class healthy has too few bearings" in fold.notes[0]


def test_the_papers_way_uses_every_bearing_on_both_sides():
    fold = fold_of(source="0 hp", target="2 hp", apart="recording")
    assert len(fold.train) == len(fold.test) == len(WINDOWS) / 3
    assert Leakage.measure(WINDOWS, [fold]).level == "bearing"


def test_a_speed_names_the_recordings_near_it():
    by_speed, by_load = fold_of(by="speed", source=1797, target=1750), fold_of(source=0, target=2)
    assert np.array_equal(by_speed.train, by_load.train)
    assert np.array_equal(by_speed.test, by_load.test)


def test_without_a_source_all_else_is_trained_on():
    fold = fold_of(by="machine", target="b")
    assert len(fold.train) == len(fold.test) == len(WINDOWS) / 2
    assert set(WINDOWS.column(lambda info: info.machine)[fold.test]) == {"b"}


def test_a_class_that_the_source_lacks_is_tested_and_named():
    windows = rig(healthy=2, inner=2, outer=1)
    fold = fold_of(windows, by="machine", source="b", target="a")
    assert fold.notes == ("Class outer is not in the source, so never learnt.",)
    assert set(windows.label[fold.test]) == {0, 1, 2}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "split.target is not set. Choose a load from: 0 hp, 1 hp, 2 hp"),
        ({"source": [0, 7], "target": 1}, "split.source is 7"),
        ({"target": []}, r"split.target is \[\]"),
        ({"by": "speed", "target": 900}, "Choose a speed from: 1750, 1751"),
        ({"by": "speed", "target": "fast"}, "split.target is 'fast'"),
        ({"by": "colour"}, "Choose from: load, speed, machine"),
        ({"target": [0, 1, 2]}, "nothing to train on"),
    ],
)
def test_bad_settings_get_a_remedy(settings, expected):
    with pytest.raises(BearingLabError, match=expected):
        fold_of(**settings)


def test_a_recording_without_the_condition_is_named():
    windows = surveyed([noise("first", "a", load="1"), noise("second", "b")], samples=100).windows
    with pytest.raises(BearingLabError, match="second has none"):
        fold_of(windows, target=1)
