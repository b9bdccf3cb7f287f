import shutil
import sys

import numpy as np
import pandas as pd
import pytest
from helpers import bearinglab, built, error_of, summary

from bearinglab.datasets.public import BearingDatasets
from bearinglab.datasets.simulated import Simulated
from bearinglab.domain.bearing import SKF_6205
from bearinglab.domain.errors import BearingLabError

SPEC = """
name: rig
license: none
citation: simulated
sources:
  - type: local
    path: {raw}
"""
BUILDER = """
import numpy as np
from bearing_datasets.bearings import fault_orders

CHANNELS = {
    "near": {"sensor_location": "test_bearing", "quantity": "acceleration", "fs": 12000},
    "far": {"sensor_location": "motor", "quantity": "acceleration", "fs": 12000},
    "amps": {"sensor_location": "test_bearing", "quantity": "current", "fs": 12000},
}
TYPES = {"healthy": "normal", "ball": "rolling_element"}


def recordings(raw_dir):
    for path in sorted(raw_dir.glob("*.npy")):
        label, number = path.stem.split("_")
        x = np.load(path)
        yield {
            "recording_id": path.stem,
            "native_label": label,
            "fault_type": TYPES.get(label, label),
            "fault_location": "none" if label == "healthy" else "test_bearing",
            "speed_rpm": 1800.0,
            "speed_profile": "increasing" if label == "cage" else "constant",
            "load": float(int(number) % 2),
            "load_unit": "hp",
            "bearing_id": f"B{number}",
            **fault_orders(9, 7.94, 39.04),
            "signals": {"near": x, "far": x[::-1], "amps": x**2},
        }
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    package = pytest.importorskip("bearing_datasets", reason="needs the extra `datasets`")
    raw, spec, root = (tmp_path_factory.mktemp(name) for name in ("raw", "spec", "root"))
    simulated = Simulated(bearings_per_class=3, speeds_rpm=[1800], seconds=3)
    for number, each in enumerate(simulated.recordings()):
        np.save(raw / f"{each.label}_{number}.npy", each.samples)
    np.save(raw / "cage_99.npy", np.arange(100, dtype=np.int16))
    (spec / "dataset.yaml").write_text(SPEC.format(raw=raw))
    (spec / "builder.py").write_text(BUILDER)
    package.build(spec, root)
    return str(root)


def test_labels_bearings_and_orders_carry_over(root):
    recordings = list(BearingDatasets("rig", root).recordings())
    assert {r.label for r in recordings} == {"healthy", "inner", "outer", "ball"}
    assert {r.tags["sensor"] for r in recordings} == {"near"}
    assert {r.load for r in recordings} == {"0 hp", "1 hp"}
    assert len({r.bearing for r in recordings}) == len(recordings) == 12
    for fault in ("inner", "outer", "ball"):
        assert recordings[0].orders.impacts(fault) == pytest.approx(SKF_6205.impacts(fault), 1e-3)
    healthy = next(iter(Simulated(bearings_per_class=3, speeds_rpm=[1800], seconds=3).recordings()))
    (stored,) = (r for r in recordings if r.bearing == "B0")
    np.testing.assert_array_equal(stored.samples, healthy.samples)


def test_choosing_signals(root):
    def chosen(*settings):
        overrides = ["dataset.name=rig", f"dataset.root={root}", *settings]
        return list(built("dataset", "bearing_datasets", *overrides).recordings())

    both = chosen("dataset.far_sensors=true")
    assert (len(both), len({r.take for r in both})) == (24, 12)
    assert {r.load for r in chosen("+dataset.where.load=1")} == {"1 hp"}
    assert {r.tags["sensor"] for r in chosen("dataset.channels=[far]")} == {"far"}
    assert len(chosen("dataset.exclude=[healthy_0]")) == 11
    (run_up,) = (r for r in chosen("dataset.faults=null") if r.label == "cage")
    assert run_up.shaft_rpm is None


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"name": "cwru"}, "bearing-datasets build cwru"),
        ({"channels": ["nea"]}, "Choose from: amps, far, near"),
        ({"faults": ["innr"]}, "dataset.faults is 'innr'"),
        ({"where": {"lod": 1}}, "dataset.where is 'lod'"),
        ({"exclude": ["x"]}, "not in rig"),
    ],
)
def test_wrong_settings(root, settings, expected):
    with pytest.raises(BearingLabError, match=expected):
        list(BearingDatasets(**{"name": "rig", "root": root} | settings).recordings())


def altered(root, change):
    shutil.copytree(f"{root}/rig", "built/rig")
    table = "built/rig/metadata.parquet"
    change(pd.read_parquet(table)).to_parquet(table)
    return BearingDatasets("rig", "built")


@pytest.mark.parametrize("ratio", [0.5, 2.73])
def test_orders_in_turns_of_another_shaft_are_converted(root, ratio):
    def scaled(table):
        return table.assign(**{name: ratio * table[name] for name in vars(SKF_6205)}, unit="m/s^2")

    recording = next(altered(root, scaled).recordings())
    assert vars(recording.orders) == pytest.approx(vars(SKF_6205), 1e-3)
    assert recording.shaft_rpm == pytest.approx(1800 * ratio)
    assert (recording.units, recording.machine, recording.point) == ("m/s2", "rig", "test_bearing")


def test_impossible_orders_are_flagged(root):
    recording = next(altered(root, lambda table: table.assign(bsf=4.7135)).recordings())
    assert recording.orders is None
    assert "twice the ball spin" in recording.flags[0]


def test_a_build_that_does_not_place_its_sensors_names_the_remedy(root):
    dataset = altered(root, lambda table: table.drop(columns="sensor_at_fault"))
    with pytest.raises(BearingLabError, match="bearing-datasets build rig --force"):
        next(dataset.recordings())


def test_an_experiment(root, store):
    settings = ["dataset.name=rig", f"dataset.root={root}", "protocol=holdout", "repeats=2"]
    printed = bearinglab("run", "dataset=bearing_datasets", "output_dir=out", *settings)
    assert "share no bearing" in printed
    assert summary("out")["metrics"]["accuracy"] > 0.5


def test_the_error_names_the_missing_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "bearing_datasets", None)
    message = error_of("features", "dataset=bearing_datasets", "dataset.name=cwru")
    assert "pip install" in message and "'bearing-datasets" in message
