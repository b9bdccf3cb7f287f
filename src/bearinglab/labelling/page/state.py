"""A session as the JSON that the page shows. Only `guess` and `predictions` give the model away."""

from collections import Counter
from dataclasses import asdict
from itertools import islice
from typing import Any

from bearinglab.labelling.advice import advice
from bearinglab.labelling.session import Session

Json = dict[str, Any]
RECENT, CHARTED = 6, 60


def state(session: Session) -> Json:
    with session.lock:
        counts, undoable = Counter(session.answers.values()), session.undoable()
        places, position = session.collection.position, session.asked_about
        newest_first = (event.digest for event in reversed(session.ledger.answers()))
        recent = islice((places[digest] for digest in newest_first if digest in places), RECENT)
        healthy = session.healthy
        return {
            "recordings": len(places),
            "skipped": counts[None],
            "classes": [
                {"name": name, "count": counts[name], "healthy": name in healthy}
                for name in session.classes
            ],
            "query": None if position is None else details(session, position),
            "undo": undoable and asdict(undoable),
            "recent": [_row(session, each) for each in recent],
            "settling": [each._asdict() for each in session.history[-CHARTED:]],
            "advice": advice(session)._asdict(),
        }


def details(session: Session, position: int) -> Json:
    windows = session.collection.windows
    info = windows.recordings[position]
    with session.lock:
        row = _row(session, position)
        answer = session.ledger.answer(row["id"])
        query = session.query if position == session.asked_about else None
        return row | {
            "answer_id": answer and answer.id,
            "notes": session.ledger.notes(row["id"]),
            "reason": query and query.reason,
            "rate_hz": info.rate_hz,
            "shaft_rpm": info.shaft_rpm,
            "load": info.load,
            "flags": info.flags,
        }


def guess(session: Session, position: int) -> Json:
    assessment = session.assessment()
    if not assessment.has_model:
        return {"ranked": [], "unlike": False}
    ranked = sorted(
        zip(assessment.classes, assessment.guess(position), strict=True), key=lambda pair: -pair[1]
    )
    return {
        "ranked": [{"name": name, "probability": probability} for name, probability in ranked],
        "unlike": bool(assessment.unlike[position]),
    }


def doubts(session: Session) -> list[Json]:
    assessment, recording = session.assessment(), session.collection.windows.recording
    return [
        _row(session, int(recording[doubt.window]))
        | {"suggested": doubt.suggested_label, "probability": doubt.probability}
        for doubt in assessment.doubts
    ]


def recordings(session: Session, with_predictions: bool) -> list[Json]:
    assessment = session.assessment()
    with session.lock:
        rows = [_row(session, position) for position in range(len(session.collection.entries))]
    if with_predictions and assessment.has_model:
        for row, each, unlike in zip(
            rows, assessment.probabilities, assessment.unlike, strict=True
        ):
            row |= {"predicted": assessment.classes[each.argmax()], "probability": each.max()}
            row["unlike"] = bool(unlike)
    return rows


def _row(session: Session, position: int) -> Json:
    label = session.answers.get(position)
    return {
        "id": session.collection.digests[position],
        "name": session.collection.entries[position].name,
        "label": label,
        "skipped": label is None and position in session.answers,
    }
