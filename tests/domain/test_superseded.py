"""Which diagnoses later ones overtake, and how the terminal sums them up."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from bearinglab.diagnosis.text import MAX_NAMED, as_text
from bearinglab.domain.diagnosis import Diagnosis
from bearinglab.domain.superseded import superseded

START = datetime(2025, 1, 6, tzinfo=UTC)


def judged(day, verdict="none", **changes):
    result = Diagnosis(
        f"day{day}.wav",
        verdict,
        status="no_evidence" if verdict == "none" else "fault",
        machine="pump",
        point="DE",
        channel="x",
        time=START + timedelta(days=day),
    )
    return replace(result, **changes)


def test_only_a_points_latest_round_stands_in_whatever_order():
    results = [judged(7.5), judged(0, "outer"), judged(7), judged(6.5)]
    assert superseded(results) == [False, True, False, True]


@pytest.mark.parametrize(
    "other",
    [
        {"machine": "fan"},
        {"point": "NDE"},
        {"channel": "y"},
        {"time": None},
        {"status": "not_judged"},
    ],
    ids=str,
)
def test_a_fault_stands_until_the_same_place_is_judged_again(other):
    assert superseded([judged(0, "outer"), judged(7, **other)]) == [False, False]


@pytest.mark.parametrize("unknown", ["point", "time"])
def test_nothing_is_superseded_without_a_point_or_a_time(unknown):
    assert not any(superseded([judged(day, **{unknown: None}) for day in (0, 7)]))


def test_a_short_history_is_printed_whole():
    text = as_text([judged(day) for day in range(MAX_NAMED)])
    assert all(f"day{day}.wav" in text for day in range(MAX_NAMED))


def test_a_long_history_keeps_earlier_faults_and_errors_in_sight():
    broken = judged(2, verdict=None, status="not_judged", error="day2.wav: It is empty.")
    sound = [judged(day) for day in range(3, 30)]
    text = as_text([judged(0, "inner"), judged(1, "inner"), broken, *sound])
    assert "day29.wav" in text and "day28.wav" not in text
    assert "day2.wav: It is empty." in text
    assert "the 28 earlier" in text
    assert "pump DE: inner in 2, 2025-01-06 to 2025-01-07" in text
