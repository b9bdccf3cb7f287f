"""`split=machine`: no label from the tested machine, and then labels from its other bearings."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bearinglab
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import RecordingInfo
from bearinglab.evaluation.by_machine import ByMachine
from bearinglab.evaluation.example import example_windows
from bearinglab.features.windowing import Windowing

# Machine b has one bearing of each class, and c lacks a class.
BEARINGS = {"a": ["healthy"] * 3 + ["outer"] * 2, "b": ["healthy", "outer"], "c": ["outer"] * 2}
RUN = ["dataset=files", "dataset.path=rigs.csv", "split=machine", "repeats=3", "workers=1"]
RUN += ["features=statistics", "classifier=logistic"]


def windows_of(bearings):
    infos = [
        RecordingInfo(name=f"{rig}{n}-{take}", rate_hz=100, label=label, bearing=f"{rig}{n}")
        for rig, labels in bearings.items()
        for n, label in enumerate(labels)
        for take in range(2)
    ]
    infos = [replace(each, machine=each.name[0]) for each in infos]
    return Windowing().plan(infos, [200] * len(infos))


@pytest.fixture
def rigs():
    rng, lines = np.random.default_rng(0), ["file,rate_hz,label,bearing_id,machine"]
    for info in windows_of(BEARINGS).recordings:
        rate_hz = 2000 if info.machine == "a" else 1000
        degrees = 100 if info.label == "healthy" else 3
        np.save(f"{info.name}.npy", rng.standard_t(degrees, 2 * rate_hz))
        lines.append(f"{info.name}.npy,{rate_hz},{info.label},{info.bearing},{info.machine}")
    np.savetxt("rigs.csv", lines, fmt="%s")


@given(
    st.lists(st.lists(st.sampled_from(["inner", "outer"]), max_size=6), min_size=2, max_size=3),
    st.sampled_from([0, 0.3, 0.9]),
)
def test_no_tested_bearing_is_trained_on_and_every_class_of_the_machine_is_tested(rigs, share):
    bearings = {name: ["healthy", *labels] for name, labels in zip("abc", rigs, strict=False)}
    bearings["a"].append("outer")
    windows = windows_of(bearings)
    machine = windows.column(lambda info: info.machine)
    folds = ByMachine(pool_share=share).folds(windows, seed=0, repeats=len(bearings))
    for name, fold in zip(bearings, folds, strict=True):
        assert set(machine[fold.test]) == {name}
        assert not set(windows.bearing[fold.test]) & set(windows.bearing[fold.train])
        assert set(windows.label[fold.test]) == set(windows.label[machine == name])
        given_rows = fold.train[fold.is_given] if share else fold.train
        assert np.array_equal(given_rows, np.flatnonzero(machine != name))


def test_it_needs_every_recordings_machine():
    with pytest.raises(BearingLabError, match="column machine"):
        ByMachine().folds(windows_of({"a": ["healthy", "outer"]}), seed=0, repeats=1)
    with pytest.raises(BearingLabError, match=r"split\.test"):
        ByMachine("z").folds(example_windows(), seed=0, repeats=1)


def test_the_report_gives_each_machine(rigs):
    report = str(bearinglab.run(*RUN, "protocol=holdout").report)
    assert all(f"machine {name} " in report for name in BEARINGS)


def test_a_curve_starts_from_the_other_machines_and_asks_about_this_one(rigs):
    curve = [*RUN, "split.pool_share=0.5", "protocol.labeller.unit=recording"]
    result = bearinglab.run(*curve, "protocol.queries=3")
    queries, curves = result.tables["queries"], result.tables["curves"]
    asked = queries.groupby("repeat").recording.agg(lambda names: {name[0] for name in names})
    assert asked.to_dict() == {0: {"a"}, 2: {"c"}}
    assert sorted(set(curves.labels)) == [0, 1, 2, 3]
    assert curves.query("labels == 0 and arm == 'active'").accuracy.mean() > 0.7
    with pytest.raises(BearingLabError, match="larger than the pool"):
        bearinglab.run(*curve, "protocol.queries=7")
