"""Whether more labels are worth an analyst's time, in a sentence."""

from typing import NamedTuple

from bearinglab.active.stopping import NoUncertainty, StablePredictions
from bearinglab.labelling.session import Session


class Advice(NamedTuple):
    stop: bool
    headline: str
    detail: str


def advice(session: Session) -> Advice:
    history, known = session.history, set(session.labels.values())
    if session.query is None:
        return Advice(True, "Nothing left to ask", "Every recording has been labelled or skipped.")
    if len(known) < 2 or not history:
        return Advice(False, "Keep going", "A model needs labels of two classes or more.")
    unmet = [name for name in session.classes if name not in known]
    # A class that has not turned up may only be rare, so the search goes on for longer.
    stable = StablePredictions(patience=StablePredictions().patience * (2 if unmet else 1))
    earlier = list(session.labels.values())[: -StablePredictions().patience]
    if earlier and (new := sorted(known - set(earlier))):
        return Advice(False, "Keep going", f"The class {new[0]} has only just turned up.")
    if not stable.reached(history):
        return Advice(
            False,
            "Keep going",
            f"The predictions have settled when {stable.patience} labels in a row each change "
            f"at most {stable.tolerance:.0%} of a class, on average.",
        )
    detail = f"The last {stable.patience} labels hardly changed the predictions"
    if NoUncertainty(patience=2).reached(history):
        detail += ", and next to none is uncertain."
    else:
        detail += f", though {history[-1].uncertain:.0%} are still uncertain."
    if unmet:
        detail += f" The model has no example of {', '.join(unmet)}, and will never predict that."
    return Advice(True, "Reasonable to stop", detail)
