"""The plots show what a finding rests on."""

import numpy as np
import pytest
from signals import machine_signal

from bearinglab.diagnosis.findings import examine
from bearinglab.domain.bearing import FaultOrders
from bearinglab.domain.recording import Recording
from bearinglab.reports.condition.content import Row
from bearinglab.reports.condition.evidence import evidence_of
from bearinglab.reports.views import signal_views


def pump(**known):
    samples = np.column_stack([machine_signal("healthy"), machine_signal("outer")])
    return Recording(name="pump", samples=samples, rate_hz=12000, channels=("x", "y"), **known)


def tallest_line(views):
    position = views.envelope.amplitude.argmax()
    return views.envelope.hz[position], views.envelope.amplitude[position]


def test_the_envelope_is_the_findings_and_the_marks_follow_the_measured_speed():
    recording = pump(shaft_rpm=1890, orders=FaultOrders.parse("6205"))
    finding = examine(recording)
    views, family = signal_views(recording, finding), finding.families[0]
    assert (views.channel, views.band_hz, views.rpm) == ("y", family.band_hz, finding.rpm)
    hz, depth = tallest_line(views)
    assert hz == pytest.approx(views.marks_hz["outer"][0], rel=0.02)
    assert (views.found_hz[0][0], views.found_hz[0][1][0]) == ("outer", pytest.approx(hz, abs=0.3))
    assert depth == pytest.approx(max(family.harmonic_depths), rel=0.2)


def test_lines_are_marked_without_speed_or_bearing():
    views = signal_views(pump(), examine(pump()))
    assert "outer" not in views.marks_hz
    assert views.found_hz[0][1][0] == pytest.approx(tallest_line(views)[0], abs=0.3)


@pytest.mark.parametrize("n_samples", [16, 100, 300])
def test_a_stub_is_drawn(n_samples):
    stub = Recording(name="stub", samples=machine_signal("outer")[:n_samples], rate_hz=12000)
    evidence = evidence_of(Row("stub", "stub", "not_judged", "", read=lambda: (stub, None)))
    assert "speed unknown" in evidence["facts"] and evidence["signal"]["waveform"]["is_whole"]
