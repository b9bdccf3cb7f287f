"""One yes/no model per fault, used together as one classifier."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from bearinglab.classifiers.base import Classifier
from bearinglab.classifiers.fitting import check_classifier, class_probabilities, fit

FLOOR = 1e-12  # with no healthy class, every answer can be a flat no


class YesNoClassifier(Classifier):
    """Fits a copy of `estimator` for each fault. Healthy means no to each of them.

    `healthy` lists the values of `y` that are not faults.

    >>> from bearinglab.classifiers.gaussian_nb import GaussianNaiveBayes
    >>> X, y = [[0], [1], [8], [9]], ["good", "good", "outer", "outer"]
    >>> YesNoClassifier(GaussianNaiveBayes(), healthy=["good"]).fit(X, y).answers([[8.5]]).round(2)
    array([[0., 1.]])
    """

    takes_groups = True

    def __init__(self, estimator: Any, healthy: Sequence[Any] = ()) -> None:
        self.estimator = estimator
        self.healthy = healthy

    def check(self) -> None:
        check_classifier(self.estimator)

    def fit(self, X: Any, y: Any, groups: np.ndarray | None = None) -> Self:
        """`groups` (n_samples,) tells the bearings apart, for an estimator that uses them."""
        super().fit(X, y)
        features, labels = self._checked(X), np.ravel(y)
        self.estimators_ = [
            fit(clone(self.estimator), features, (labels == fault).astype(int), groups)
            for fault in self.classes_[self.is_fault_]
        ]
        return self

    def answers(self, X: Any) -> np.ndarray:
        """Each fault's probability of yes, shape (n_samples, n_classes); 0 for healthy classes."""
        features = self._checked(X)
        yes = np.zeros((len(features), len(self.classes_)))
        for column, model in zip(np.flatnonzero(self.is_fault_), self.estimators_, strict=True):
            yes[:, column] = class_probabilities(model, features, 2)[:, 1]
        return yes

    def _fit(self, X: np.ndarray, codes: np.ndarray) -> None:
        # Healthy is a possible answer even if no training window was.
        self.classes_ = np.array(sorted({*self.classes_.tolist(), *self.healthy}))
        self.is_fault_ = ~np.isin(self.classes_, self.healthy)

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        return as_probabilities(self.answers(X), self.is_fault_)


def as_probabilities(answers: np.ndarray, is_fault: np.ndarray) -> np.ndarray:
    """Rows that add up to 1, in which healthy leads unless some answer is more yes than no."""
    shares = np.where(is_fault, answers, 1 - answers.max(axis=1, keepdims=True)) + FLOOR
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))
