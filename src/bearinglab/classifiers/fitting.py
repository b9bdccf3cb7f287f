"""Using any scikit-learn classifier: checking, seeding, fitting and aligned probabilities."""

import warnings
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.dummy import DummyClassifier

from bearinglab.classifiers.base import Classifier
from bearinglab.domain.errors import BearingLabError
from bearinglab.support.own_code import is_own_bug
from bearinglab.support.rows import Table

UNLABELLED = -1
ROWS_PER_BLOCK = 8192
UNSUSPECTED_LABELS = 20  # up to this many, scikit-learn does not doubt that labels are classes
SUM_TOLERANCE = 1e-3  # far above the rounding of single precision


def check_classifier(classifier: Any) -> None:
    """Raise now what would otherwise surface only after the features are extracted."""
    if not all(hasattr(classifier, name) for name in ("fit", "predict_proba", "get_params")):
        raise BearingLabError(
            f"{type(classifier).__name__} is not a scikit-learn classifier with predict_proba. "
            "Derive a class of your own from ClassifierMixin and BaseEstimator; wrap one that "
            "lacks predict_proba in CalibratedClassifierCV."
        )
    for part in (classifier, *classifier.get_params().values()):
        if isinstance(part, Classifier):
            part.check()
        elif isinstance(part, BaseEstimator) and _is_fitted_by_scikit_learn(part):
            _check_by_fitting_nothing(part)


def _is_fitted_by_scikit_learn(estimator: Any) -> bool:
    return hasattr(estimator, "fit") and estimator.fit.__module__.startswith("sklearn.")


def _check_by_fitting_nothing(estimator: Any) -> None:
    """scikit-learn checks settings only in `fit`, and does so before it looks at the data."""
    try:
        clone(estimator).fit(np.empty((0, 1)), np.empty(0, dtype=int))
    except Exception as error:  # the lack of data can raise anything
        # Its error for a bad setting is the one that is of both these kinds.
        if isinstance(error, ValueError) and isinstance(error, TypeError):
            raise BearingLabError(str(error)) from error


def seeded(classifier: Any, seed: int) -> Any:
    """An unfitted copy in which every `random_state` left open is `seed`."""
    open_seeds = {
        name: seed
        for name, value in classifier.get_params().items()
        if name.split("__")[-1] == "random_state" and value is None
    }
    return clone(classifier).set_params(**open_seeds)


def learns_from_unlabelled(classifier: Any) -> bool:
    """Whether it takes rows with the label -1, as scikit-learn's semi-supervised ones do."""
    if hasattr(classifier, "steps"):  # a Pipeline
        return learns_from_unlabelled(classifier.steps[-1][1])
    modules = (kind.__module__ for kind in type(classifier).__mro__)
    is_scikit_learns = any(module.startswith("sklearn.semi_supervised") for module in modules)
    return is_scikit_learns or bool(getattr(classifier, "takes_unlabelled", False))


def briefed(classifier: Any, **facts: Any) -> Any:
    """`classifier`, after telling it what a run knows, if it is one that asks; see `Informed`."""
    if hasattr(classifier, "knows_classes"):
        classifier.brief(**facts)
    return classifier


def fit(
    classifier: Any,
    features: np.ndarray,
    codes: np.ndarray,
    bearings: np.ndarray | None = None,
    unlabelled: np.ndarray | None = None,
) -> Any:
    """Fit in place and return the model. With one class, that class is always the answer.

    `unlabelled` are more rows of features, for a classifier that `learns_from_unlabelled`.
    """
    present, knows_classes = np.unique(codes), getattr(classifier, "knows_classes", False)
    if len(present) == 1 and not knows_classes:
        return DummyClassifier().fit(features, codes)
    if unlabelled is not None:
        features = np.vstack([features, unlabelled])
        codes = np.append(codes, np.full(len(unlabelled), UNLABELLED))
    groups = {"groups": bearings} if getattr(classifier, "takes_groups", False) else {}
    if knows_classes:
        return classifier.fit(features, codes, **groups)
    try:
        with _allowing_many_classes(codes[codes != UNLABELLED]):
            model = classifier.fit(_lent(features, classifier), _lent(codes, classifier), **groups)
    except ValueError as error:
        if is_own_bug(error):
            raise
        raise _unusable(classifier, f"learn from {len(codes)} labels", error) from error
    classes = np.asarray(getattr(model, "classes_", ()))
    if classes.ndim != 1 or not np.array_equal(np.sort(classes), present):
        raise BearingLabError(
            f"{type(classifier).__name__}.fit must return self, with classes_ set to the distinct "
            "values of y in the order of predict_proba's columns."
        )
    return model


def _allowing_many_classes(codes: np.ndarray) -> AbstractContextManager[Any]:
    """scikit-learn warns that few labels of many classes look like a regression problem."""
    if 2 * np.count_nonzero(np.bincount(codes)) <= len(codes) or len(codes) <= UNSUSPECTED_LABELS:
        return nullcontext()  # all threads share the filters, so leave them alone if possible
    return warnings.catch_warnings(action="ignore", category=UserWarning)


def class_probabilities(model: Any, features: Table, n_classes: int) -> np.ndarray:
    """Shape (n_rows, n_classes), with zeros for classes that the model has not met."""
    probabilities = np.zeros((len(features), n_classes))
    codes = np.asarray(model.classes_, dtype=int)
    for first in range(0, len(features), ROWS_PER_BLOCK):
        block = slice(first, first + ROWS_PER_BLOCK)
        probabilities[block, codes] = _checked_probabilities(model, features[block])
    return probabilities


def _checked_probabilities(model: Any, rows: np.ndarray) -> np.ndarray:
    def refusal(what: str) -> BearingLabError:
        return BearingLabError(
            f"{type(model).__name__}.predict_proba gave {what}. It must return probabilities: "
            "one row per window that sums to 1, and one column for each of classes_."
        )

    try:
        given = model.predict_proba(_lent(rows, model))
    except ValueError as error:
        if is_own_bug(error):
            raise
        raise _unusable(model, "predict", error) from error
    try:
        shares = np.asarray(given, dtype=float)
    except (TypeError, ValueError) as error:
        raise refusal("values that are not numbers") from error
    if shares.shape != (expected := (len(rows), len(model.classes_))):
        raise refusal(f"shape {shares.shape}, not {expected}")
    if not shares.min() >= 0:
        raise refusal(f"{shares.min():.3g}")
    sums = shares @ np.ones(shares.shape[1])  # much faster than a sum along short rows
    if abs((worst := sums[np.abs(sums - 1).argmax()]) - 1) > SUM_TOLERANCE:
        raise refusal(f"a row that sums to {worst:.4g}")
    return shares


def _lent(values: np.ndarray, classifier: Any) -> np.ndarray:
    """A copy for others' classifiers, which may work in place."""
    is_ours = type(classifier).__module__.startswith("bearinglab.")
    return values if is_ours else np.array(values)


def _unusable(classifier: Any, action: str, error: ValueError) -> BearingLabError:
    return BearingLabError(
        f"{type(classifier).__name__} cannot {action}: {str(error).rstrip('.')}. "
        "Change its settings, or start from more labels."
    )
