"""One arm of one repeat: a learner, questioned and scored against the true labels."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from bearinglab.active.learner import Learner
from bearinglab.active.stopping import StoppingRule
from bearinglab.domain.windows import Windows
from bearinglab.evaluation.metrics import curve_scores
from bearinglab.evaluation.splits import Fold
from bearinglab.support.rows import Rows


class Answer(NamedTuple):
    window: int
    score: float  # NaN for an initial label
    answer: str | None


class Arm:
    """Holds the true labels, so that the learner does not have to."""

    def __init__(
        self,
        learner: Learner,
        windows: Windows,
        test_table: np.ndarray,
        fold: Fold,
        labeller: Callable[[int], str | None],
        rules: Mapping[str, StoppingRule],
    ) -> None:
        self.learner = learner
        self._windows, self._fold, self._labeller, self._rules = windows, fold, labeller, rules
        self._test_features = Rows(test_table, fold.test)
        self.answers: list[Answer] = []
        self.scores: list[dict[str, float]] = []
        """One entry per iteration."""
        self.stops: dict[str, int] = {}
        """The iteration at which each rule would have ended the labelling."""

    @property
    def truth(self) -> np.ndarray:
        return np.asarray(self._windows.label[self._fold.test])

    def start_with(self, positions: np.ndarray) -> None:
        """Initial labels are always right. Those that the fold gives do not count as answers."""
        if (is_given := self._fold.is_given) is not None:
            for position in np.flatnonzero(is_given).tolist():
                if self.learner.pool.open[position]:
                    self.learner.tell(position, self._true_class(position))
        for position in positions:
            self._record(position, np.nan, self._true_class(position))

    def advance_to(self, labels: int) -> None:
        """One iteration: ask until there are `labels` answers, then score on the test side."""
        if labels > len(self.answers):
            for position, score, _ in self.learner.ask(labels - len(self.answers)):
                self._record(position, score, self._labeller(self._fold.train[position]))
        if pending := [name for name in self._rules if name not in self.stops]:
            self.learner.settle()
            reached = [name for name in pending if self._rules[name].reached(self.learner.history)]
            self.stops |= dict.fromkeys(reached, len(self.scores))
        self.scores.append(curve_scores(self.truth, self.test_probabilities()))

    def test_probabilities(self) -> np.ndarray:
        return self.learner.predict_proba(self._test_features)

    def _true_class(self, position: int) -> str:
        return str(self._windows.classes[self._windows.label[self._fold.train[position]]])

    def _record(self, position: int, score: float, answer: str | None) -> None:
        if answer is None:
            self.learner.skip(position)
        else:
            self.learner.tell(position, answer)
        self.answers.append(Answer(int(self._fold.train[position]), score, answer))
