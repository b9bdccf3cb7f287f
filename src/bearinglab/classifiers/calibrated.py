"""Probabilities that are right for bearings the classifier has not seen."""

import copy
import math
from typing import Any, Self

import numpy as np
from scipy.optimize import fminbound
from scipy.special import softmax
from sklearn.base import clone

from bearinglab.classifiers.base import Classifier
from bearinglab.classifiers.fitting import check_classifier, class_probabilities, fit
from bearinglab.support.settings import TwoOrMore

FLOOR = 1e-4  # a forest can give a class no vote at all
LOG_SHARPNESS_RANGE, SHARPNESS_TOLERANCE = (-3, 2), 1e-3


class Calibrated(Classifier):
    """Sharpens or softens `estimator` by one temperature, fitted on held-out bearings.

    Without a class that has two bearings nothing can be held out, and the temperature is 1.

    Parameters
    ----------
    estimator : any scikit-learn classifier with `predict_proba`
    folds : into how many groups the bearings are dealt

    Examples
    --------
    >>> from bearinglab.classifiers.logistic import Logistic
    >>> X, y = [[0], [1], [8], [9]], ["healthy", "healthy", "outer", "outer"]
    >>> Calibrated(Logistic(), folds=2).fit(X, y).predict([[8.5]]).tolist()
    ['outer']
    """

    takes_groups = True

    def __init__(self, estimator: Any, folds: TwoOrMore = 4) -> None:
        self.estimator = estimator
        self.folds = folds

    @property
    def knows_classes(self) -> bool:
        """As for `Informed`. Like `classes`, it exists only around such an estimator."""
        return bool(self.estimator.knows_classes)

    @property
    def classes(self) -> Any:
        """The names that `estimator` was told."""
        return self.estimator.classes

    def brief(self, **facts: Any) -> None:
        """Pass on what a run knows."""
        self.estimator.brief(**facts)

    def check(self) -> None:
        super().check()
        check_classifier(self.estimator)

    def fit(self, X: Any, y: Any, groups: np.ndarray | None = None) -> Self:
        """`groups` (n_samples,) tells the bearings apart; without it each row is its own."""
        if getattr(self, "knows_classes", False):
            features, codes = np.asarray(X, dtype=float), np.asarray(y, dtype=int)
            self.n_features_in_, self.classes_ = features.shape[1], np.arange(len(self.classes))
            self._fit(features, codes)
        else:
            super().fit(X, y)
            features, codes = self._checked(X), np.searchsorted(self.classes_, np.ravel(y))
        groups = np.arange(len(codes)) if groups is None else np.ravel(groups)
        self.sharpness_ = self._best_sharpness(features, codes, groups)
        return self

    def _fit(self, X: np.ndarray, codes: np.ndarray) -> None:
        self.estimator_ = fit(clone(self.estimator), X, codes)

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        return np.asarray(softmax(self.sharpness_ * self._logits(self.estimator_, X), axis=1))

    def _logits(self, model: Any, X: np.ndarray) -> np.ndarray:
        return np.asarray(np.log(class_probabilities(model, X, len(self.classes_)) + FLOOR))

    def _best_sharpness(self, X: np.ndarray, codes: np.ndarray, groups: np.ndarray) -> float:
        n_groups = len(np.unique(groups))
        if n_groups < 2:
            return 1.0
        logits, usable = np.zeros((len(X), len(self.classes_))), np.zeros(len(X), dtype=bool)
        estimator, folds = clone(self.estimator), _dealt(groups, self.folds)
        for fold in range(min(self.folds, n_groups)):
            held_out = folds == fold
            known = codes[~held_out]
            model = fit(copy.deepcopy(estimator), X[~held_out], known)
            logits[held_out] = self._logits(model, X[held_out])
            # A class that the model never met says nothing about its calibration.
            usable[held_out] = np.bincount(known, minlength=logits.shape[1])[codes[held_out]] > 0
        if not usable.any():
            return 1.0
        logits, codes = logits[usable], codes[usable]
        # Getting a few bearings right does not justify certainty, so targets are softened by
        # their number, as in Platt's method.
        doubt = 1 / (len(np.unique(groups[usable])) + 2)
        targets = np.eye(logits.shape[1])[codes] * (1 - doubt) + doubt / logits.shape[1]
        targets /= np.bincount(codes)[codes, None]
        logits -= logits.max(axis=1, keepdims=True)
        weights, wanted = targets.sum(axis=1), (targets * logits).sum()

        def loss(log_sharpness: float) -> float:
            """The cross-entropy between the targets and the sharpened probabilities."""
            sharpness = math.exp(log_sharpness)
            totals = np.exp(sharpness * logits).sum(axis=1)
            return float(weights @ np.log(totals) - sharpness * wanted)

        return math.exp(fminbound(loss, *LOG_SHARPNESS_RANGE, xtol=SHARPNESS_TOLERANCE))


def _dealt(groups: np.ndarray, n_folds: int) -> np.ndarray:
    """Each row's fold: the groups go to the emptiest, largest first, as in `GroupKFold`."""
    _, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    fold_sizes, fold_of = [0] * n_folds, np.empty(len(sizes), dtype=int)
    for group in np.argsort(sizes, kind="stable")[::-1].tolist():
        fold_of[group] = fold = fold_sizes.index(min(fold_sizes))
        fold_sizes[fold] += int(sizes[group])
    return np.asarray(fold_of[codes])
