"""Input checks that the package's own classifiers share."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data


class Classifier(ClassifierMixin, BaseEstimator, ABC):
    """Subclasses see finite float arrays, and classes coded as 0, 1, 2 and so on."""

    # Marks an estimator whose `_validate_params` can be called before fitting.
    _parameter_constraints: ClassVar[dict[str, Any]] = {}

    def _validate_params(self) -> None:
        """Raise `BearingLabError` for a bad setting."""

    @abstractmethod
    def _fit(self, X: np.ndarray, codes: np.ndarray) -> None: ...

    @abstractmethod
    def _probabilities(self, X: np.ndarray) -> np.ndarray: ...

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from X (n_samples, n_features) and y (n_samples,)."""
        self._validate_params()
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        self._fit(X, codes)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Shape (n_samples, n_classes), columns in the order of `classes_`."""
        return self._probabilities(self._checked(X))

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def _checked(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return np.asarray(validate_data(self, X, reset=False, dtype=np.float64))
