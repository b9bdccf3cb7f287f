"""When to stop asking. No rule sees a test label."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bearinglab.domain.errors import require_int, require_number


class Settling(NamedTuple):
    """The model's view of the pool after some answers."""

    answers: int
    changed: float
    """The share of predictions that the latest answers changed."""
    uncertain: float
    """The share of windows that are unanswered, and whose two likeliest classes are close."""


class StoppingRule(ABC):
    @abstractmethod
    def reached(self, history: Sequence[Settling]) -> bool: ...


@dataclass(frozen=True)
class Budget(StoppingRule):
    answers: int

    def __post_init__(self) -> None:
        require_int("The budget's answers", self.answers)

    def reached(self, history: Sequence[Settling]) -> bool:
        return bool(history) and history[-1].answers >= self.answers


@dataclass(frozen=True)
class StablePredictions(StoppingRule):
    """The last `patience` answers each changed at most `tolerance` of the predictions."""

    tolerance: float = 0.01
    patience: int = 5

    def __post_init__(self) -> None:
        require_number("The stopping rule's tolerance", self.tolerance, high=1, allow_low=True)
        require_int("The stopping rule's patience", self.patience)

    def reached(self, history: Sequence[Settling]) -> bool:
        if not history or (since := history[-1].answers - self.patience) < history[0].answers:
            return False
        return all(each.changed <= self.tolerance for each in history if each.answers > since)


@dataclass(frozen=True)
class NoUncertainty(StoppingRule):
    """At most `tolerance` of the pool is uncertain, now and after the answer before."""

    tolerance: float = 0.01

    def __post_init__(self) -> None:
        require_number("The stopping rule's tolerance", self.tolerance, high=1, allow_low=True)

    def reached(self, history: Sequence[Settling]) -> bool:
        return len(history) > 1 and all(each.uncertain <= self.tolerance for each in history[-2:])
