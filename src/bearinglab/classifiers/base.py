"""Input checks that the package's own classifiers share."""

import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from bearinglab.support.settings import check_settings


class Classifier(ClassifierMixin, BaseEstimator, ABC):
    """Subclasses see finite float arrays, and classes coded as 0, 1, 2 and so on."""

    # Input of any other type is copied to the first of these before predicting.
    _predict_dtypes: ClassVar[tuple[type, ...]] = (np.float64,)

    def check(self) -> None:
        """Raise `BearingLabError` for a bad setting. Runs before any long work."""
        check_settings(self, "classifier.")

    @abstractmethod
    def _fit(self, X: np.ndarray, codes: np.ndarray) -> None: ...

    @abstractmethod
    def _probabilities(self, X: np.ndarray) -> np.ndarray: ...

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from X (n_samples, n_features) and y (n_samples,)."""
        self.check()
        if self._is_plain(X) and _are_plain_labels(y, len(X)):
            self.n_features_in_ = X.shape[1]
        else:
            X, y = validate_data(self, X, y, dtype=np.float64)
            check_classification_targets(y)
        self.classes_ = np.unique(y)
        self._fit(X, self.classes_.searchsorted(y))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Map X (n_samples, n_features) to (n_samples, n_classes), in the order of `classes_`."""
        return self._probabilities(self._checked(X))

    def predict(self, X: Any) -> np.ndarray:
        """Each row's likeliest class, shape (n_samples,)."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def _checked(self, X: Any) -> np.ndarray:
        if hasattr(self, "classes_") and self._is_plain(X) and X.shape[1] == self.n_features_in_:
            return np.asarray(X)
        check_is_fitted(self)
        return np.asarray(validate_data(self, X, reset=False, dtype=self._predict_dtypes))

    def _is_plain(self, X: Any) -> bool:
        """Whether to skip scikit-learn's checks, which cost as much as fitting a small forest."""
        if type(X) is not np.ndarray or X.dtype != np.float64 or X.ndim != 2 or X.size == 0:
            return False
        # A sum finds NaN and infinity without a mask the size of X.
        with np.errstate(over="ignore", invalid="ignore"):
            return math.isfinite(X.sum()) and not hasattr(self, "feature_names_in_")


def _are_plain_labels(y: Any, n_samples: int) -> bool:
    return type(y) is np.ndarray and y.dtype.kind in "iu" and y.shape == (n_samples,)
