"""A model's class beside the finding, on simulated signals."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from helpers import surveyed
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter, resample_poly
from signals import machine_signal
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression

from bearinglab.diagnosis import diagnose_signal
from bearinglab.diagnosis.findings import examine
from bearinglab.diagnosis.serving import ServedModel
from bearinglab.domain.bearing import FaultOrders
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Recording
from bearinglab.features.envelope import EnvelopeLines
from bearinglab.features.published import PublishedFeatures
from bearinglab.features.table import feature_table
from bearinglab.features.time_domain import TimeStatistics
from bearinglab.ingest import measuring
from bearinglab.model.fault_model import FaultModel
from bearinglab.model.folder import load_model, save_model

CLASSES = ["ball", "healthy", "inner", "outer"]
ORDERS = FaultOrders.parse("6205")
PARAMS = {"shaft_rpm": 1800.0, "orders": "6205"}
signal = cache(machine_signal)


def recording(label, rpm=1800, seed=0):
    return Recording(
        name=f"{label}{seed}",
        label=label,
        samples=signal(label, seed=seed),
        rate_hz=12000,
        shaft_rpm=rpm,
        orders=ORDERS,
    )


@cache
def training():
    recordings = [recording(label, seed=seed) for label in CLASSES for seed in (0, 1)]
    survey = surveyed(recordings, samples=12000)
    return survey.windows, feature_table(survey, EnvelopeLines())


@cache
def model(always=None):
    """With `always`, it gives that class whatever it hears."""
    windows, table = training()
    classifier = LogisticRegression(max_iter=500)
    if always:
        classifier = DummyClassifier(strategy="constant", constant=CLASSES.index(always))
    classifier.fit(table, windows.label)
    return FaultModel.trained_on(windows, EnvelopeLines(), classifier, table)


def judged(samples, judge, **given):
    given = {"rate_hz": 12000, "rpm": 1800, "bearing_type": "6205"} | given
    return diagnose_signal(samples, model=judge, **given)


def test_a_result_carries_the_finding():
    found, finding = judged(signal("outer"), model()), examine(recording("outer"))
    assert (found.verdict, found.status, found.faults) == ("outer", "fault", ["outer"])
    assert (found.rpm, found.rpm_source) == (finding.rpm, "measured")
    assert found.families == finding.families
    assert judged(signal("healthy"), model()).status == "no_evidence"


@pytest.mark.parametrize(("says", "truth"), [("healthy", "outer"), ("inner", "ball")])
def test_a_class_that_the_lines_contradict_is_withheld(says, truth):
    found = judged(signal(truth), model(says))
    assert (found.verdict, found.ranking[0], found.probability) == ("uncertain", says, 1)
    assert f"The model says {says}, but" in found.reason and truth in found.reason


@pytest.mark.parametrize("rate_hz", [10000, 14000, 24000])
def test_a_fault_at_a_wrong_rate_is_not_healthy(rate_hz):
    assert judged(signal("outer"), model("healthy"), rate_hz=rate_hz).verdict == "uncertain"


def test_a_model_clears_no_bearing_on_a_machine_that_it_has_not_met():
    assert judged(signal("healthy"), model("healthy")).verdict == "healthy"
    muffled = lfilter([1], [1, -0.9], signal("healthy"))
    found = judged(muffled, model("healthy"))
    assert (found.verdict, found.status) == ("uncertain", "no_evidence")
    assert "has not met this machine" in found.reason


def test_a_fault_without_lines_stands_only_at_a_speed_that_the_model_knows():
    known = judged(signal("healthy"), model("ball"))
    assert (known.verdict, known.status) == ("ball", "fault")
    assert "The lines alone do not confirm it" in known.reason
    new = judged(signal("healthy", rpm=1400), model("ball"), rpm=1400)
    assert (new.verdict, new.status, new.faults) == ("uncertain", "no_evidence", [])
    assert f"not trained near {new.rpm:.0f} rpm" in new.reason


@settings(max_examples=5, deadline=None, derandomize=True)
@given(st.none() | st.floats(1710, 1890))
def test_the_stated_speed_hardly_matters(rpm):
    found, exact = judged(signal("outer"), model(), rpm=rpm), judged(signal("outer"), model())
    assert found.scores == pytest.approx(exact.scores, abs=0.01)


def test_features_are_cut_at_the_findings_speed_which_is_measured_once(monkeypatch):
    off, calls = recording("outer", rpm=1870, seed=7), []
    steady = measuring.at_measured_speed(off)
    assert steady.shaft_rpm == examine(off).rpm != 1870
    monkeypatch.setattr(measuring, "at_measured_speed", lambda each: calls.append(each) or steady)
    survey = surveyed([off], samples=12000)
    feature_table(survey, TimeStatistics())
    assert not calls
    expected = EnvelopeLines().transform(off.samples.reshape(4, -1), steady.conditions())
    feature_table(survey, PublishedFeatures())
    for each in (survey, surveyed([off], samples=12000)):
        np.testing.assert_allclose(feature_table(each, EnvelopeLines()), expected)
    assert len(calls) == 1


@pytest.mark.parametrize("measures_speed", [True, False])
def test_a_stored_model_knows_whether_it_measures_the_speed(measures_speed, tmp_path):
    save_model(replace(model(), measures_speed=measures_speed), tmp_path)
    windows = signal("outer").reshape(4, -1)
    as_stated = model().predict_proba(windows, shaft_rpm=1890, orders=ORDERS).mean(axis=0)
    outer = judged(signal("outer"), load_model(tmp_path), rpm=1890).scores["outer"]
    assert (outer != pytest.approx(as_stated[3], abs=1e-3)) == measures_speed


def test_a_varying_speed_is_undone_before_features_are_cut():
    steady = signal("outer")
    time = np.linspace(0, 1, len(steady))
    turned = (0.8 * time + 0.2 * time**2) * (len(steady) - 1)
    fine = resample_poly(steady, 8, 1)
    warped = np.interp(8 * turned, np.arange(len(fine)), fine)
    found = judged(warped, model())
    assert (found.verdict, found.agreement) == ("outer", 1)
    assert judged(warped, replace(model(), measures_speed=False)).scores["outer"] < 0.9


def test_a_speed_that_cannot_be_measured_is_asked_for():
    with pytest.raises(BearingLabError, match="--rpm"):
        judged(np.random.default_rng(0).standard_normal(24000), model(), rpm=None)


def test_a_slow_shaft_gets_longer_windows():
    slow = signal("outer", rpm=300, seconds=12)
    found = judged(slow, model(), rpm=300)
    assert (found.verdict, found.status) == ("outer", "fault")
    with pytest.raises(BearingLabError, match="8 shaft turns"):
        judged(slow[:15000], model(), rpm=300)


def test_channels_give_one_answer():
    found = judged(np.column_stack([signal("healthy"), signal("outer")]), model())
    assert (found.verdict, found.faults) == ("outer", ["outer"])


def test_a_served_model_withholds_what_diagnose_withholds():
    rows = np.array([signal("healthy")[:12000], signal("outer")[:12000], np.zeros(12000)])
    served = ServedModel(model("healthy"))
    plain = served.predict(rows, PARAMS)
    assert plain.columns.tolist() == CLASSES
    first, *others = json.loads(json.dumps(plain.to_dict("records"), allow_nan=False))
    assert first["healthy"] == 1 and others == [dict.fromkeys(CLASSES)] * 2

    details = served.predict(rows, PARAMS | {"details": True})
    assert details.verdict.tolist() == ["healthy", "uncertain", None]
    assert details.reason[1] == judged(rows[1], model("healthy")).reason
    assert details.p_healthy[1] == 1 and "Row 2" in details.error[2]
    with pytest.raises(BearingLabError, match="bearing"):
        served.predict(rows)
