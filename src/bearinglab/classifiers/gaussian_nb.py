"""Gaussian Naive Bayes for the baseline arm."""

import numpy as np

from bearinglab.classifiers.base import Classifier
from bearinglab.support.settings import Positive


class GaussianNaiveBayes(Classifier):
    """The same model as scikit-learn's GaussianNB, whose checks take longer than a forest's fit.

    Parameters
    ----------
    var_smoothing : the share of the largest variance that is added to every variance

    Examples
    --------
    >>> X, y = [[0], [1], [8], [9]], ["healthy", "healthy", "outer", "outer"]
    >>> GaussianNaiveBayes().fit(X, y).predict([[8.5]]).tolist()
    ['outer']
    """

    def __init__(self, var_smoothing: Positive = 1e-9) -> None:
        self.var_smoothing = var_smoothing

    def _fit(self, X: np.ndarray, codes: np.ndarray) -> None:
        sizes = np.bincount(codes)
        weights = np.eye(len(sizes))[codes].T / sizes[:, None]
        self.means_ = weights @ X
        floor = self.var_smoothing * (X.var(axis=0).max() or 1)
        self.variances_ = weights @ (X - self.means_[codes]) ** 2 + floor
        self.offsets_ = np.log(sizes) - np.log(self.variances_).sum(axis=1) / 2

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        distances = [
            (X - mean) ** 2 @ (0.5 / variance)
            for mean, variance in zip(self.means_, self.variances_, strict=True)
        ]
        joint = self.offsets_[:, None] - distances
        odds = np.exp(joint - joint.max(axis=0))
        return np.asarray((odds / odds.sum(axis=0)).T)
