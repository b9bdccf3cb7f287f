"""The models that scikit-activeml's strategies ask for. Importing this needs that library."""

from typing import Any, Self

import numpy as np
from skactiveml.base import SkactivemlClassifier
from skactiveml.classifier import MixtureModelClassifier, ParzenWindowClassifier
from sklearn.base import clone

from bearinglab.active.pool import MAX_UNLABELLED, Pool
from bearinglab.classifiers import fitting

COMMITTEE_SIZE = 7
# These strategies are defined for one kind of model only.
OWN_MODELS = {
    "FourDs": MixtureModelClassifier,
    "EpistemicUncertaintySampling": ParzenWindowClassifier,
}


class Adapter(SkactivemlClassifier):
    """A classifier that takes standardised features and sees them in their own units.

    `Informed` reads its features as physical quantities. The library's own wrapper would also
    hide a failed fit, and answer with the shares of the classes.
    """

    def __init__(
        self,
        classifier: Any,
        classes: np.ndarray,
        mean: Any = 0.0,
        spread: Any = 1.0,
        bootstrap_seed: int | None = None,
        random_state: int | None = None,
    ) -> None:
        super().__init__(classes=classes, random_state=random_state)
        self.classifier, self.mean, self.spread = classifier, mean, spread
        self.bootstrap_seed = bootstrap_seed

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: None = None) -> Self:
        # Every subclass must call this. It sets classes_, and turns a missing label into -1.
        X, y, _ = self._validate_data(X, y)
        features, known = self._in_own_units(X), y >= 0
        rows, unlabelled = np.flatnonzero(known), None
        if self.bootstrap_seed is not None:
            rows = np.random.default_rng(self.bootstrap_seed).choice(rows, len(rows))
        if fitting.learns_from_unlabelled(self.classifier):
            unlabelled = features[~known][:: 1 + len(features) // MAX_UNLABELLED]
        self.model_ = None
        if len(rows) or getattr(self.classifier, "knows_classes", False):
            codes = y[rows].astype(int)
            self.model_ = fitting.fit(
                clone(self.classifier), features[rows], codes, unlabelled=unlabelled
            )
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        n_classes = len(self.classes_)
        if self.model_ is None:
            return np.full((len(X), n_classes), 1 / n_classes)
        return fitting.class_probabilities(self.model_, self._in_own_units(X), n_classes)

    def _in_own_units(self, X: np.ndarray) -> np.ndarray:
        return np.asarray(X * self.spread + self.mean)


def class_codes(pool: Pool) -> np.ndarray:
    """The library wants two classes at least, even before any is known."""
    return np.arange(max(2, len(pool.classes)))


def models_for(name: str, pool: Pool, windows: np.ndarray, seed: int) -> dict[str, Any]:
    """Unfitted models for `pool.standardised(windows)`, by the names of `query`'s arguments."""
    codes, features = class_codes(pool), pool.features[windows]
    if name in OWN_MODELS:
        return {"clf": OWN_MODELS[name](classes=codes, random_state=seed)}
    names = [*pool.classes, "unmet class", "other unmet class"][: len(codes)]
    classifier = fitting.briefed(clone(pool.classifier), classes=names)
    model = Adapter(classifier, codes, features.mean(axis=0), features.std(axis=0), None, seed)
    members = range(seed, seed + COMMITTEE_SIZE)
    # It tells labelled windows from the rest, of which physics knows nothing.
    discriminator = fitting.briefed(clone(pool.classifier), classes=(), has_signs=False)
    return {
        "clf": model,
        "estimator": model,
        "ensemble": [clone(model).set_params(bootstrap_seed=member) for member in members],
        "discriminator": Adapter(discriminator, np.arange(2), random_state=seed),
    }
