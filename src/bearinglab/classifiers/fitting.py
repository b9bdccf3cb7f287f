"""Using any scikit-learn classifier: checking, seeding, fitting and aligned probabilities."""

import warnings
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.dummy import DummyClassifier

from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.own_code import is_own_bug
from bearinglab.domain.rows import Table

ROWS_PER_BLOCK = 8192

# Few labels of many classes are the point here, not a sign of a regression problem.
warnings.filterwarnings("ignore", "The number of unique classes is greater than 50%")


def check_classifier(classifier: Any) -> None:
    """Raise now what would otherwise surface only after the features are extracted."""
    if not all(hasattr(classifier, name) for name in ("fit", "predict_proba", "get_params")):
        raise BearingLabError(
            f"{type(classifier).__name__} is not a scikit-learn classifier with predict_proba. "
            "Derive a class of your own from ClassifierMixin and BaseEstimator; wrap one that "
            "lacks predict_proba in CalibratedClassifierCV."
        )
    for part in (classifier, *classifier.get_params().values()):
        if isinstance(part, BaseEstimator) and hasattr(part, "_parameter_constraints"):
            try:
                part._validate_params()
            except ValueError as error:
                raise BearingLabError(str(error)) from error


def seeded(classifier: Any, seed: int) -> Any:
    """An unfitted copy in which every `random_state` left open is `seed`."""
    open_seeds = {
        name: seed
        for name, value in classifier.get_params().items()
        if name.split("__")[-1] == "random_state" and value is None
    }
    return clone(classifier).set_params(**open_seeds)


def fit(
    classifier: Any, features: np.ndarray, codes: np.ndarray, bearings: np.ndarray | None = None
) -> Any:
    """Fit in place and return the model. With one class, that class is always the answer."""
    if codes.min() == codes.max():
        return DummyClassifier().fit(features, codes)
    try:
        if getattr(classifier, "takes_groups", False):
            return classifier.fit(features, codes, groups=bearings)
        return classifier.fit(features, codes)
    except ValueError as error:
        if is_own_bug(error):
            raise
        raise _unusable(classifier, f"learn from {len(codes)} labels", error) from error


def class_probabilities(model: Any, features: Table, n_classes: int) -> np.ndarray:
    """Shape (n_rows, n_classes), with zeros for classes that the model has not met."""
    probabilities = np.zeros((len(features), n_classes))
    try:
        for first in range(0, len(features), ROWS_PER_BLOCK):
            block = slice(first, first + ROWS_PER_BLOCK)
            probabilities[block, model.classes_] = model.predict_proba(features[block])
    except ValueError as error:
        if is_own_bug(error):
            raise
        raise _unusable(model, "predict", error) from error
    if not probabilities.min(initial=0) >= 0:
        raise BearingLabError(
            f"{type(model).__name__}.predict_proba gave {probabilities.min():.3g}. "
            "It must return probabilities."
        )
    return probabilities


def _unusable(classifier: Any, action: str, error: ValueError) -> BearingLabError:
    return BearingLabError(
        f"{type(classifier).__name__} cannot {action}: {str(error).rstrip('.')}. "
        "Change its settings, or start from more labels."
    )
