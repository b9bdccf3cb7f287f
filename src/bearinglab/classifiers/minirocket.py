"""MiniRocket, by Dempster, Schmidt and Webb (2021), through aeon."""

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import RidgeClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bearinglab.classifiers.on_samples import ONE_AT_A_TIME, SampleClassifier
from bearinglab.support.settings import Count, Whole

PENALTIES = np.logspace(-3, 5, 17)


class MiniRocket(SampleClassifier):
    """Thousands of fixed convolutions, then ridge regression with classes weighted equally.

    The convolutions' thresholds are learnt, so this is a classifier and no extractor: it is
    fitted on the training side only. The probabilities are a softmax of the ridge's margins.
    They rank windows, and are not calibrated. Needs the `minirocket` extra.

    Parameters
    ----------
    n_kernels : how many features; aeon rounds down to a multiple of 84
    random_state : picks the training windows from which the thresholds are taken

    Examples
    --------
    >>> X = np.sin(np.outer([0.1, 0.11, 1.0, 1.1], np.arange(512)))
    >>> MiniRocket().fit(X, ["low", "low", "high", "high"]).predict(X[:1])  # doctest: +SKIP
    array(['low'], dtype='<U4')
    """

    extra, libraries, min_samples = "minirocket", ("aeon",), 9

    def __init__(self, n_kernels: Count = 10_000, random_state: Whole | None = None) -> None:
        self.n_kernels = n_kernels
        self.random_state = random_state

    def _fit(self, X: np.ndarray, codes: np.ndarray) -> None:
        from aeon.transformations.collection import convolution_based

        self.kernels_ = convolution_based.MiniRocket(self.n_kernels, random_state=self.random_state)
        with ONE_AT_A_TIME:
            self.kernels_.fit(self._as_series(X))
        ridge = RidgeClassifierCV(alphas=PENALTIES, class_weight="balanced")
        self.ridge_ = make_pipeline(StandardScaler(), ridge).fit(self._convolved(X), codes)

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        margins = self.ridge_.decision_function(self._convolved(X))
        if margins.ndim == 1:
            margins = np.column_stack([-margins, margins])
        return np.asarray(softmax(margins, axis=1))

    def _convolved(self, X: np.ndarray) -> np.ndarray:
        series = self._as_series(X)
        with ONE_AT_A_TIME:
            return np.asarray(self.kernels_.transform(series), dtype=float)
