"""Regularised logistic regression."""

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from bearinglab.classifiers.base import Classifier
from bearinglab.support.settings import Positive


class Logistic(Classifier):
    """On standardised features, with classes weighted equally.

    The L2 `penalty` is set against the mean loss, not the sum as scikit-learn's C is: more
    windows of the same few bearings are no reason to trust the data more.

    Parameters
    ----------
    penalty : above 0; more gives a simpler model

    Examples
    --------
    >>> X, y = [[0], [1], [8], [9]], ["healthy", "healthy", "outer", "outer"]
    >>> Logistic(penalty=0.1).fit(X, y).predict([[8.5]]).tolist()
    ['outer']
    """

    def __init__(self, penalty: Positive = 0.1) -> None:
        self.penalty = penalty

    def _fit(self, X: np.ndarray, codes: np.ndarray) -> None:
        centre, spread = X.mean(axis=0), X.std(axis=0)
        spread[spread <= 1e-12 * np.abs(centre)] = np.inf  # a constant gets no weight
        model = LogisticRegression(
            C=1 / (self.penalty * len(X)), class_weight="balanced", max_iter=500
        ).fit((X - centre) / spread, codes)
        weights, offsets = model.coef_ / spread, model.intercept_
        if len(weights) == 1:
            weights, offsets = np.vstack([-weights, weights]) / 2, np.r_[-offsets, offsets] / 2
        self.weights_, self.offsets_ = weights, offsets - weights @ centre

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        return np.asarray(softmax(X @ self.weights_.T + self.offsets_, axis=1))
