"""Breiman's random forest."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from numbers import Integral
from typing import Any, Literal

import numpy as np
from joblib import cpu_count
from sklearn.utils.validation import check_is_fitted, check_random_state

from bearinglab.classifiers.base import Classifier
from bearinglab.classifiers.forest.growing import Training, grow, out_of_bag, ranked_columns
from bearinglab.classifiers.forest.trees import LEAF, Trees, as_columns, checked_trees, damaged
from bearinglab.classifiers.forest.voting import count_votes
from bearinglab.support.settings import Count, ShareOrAll, Switch, Whole

MaxFeatures = Literal["sqrt", "log2"] | Count | ShareOrAll | None

# These bound each thread's working memory, and keep a block of rows in the processor's cache.
BLOCK_ROWS, BLOCK_VALUES = 10_000, 1_000_000
BATCH_ROWS = 100_000  # summed over the trees grown in one call


class RandomForest(Classifier):
    """Breiman (2001), "Random forests". A class's probability is its share of the trees' votes.

    Settings mean what they do in scikit-learn. The result does not depend on `n_jobs`, and the
    first k trees equal a forest of k trees with the same seed. With `oob_score`, a row that every
    tree learnt from has NaN in `oob_decision_function_` and is left out of `oob_score_`.

    Parameters
    ----------
    n_estimators : how many trees
    max_features : tried at each node: `sqrt`, `log2`, a count, a fraction, or None for all
    max_depth : None grows each tree until its leaves are pure
    min_samples_leaf : the fewest distinct rows in a leaf
    oob_score : whether to score each row by the trees that did not learn from it
    random_state : the seed
    n_jobs : threads; -1 is one per core

    Examples
    --------
    >>> X, y = [[0], [1], [8], [9]], ["healthy", "healthy", "outer", "outer"]
    >>> RandomForest(random_state=0).fit(X, y).predict([[8.5]]).tolist()
    ['outer']
    """

    _predict_dtypes = (np.float64, np.float32)

    def __init__(
        self,
        n_estimators: Count = 100,
        *,
        max_features: MaxFeatures = "sqrt",
        max_depth: Count | None = None,
        min_samples_leaf: Count = 1,
        oob_score: Switch = False,
        random_state: Whole | np.random.RandomState | None = None,
        n_jobs: Count | Literal[-1] | None = 1,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.oob_score = oob_score
        self.random_state = random_state
        self.n_jobs = n_jobs

    def tree_votes(self, X: Any) -> np.ndarray:
        """Each tree's choice as a position in `classes_`. Shape (n_samples, n_estimators)."""
        X = self._checked(X)
        choices = np.empty((len(X), self.trees_.n_trees), np.int32)

        def fill(block: slice) -> None:
            columns = as_columns(X[block])
            for tree in range(self.trees_.n_trees):
                votes = count_votes(self.trees_.only(tree), columns, len(self.classes_))
                choices[block, tree] = votes.argmax(axis=0)

        self._map(fill, _blocks(X))
        return choices

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each feature's share of a tree's fall in Gini impurity, averaged over the trees."""
        check_is_fitted(self)
        trees = self.trees_
        totals = np.repeat(np.add.reduceat(trees.gain, trees.bounds[:-1]), np.diff(trees.bounds))
        useful = (trees.feature != LEAF) & (trees.gain > 0)
        shares = np.bincount(
            trees.feature[useful], trees.gain[useful] / totals[useful], self.n_features_in_
        )
        return np.asarray(shares / (shares.sum() or 1.0))

    def _fit(self, X: np.ndarray, codes: np.ndarray) -> None:
        n_rows, n_trees = len(X), int(self.n_estimators)
        training = Training(
            *ranked_columns(X),
            codes=codes.astype(np.uint32),
            n_classes=len(self.classes_),
            max_features=_features_per_node(self.max_features, X.shape[1]),
            max_depth=int(min(self.max_depth or n_rows, n_rows)),
            min_leaf=int(min(self.min_samples_leaf, n_rows)),
            seed=_seed(self.random_state),
        )
        size = math.ceil(min(BATCH_ROWS / n_rows, n_trees / self._n_threads()))
        batches = [range(first, min(first + size, n_trees)) for first in range(0, n_trees, size)]
        self.trees_ = Trees.joined(self._map(lambda numbers: grow(training, numbers), batches))
        if self.oob_score:
            self._score_out_of_bag(X, training)
        else:
            for stale in ("oob_score_", "oob_decision_function_"):
                self.__dict__.pop(stale, None)

    def _score_out_of_bag(self, X: np.ndarray, training: Training) -> None:
        votes = np.zeros((len(X), training.n_classes))
        for tree in range(self.trees_.n_trees):
            rows = out_of_bag(training, tree)
            columns = as_columns(X[rows])
            votes[rows] += count_votes(self.trees_.only(tree), columns, training.n_classes).T
        n_voters = votes.sum(axis=1)
        right = (votes.argmax(axis=1) == training.codes)[n_voters > 0]
        self.oob_score_ = float(right.mean()) if len(right) else math.nan
        self.oob_decision_function_ = votes / np.where(n_voters, n_voters, np.nan)[:, None]

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        shares = np.empty((len(X), len(self.classes_)))

        def fill(block: slice) -> None:
            votes = count_votes(self.trees_, as_columns(X[block]), len(self.classes_))
            np.divide(votes.T, self.trees_.n_trees, out=shares[block])

        self._map(fill, _blocks(X))
        return shares

    def _n_threads(self) -> int:
        return int(cpu_count() if self.n_jobs == -1 else self.n_jobs or 1)

    def _map[Result](self, work: Callable[[Any], Result], parts: list[Any]) -> list[Result]:
        if len(parts) == 1 or self._n_threads() == 1:
            return [work(part) for part in parts]
        with ThreadPoolExecutor(self._n_threads()) as pool:
            return list(pool.map(work, parts))

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "trees_" in state:
            state["trees_"] = self.trees_._asdict()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "trees_" in state or "classes_" in state:
            n_features, classes = state.get("n_features_in_"), state.get("classes_")
            if not (isinstance(n_features, int) and getattr(classes, "ndim", 0) == 1):
                raise damaged("its features or classes are missing")
            trees = checked_trees(state.get("trees_"), n_features, len(state["classes_"]))
            state = state | {"trees_": trees}
        super().__setstate__(state)


def _features_per_node(setting: MaxFeatures, n_features: int) -> int:
    if setting is None:
        return n_features
    if setting == "sqrt":
        return math.isqrt(n_features)
    if setting == "log2":
        return max(1, int(math.log2(n_features)))
    if isinstance(setting, Integral):
        return min(int(setting), n_features)
    return max(1, int(setting * n_features))


def _seed(random_state: object) -> int:
    if isinstance(random_state, Integral):
        return int(random_state) % 2**63
    return int(check_random_state(random_state).randint(2**63, dtype=np.int64))


def _blocks(X: np.ndarray) -> list[slice]:
    size = min(BLOCK_ROWS, math.ceil(BLOCK_VALUES / X.shape[1]))
    return [slice(start, start + size) for start in range(0, len(X), size)]
