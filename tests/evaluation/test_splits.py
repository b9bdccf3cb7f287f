import numpy as np
import pytest
from helpers import Listed, built, noise, options, surveyed
from hypothesis import given
from hypothesis import strategies as st

from bearinglab.datasets.combined import Combined
from bearinglab.domain.errors import BearingLabError
from bearinglab.evaluation.grouped_splits import ByDataset, ByFaultSize, ByLoad, ByRecording, ByTime
from bearinglab.evaluation.leakage import Leakage


def rig(faults=("inner", "outer"), prefix="a"):
    """Each take has the sensor at the fault and, as a healthy example, the one opposite."""
    return [
        noise(
            f"{prefix}{fault}{size}-{load}-{sensor}",
            fault if sensor == near else "healthy",
            n=5000,
            bearing=f"{fault}{size}",
            take=f"{fault}{size}-{load}",
            load=load,
            machine=prefix,
            tags={"fault": fault, "size": size, "sensor": sensor},
        )
        for fault, near in zip(faults, ("DE", "FE"), strict=True)
        for size in ("7", "14", "21")
        for load in "012"
        for sensor in ("DE", "FE")
    ]


def windows_of(recordings, **window):
    return surveyed(list(recordings), samples=500, **window).windows


def values(windows, rows, what):
    return set(windows.column(what)[rows])


@pytest.fixture(scope="module")
def two_rigs():
    parts = {"a": Listed(rig()), "b": Listed([*rig(prefix="b"), noise("spare", None)])}
    return windows_of(Combined(parts).recordings())


@pytest.mark.parametrize("option", options("split"))
def test_every_split_is_seeded_and_gives_two_labelled_sides_with_every_class(option, two_rigs):
    split = built("split", option, *["split.target=2"] * (option == "transfer"))
    folds, again = (split.folds(two_rigs, seed=3, repeats=4) for _ in range(2))
    assert len(folds) == 4
    for fold, same in zip(folds, again, strict=True):
        assert np.array_equal(fold.train, same.train) and np.array_equal(fold.test, same.test)
        assert not set(fold.train) & set(fold.test)
        assert set(two_rigs.label[fold.train]) == set(two_rigs.label[fold.test]) == {0, 1, 2}


@given(st.floats(0.05, 0.95), st.integers(0, 99))
def test_channels_of_one_take_stay_on_one_side(two_rigs, share, seed):
    (fold,) = ByRecording(share).folds(two_rigs, seed=seed, repeats=1)
    assert not set(two_rigs.take[fold.train]) & set(two_rigs.take[fold.test])


@given(st.floats(0, 2), st.sampled_from([0, 0.5, 0.9]))
def test_the_time_split_tests_on_the_end_after_the_gap(gap_s, overlap):
    windows = windows_of([noise(label, label, n=5000) for label in "ab"], overlap=overlap)
    (fold,) = ByTime(gap_s=gap_s).folds(windows, seed=0, repeats=1)
    gap = windows.start_s[fold.test].min() - windows.stop_s[fold.train].max()
    assert gap_s - 1e-6 <= gap < gap_s + 0.5
    assert Leakage.measure(windows, [fold]).level == "recording"


def test_loads_are_held_out_in_rotation():
    windows = windows_of(rig())
    for fold, load in zip(ByLoad().folds(windows, seed=0, repeats=4), "0120", strict=True):
        assert values(windows, fold.test, lambda info: info.load) == {load}
        assert values(windows, fold.train, lambda info: info.load) == set("012") - {load}


def test_datasets_are_held_out_in_rotation_or_by_name(two_rigs):
    def tested(split):
        folds = split.folds(two_rigs, seed=0, repeats=2)
        assert Leakage.measure(two_rigs, folds).level == "none"
        return [values(two_rigs, fold.test, lambda info: info.tags["dataset"]) for fold in folds]

    assert tested(ByDataset()) == [{"a"}, {"b"}]
    assert tested(ByDataset("b")) == [{"b"}, {"b"}]
    with pytest.raises(BearingLabError, match="Choose from: a, b"):
        tested(ByDataset("c"))


def test_a_class_that_only_the_tested_dataset_has_gets_a_note():
    parts = {"a": Listed(rig()), "b": Listed(rig(("inner", "ball"), prefix="b"))}
    (fold,) = ByDataset("b").folds(windows_of(Combined(parts).recordings()), seed=0, repeats=1)
    assert fold.notes == ("Class ball is only in b, so never learnt.",)


def test_one_size_of_each_fault_is_held_out_and_the_healthy_sensors_swap():
    windows = windows_of(rig())
    healthy = windows.column(lambda info: info.label) == "healthy"
    held_out, sensors = [], []
    for fold in ByFaultSize().folds(windows, seed=0, repeats=2):
        held_out.append(values(windows, fold.test, lambda info: info.bearing))
        assert not held_out[-1] & values(windows, fold.train, lambda info: info.bearing)
        sensors += [
            values(windows, side[healthy[side]], lambda info: info.tags["sensor"])
            for side in (fold.train, fold.test)
        ]
    assert held_out[0] == held_out[1]
    assert sorted(name[:5] for name in held_out[0]) == ["inner", "outer"]
    assert sensors == [{"DE"}, {"FE"}, {"FE"}, {"DE"}]


@pytest.mark.parametrize(
    ("split", "remedy"),
    [(ByLoad(), "two loads"), (ByDataset(), "dataset=combined"), (ByFaultSize(), "cwru_both_ends")],
)
def test_a_split_names_what_the_recordings_lack(split, remedy):
    with pytest.raises(BearingLabError, match=remedy):
        split.folds(windows_of([noise("a", "a"), noise("b", "b")]), seed=0, repeats=1)


def test_the_recordings_of_one_point_count_as_one_bearing_unless_they_name_theirs():
    recordings = [
        noise(f"{label}{machine}-{day}", label, machine=f"{label}{machine}", point="DE")
        for label in ("healthy", "outer")
        for machine in range(3)
        for day in range(4)
    ]
    windows = windows_of(recordings)
    folds = built("split", "bearing").folds(windows, seed=0, repeats=5)
    for fold in folds:
        machines = windows.column(lambda info: info.machine)
        assert set(machines[fold.train]).isdisjoint(machines[fold.test])
    assert Leakage.measure(windows, folds).notes == ()
    assert noise("a", machine="fan", point="DE", bearing="new").counted_bearing == "new"
