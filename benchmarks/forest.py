"""One random forest, fitted and applied by bearinglab and by each installed peer, on one thread."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from math import isqrt

import numpy as np

N_TREES, N_CLASSES, SEED = 100, 4, 0

Forest = Callable[[np.ndarray, np.ndarray, np.ndarray], object]


def contenders(n_fit: int, n_features: int, n_predict: int) -> dict[str, Callable[[], object]]:
    """Each call grows full-depth trees and returns probabilities, shape (n_predict, N_CLASSES)."""
    X, y = overlapping_classes(n_fit + n_predict, n_features)
    forests = {"bearinglab": _bearinglab(), "scikit-learn": _scikit_learn()}
    peers = {"scikit-learn-intelex": _intelex, "ydf": _ydf}
    for name, load in peers.items():
        with suppress(ImportError):
            forests[name] = load()
    return {name: partial(run, X[:n_fit], y[:n_fit], X[n_fit:]) for name, run in forests.items()}


def overlapping_classes(n_rows: int, n_features: int) -> tuple[np.ndarray, np.ndarray]:
    """Unit Gaussians whose centres are about 3.5 apart, whatever the number of features."""
    rng = np.random.default_rng(SEED)
    centres = rng.standard_normal((N_CLASSES, n_features))
    centres *= 2.5 / np.linalg.norm(centres, axis=1, keepdims=True)
    X = rng.standard_normal((n_rows, n_features))
    for code, centre in enumerate(centres):
        X[code::N_CLASSES] += centre
    return X, np.arange(n_rows) % N_CLASSES


def _like_scikit_learn(estimator: type) -> Forest:
    def run(X: np.ndarray, y: np.ndarray, pool: np.ndarray) -> object:
        return estimator(N_TREES, random_state=SEED, n_jobs=1).fit(X, y).predict_proba(pool)

    return run


def _bearinglab() -> Forest:
    from bearinglab.classifiers.forest import RandomForest

    return _like_scikit_learn(RandomForest)


def _scikit_learn() -> Forest:
    from sklearn.ensemble import RandomForestClassifier

    return _like_scikit_learn(RandomForestClassifier)


def _intelex() -> Forest:
    """Keeps its default of 256 bins a feature, which is less work than exact splits."""
    from sklearnex.ensemble import RandomForestClassifier

    return _like_scikit_learn(RandomForestClassifier)


def _ydf() -> Forest:
    import ydf

    def named(X: np.ndarray) -> dict[str, np.ndarray]:
        return {f"x{index}": column for index, column in enumerate(X.T)}

    def run(X: np.ndarray, y: np.ndarray, pool: np.ndarray) -> object:
        learner = ydf.RandomForestLearner(
            label="y",
            num_trees=N_TREES,
            max_depth=-1,
            min_examples=1,
            num_candidate_attributes=isqrt(X.shape[1]),
            compute_oob_performances=False,
            random_seed=SEED,
            num_threads=1,
        )
        return learner.train(named(X) | {"y": y}, verbose=0).predict(named(pool), num_threads=1)

    return run
