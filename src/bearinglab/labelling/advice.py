"""Whether more labels are worth an analyst's time, in a sentence."""

from typing import NamedTuple

from bearinglab.active.stopping import StablePredictions
from bearinglab.labelling.session import Session

RULE = StablePredictions()
SEARCHING_RULE = StablePredictions(patience=2 * RULE.patience)  # an unmet class may only be rare


class Advice(NamedTuple):
    stop: bool
    headline: str
    detail: str


def advice(session: Session) -> Advice:
    if session.query is None:
        return Advice(True, "Nothing left to ask", "Every recording has been labelled or skipped.")
    if reason := _reason_to_go_on(session):
        return Advice(False, "Keep going", reason)
    guide = session.guide
    latest = guide.history[-1]
    detail = f"The last {_rule(session).wait(latest.answers)} labels hardly changed the predictions"
    if latest.uncertain <= RULE.tolerance:
        detail += ", and next to none is uncertain."
    else:
        detail += f", though {latest.uncertain:.0%} are still uncertain."
    if guide.unmet:
        detail += f" No example of {', '.join(guide.unmet)} has turned up, so one may be missed."
    return Advice(True, "Reasonable to stop", detail)


def _reason_to_go_on(session: Session) -> str | None:
    guide, labels, rule = session.guide, list(session.labels.values()), _rule(session)
    if len(set(labels)) < 2:
        return "A model needs labels of two classes or more."
    if guide.labels_since_new_class < RULE.patience < len(labels):
        return f"The class {labels[-1 - guide.labels_since_new_class]} has only just turned up."
    if count := len(guide.unexplored):
        are = "recording is" if count == 1 else "recordings are"
        return (
            f"There is no example of {', '.join(guide.unmet)} yet, "
            f"and {count} {are} unlike every labelled one."
        )
    if not rule.reached(guide.history):
        return (
            f"The predictions have settled when {rule.wait(len(labels))} labels in a row each "
            f"change at most {rule.tolerance:.0%} of a class, on average."
        )
    return None


def _rule(session: Session) -> StablePredictions:
    return SEARCHING_RULE if session.guide.unmet else RULE
