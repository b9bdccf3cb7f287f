"""The count-based Naive Bayes of Yi, Chen and Hou (2017), Eq. 8-11."""

import numpy as np
from scipy.special import softmax

from bearinglab.classifiers.base import Classifier
from bearinglab.support.settings import Positive, TwoOrMore


class CountNaiveBayes(Classifier):
    """Counts each feature's values in equally filled bins, with `alpha` added to every count.

    Parameters
    ----------
    n_bins : bins per feature
    alpha : added to every count; 1 is Laplace smoothing

    Examples
    --------
    >>> X, y = [[0], [1], [8], [9]], ["healthy", "healthy", "outer", "outer"]
    >>> CountNaiveBayes(n_bins=2).fit(X, y).predict([[8.5]]).tolist()
    ['outer']
    """

    def __init__(self, n_bins: TwoOrMore = 10, alpha: Positive = 1.0) -> None:
        self.n_bins = n_bins
        self.alpha = alpha

    def _fit(self, X: np.ndarray, codes: np.ndarray) -> None:
        self.edges_ = np.quantile(X, np.arange(1, self.n_bins) / self.n_bins, axis=0)
        cells, sizes = self._cells(X), np.bincount(codes)
        counts = np.array(
            [
                np.bincount(cells[codes == code].ravel(), minlength=X.shape[1] * self.n_bins)
                for code in range(len(sizes))
            ]
        )
        self.log_prior_ = np.log(sizes / len(X))  # Eq. 8
        smoothed = (counts + self.alpha) / (sizes[:, None] + self.alpha * self.n_bins)  # Eq. 9
        self.log_likelihood_ = np.log(smoothed)

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        # Eq. 10 as a sum of logarithms: the product of 4,096 factors would underflow.
        cells = self._cells(X)
        joint = np.column_stack([table[cells].sum(axis=1) for table in self.log_likelihood_])
        return np.asarray(softmax(joint + self.log_prior_, axis=1))

    def _cells(self, X: np.ndarray) -> np.ndarray:
        """Each value's position in a flattened (feature, bin) table."""
        cells = np.tile(np.arange(X.shape[1]) * self.n_bins, (len(X), 1))
        for edge in self.edges_:
            cells += edge < X
        return cells
