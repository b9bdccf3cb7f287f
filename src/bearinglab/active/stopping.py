"""When to stop asking. No rule sees a test label."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bearinglab.support.settings import Count, ShareOrZero, check_settings

LONGEST_WAIT = 20  # answers; `wait_share` asks for no more


class Settling(NamedTuple):
    """The model's view of the pool after some answers. Shares are means over predicted classes."""

    answers: int
    changed: float
    """The share of predictions that the latest answers changed."""
    uncertain: float
    """The share of windows that are unanswered, and whose two likeliest classes are close."""


class StoppingRule(ABC):
    """Says when more labels are no longer worth asking for. Write `reached`; see `Budget`."""

    @abstractmethod
    def reached(self, history: Sequence[Settling]) -> bool:
        """`history` is a `Learner`'s, oldest first."""


@dataclass(frozen=True)
class Budget(StoppingRule):
    """Stops after a number of answers.

    Parameters
    ----------
    answers : how many

    Examples
    --------
    >>> Budget(10).reached([Settling(answers=10, changed=0.3, uncertain=0.5)])
    True
    """

    answers: Count

    def __post_init__(self) -> None:
        check_settings(self, "The budget's ")

    def reached(self, history: Sequence[Settling]) -> bool:
        return bool(history) and history[-1].answers >= self.answers


@dataclass(frozen=True)
class StaysLow(StoppingRule):
    """A share has been at most `tolerance` after each of the last `patience` answers."""

    tolerance: ShareOrZero = 0.01
    patience: Count = 5

    def __post_init__(self) -> None:
        check_settings(self, "The stopping rule's ")

    def reached(self, history: Sequence[Settling]) -> bool:
        if not history:
            return False
        since = history[-1].answers - self.wait(history[-1].answers)
        latest = (each for each in history if each.answers > since)
        return since >= history[0].answers and all(self.share(e) <= self.tolerance for e in latest)

    def wait(self, answers: int) -> int:
        """For how many of the latest `answers` the share must have been low."""
        return self.patience

    @abstractmethod
    def share(self, settling: Settling) -> float: ...


@dataclass(frozen=True)
class StablePredictions(StaysLow):
    """Stops once answers no longer change the predictions.

    A model that was slow to settle has longer lulls, so the wait grows with the answers so far.

    Parameters
    ----------
    tolerance : the largest share that counts as none
    patience : for how many answers in a row, at least
    wait_share : and for what share of all answers, up to 20

    Examples
    --------
    >>> history = [Settling(answers, changed=0.0, uncertain=0.5) for answers in range(4)]
    >>> StablePredictions(patience=3).reached(history)
    True
    """

    wait_share: ShareOrZero = 0.4

    def wait(self, answers: int) -> int:
        return max(self.patience, min(int(self.wait_share * answers), LONGEST_WAIT))

    def share(self, settling: Settling) -> float:
        return settling.changed


class NoUncertainty(StaysLow):
    """Stops once hardly any unanswered window lies between two classes.

    A model whose predictions still change was sure without cause, so those count as uncertain.

    Parameters
    ----------
    tolerance : the largest share that counts as none
    patience : for how many answers in a row

    Examples
    --------
    >>> history = [Settling(answers, changed=0.0, uncertain=0.5) for answers in range(4)]
    >>> NoUncertainty(patience=3).reached(history)
    False
    """

    def share(self, settling: Settling) -> float:
        return max(settling.uncertain, settling.changed)
