"""When to stop asking. No rule sees a test label."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bearinglab.domain.errors import require_int, require_number


class Settling(NamedTuple):
    """The model's view of the pool after some answers. Shares are means over predicted classes."""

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
class StaysLow(StoppingRule):
    """A share has been at most `tolerance` after each of the last `patience` answers."""

    tolerance: float = 0.01
    patience: int = 5

    def __post_init__(self) -> None:
        require_number("The stopping rule's tolerance", self.tolerance, high=1, allow_low=True)
        require_int("The stopping rule's patience", self.patience)

    def reached(self, history: Sequence[Settling]) -> bool:
        if not history or (since := history[-1].answers - self.patience) < history[0].answers:
            return False
        return all(self.share(each) <= self.tolerance for each in history if each.answers > since)

    @abstractmethod
    def share(self, settling: Settling) -> float: ...


class StablePredictions(StaysLow):
    def share(self, settling: Settling) -> float:
        return settling.changed


class NoUncertainty(StaysLow):
    def share(self, settling: Settling) -> float:
        return settling.uncertain
