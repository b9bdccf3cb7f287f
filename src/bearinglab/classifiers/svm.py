"""A support vector machine that gives probabilities from the first two labels on."""

from typing import Literal

import numpy as np
from scipy.special import softmax
from sklearn.calibration import CalibratedClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from bearinglab.classifiers.base import Classifier
from bearinglab.support.settings import NotNegative, Positive


class Svm(Classifier):
    """scikit-learn's SVC on standardised features.

    Probabilities are a softmax of the margins. Its temperature is cross-validated once every
    class has `FOLDS` examples; a temperature never changes which class comes first.

    Parameters
    ----------
    C, kernel, gamma : as for `sklearn.svm.SVC`

    Examples
    --------
    >>> X, y = [[0], [1], [8], [9]], ["healthy", "healthy", "outer", "outer"]
    >>> Svm(kernel="linear").fit(X, y).predict([[8.5]]).tolist()
    ['outer']
    """

    FOLDS = 3

    def __init__(
        self,
        C: Positive = 1.0,
        kernel: Literal["rbf", "linear", "poly", "sigmoid"] = "rbf",
        gamma: Literal["scale", "auto"] | NotNegative = "scale",
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.gamma = gamma

    def _fit(self, X: np.ndarray, codes: np.ndarray) -> None:
        model = make_pipeline(StandardScaler(), SVC(**self.get_params()))
        if np.bincount(codes).min() >= self.FOLDS:
            model = CalibratedClassifierCV(
                model, method="temperature", cv=self.FOLDS, ensemble=False
            )
        self.model_ = model.fit(X, codes)

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        if isinstance(self.model_, CalibratedClassifierCV):
            return np.asarray(self.model_.predict_proba(X))
        margins = self.model_.decision_function(X)
        if margins.ndim == 1:
            margins = np.column_stack([-margins, margins])
        return np.asarray(softmax(margins, axis=1))
