import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from label_helpers import CLASSES, answer_queries, opened, pumps, tell, write_wav

from bearinglab.datasets.cwru_catalogue import catalogue
from bearinglab.labelling.advice import advice
from bearinglab.labelling.export import export
from bearinglab.labelling.likeness import Likeness


def said(session):
    return advice(session), list(session.history), session.guide.unexplored.tolist()


def until_advised(session, truth):
    while not advice(session).stop:
        answer_queries(session, truth, 1)


def hum():
    """No simulated pump sounds like this."""
    return np.random.default_rng(0).standard_normal(24_000).cumsum()


def test_advice_to_stop_waits_for_right_predictions_and_yields_to_a_new_class():
    truth = pumps()
    with opened() as session:
        until_advised(session, truth)
        assert advice(session).headline == "Reasonable to stop"
        assessment = session.assessment()
        predicted = np.array(assessment.classes)[assessment.probabilities.argmax(axis=1)]
        assert dict(zip(session.names, predicted, strict=True)) == truth
        session.add_class("rare")
        session.answer(session.asked_about, "rare", None)
        assert "rare has only just turned up" in advice(session).detail


def test_skips_are_no_reason_to_stop():
    truth = pumps()
    with opened() as session:
        answer_queries(session, truth, 4)
        for _ in range(12):
            session.answer(session.asked_about, None, None)
        assert not advice(session).stop


@pytest.mark.parametrize(("seed", "signal"), [(0, {"rpm": 1800, "bearing_type": "6205"}), (1, {})])
def test_the_advice_depends_on_the_labels_alone(seed, signal):
    truth, rng = pumps(), np.random.default_rng(seed)
    with opened(signal=signal) as session:
        for _ in range(14):
            answer_queries(session, truth, 1)
            before, name = said(session), session.names[rng.choice(list(session.labels))]
            tell(session, name, rng.choice([c for c in [*CLASSES, None] if c != truth[name]]))
            if rng.random() < 0.5:
                session.undo(session.undoable().id)
            else:
                tell(session, name, truth[name])
            assert said(session) == before
    with opened(signal=signal) as restarted:
        assert said(restarted) == before
    with opened(signal=signal, work="direct") as direct:
        for position, label in session.labels.items():
            direct.answer(position, label, None)
        assert said(direct) == before


def test_an_unlike_recording_is_sought_and_never_predicted_with_confidence():
    truth = pumps()
    write_wav("pumps/odd.wav", hum())
    with opened(classes=[*CLASSES, "rare"]) as session:
        odd = session.names.index("odd.wav")
        for name, label in truth.items():
            assert not advice(session).stop
            tell(session, name, label)
        assert "no example of rare yet, and 1 recording is unlike" in advice(session).detail
        assert session.assessment().guess(odd).max() < 0.5
        table = pd.read_csv(export(session, Path("pumps/.bearinglab")).predictions)
    assert table["probability"][odd] < 0.5 < table["probability"].median()


def test_every_other_query_seeks_the_least_like_recording_while_a_class_is_unmet():
    truth = pumps()
    write_wav("pumps/odd.wav", hum())
    with opened(signal={}) as session:
        for name in [name for name in truth if truth[name] == "healthy"][:2]:
            tell(session, name, "healthy")
        assert session.names[session.asked_about] == "odd.wav"
        assert "least like" in session.query.reason


def test_an_offered_class_is_predicted_from_its_lines_before_it_has_an_example():
    truth = pumps()
    with opened() as session:
        for label in ("healthy", "inner"):
            tell(session, next(name for name in truth if truth[name] == label), label)
        assessment = session.assessment()
        outer = [session.names.index(name) for name in truth if truth[name] == "outer"]
        best = assessment.probabilities[outer].argmax(axis=1)
        assert {assessment.classes[code] for code in best} == {"outer"}
        assert assessment.probabilities[outer].max() < 0.5


def test_one_healthy_record_among_thirty_real_ones_is_found_before_the_advice_to_stop(cwru):
    faulty = [r for r in catalogue() if r.end == "drive" and r.rate_hz == 12_000]
    records = [catalogue()[0], *[r for r in faulty if r.diameter_mil < 28][::-1][:29]]
    truth = {record.file_name: record.fault for record in records}
    Path("rig").mkdir()
    for name in truth:
        shutil.copy(cwru / name, "rig")
    rates = "".join(f"{record.file_name},{record.rate_hz}\n" for record in records)
    Path("rig/manifest.csv").write_text("file,rate_hz\n" + rates)
    with opened("rig", signal={"bearing_type": "6205", "channel": "DE"}) as session:
        until_advised(session, truth)
        assert "healthy" in session.labels.values() and len(session.labels) < 30
        assessment = session.assessment()
        for name, each in zip(session.names, assessment.probabilities, strict=True):
            assert assessment.classes[each.argmax()] == truth[name] or each.max() < 0.9


def test_a_shortlist_keeps_the_recordings_with_rare_signs(monkeypatch):
    truth = pumps()
    monkeypatch.setattr("bearinglab.labelling.guide.SHORTLIST", 8)
    with opened() as session:
        rare = next(position for position, name in enumerate(truth) if truth[name] == "outer")
        is_wanted = np.array([label == "healthy" for label in truth.values()])
        is_wanted[rare] = True
        for seed in range(5):
            rng = np.random.default_rng(seed)
            chosen = Likeness(session.collection).varied_sample(is_wanted, 2, rng)
            assert rare in chosen and len(chosen) == 2
        answer_queries(session, truth, 20)
        assert len(session.labels) == 20 and session.query is None
