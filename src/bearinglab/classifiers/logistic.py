"""Regularised logistic regression."""

import numpy as np
from scipy.special import softmax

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
        from bearinglab.classifiers.softmax_solver import fit_softmax  # Numba is slow to import

        centre, spread = X.mean(axis=0), X.std(axis=0)
        spread[spread <= 1e-12 * np.abs(centre)] = np.inf  # a constant gets no weight
        counts = np.bincount(codes)
        standardised = np.ones((len(X), X.shape[1] + 1))
        standardised[:, :-1] = (X - centre) / spread
        # Two classes share one weight per feature, half each, which halves its square.
        penalty = float(self.penalty * (2 if len(counts) == 2 else 1))
        fitted = fit_softmax(standardised, codes, 1 / (len(counts) * counts[codes]), penalty)
        self.weights_ = fitted[:, :-1] / spread
        self.offsets_ = fitted[:, -1] - self.weights_ @ centre

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        # With a row per class, NumPy sums along long rows, which is several times faster.
        return np.asarray(softmax(self.weights_ @ X.T + self.offsets_[:, None], axis=0).T)
