"""One arm of one repeat: a learner, questioned and scored by a simulated labeller."""

import numpy as np

from bearinglab.active.learner import Learner
from bearinglab.domain.rows import Table
from bearinglab.domain.windows import Windows
from bearinglab.evaluation.metrics import curve_scores
from bearinglab.evaluation.splits import Fold


class Arm:
    """Holds the true labels, so that the learner does not have to."""

    def __init__(
        self, learner: Learner, windows: Windows, fold: Fold, test_features: Table
    ) -> None:
        self.learner = learner
        self._windows, self._fold = windows, fold
        self._test_features = test_features
        self.answers: list[tuple[int, float]] = []
        """Window and score of each query; NaN is the score of an initial label."""
        self.scores: list[dict[str, float]] = []
        """One entry per iteration."""

    @property
    def truth(self) -> np.ndarray:
        return np.asarray(self._windows.label[self._fold.test])

    def answer(self, position: int, score: float = np.nan) -> None:
        window = int(self._fold.train[position])
        self.learner.tell(position, self._windows.classes[self._windows.label[window]])
        self.answers.append((window, score))

    def advance_to(self, labels: int) -> None:
        """One iteration: ask until there are `labels` answers, then score on the test side."""
        if labels > len(self.answers):
            for query in self.learner.ask(labels - len(self.answers)):
                self.answer(query.window, query.score)
        self.scores.append(curve_scores(self.truth, self.test_probabilities()))

    def test_probabilities(self) -> np.ndarray:
        return self.learner.predict_proba(self._test_features)
