"""Checks of the scikit-learn models that hand stored indices to compiled code.

That code checks no bounds, so a damaged or forged file could read any memory or never return.
Each check says whether one loaded model is sound. They have to read private attributes, as those
are what the file stores; one that is missing is an error, never a pass.
"""

from typing import Any

import numpy as np
from sklearn.tree._tree import Tree

NO_CHILD = -1


def is_sound_tree(model: Any) -> bool:
    """A decision tree, alone or in an ensemble."""
    tree = model.tree_
    if not (isinstance(tree, Tree) and 0 < tree.node_count <= tree.capacity):
        return False
    is_split = tree.children_left != NO_CHILD
    return tree.n_features == model.n_features_in_ and _splits_stay_inside(
        is_split, tree.children_left, tree.children_right, tree.feature, tree.n_features
    )


def is_sound_boosting(model: Any) -> bool:
    """Gradient boosting checks the width of its input against its first tree alone."""
    from sklearn.tree import DecisionTreeRegressor

    start = model._raw_predict_init(np.zeros((1, model.n_features_in_), np.float32))
    return model.estimators_.shape[1:] == start.shape[1:] and all(
        type(each) is DecisionTreeRegressor
        and isinstance(each.tree_, Tree)
        and each.tree_.n_features == model.n_features_in_
        for each in model.estimators_.flat
    )


def is_sound_histogram_boosting(model: Any) -> bool:
    """Features are never categories here, so the bit sets for those are not admitted."""
    node_tables = [predictor.nodes for stage in model._predictors for predictor in stage]
    has_categories = model._preprocessor is not None or model._bin_mapper.is_categorical_.any()
    skips_input_checks = hasattr(model, "_in_fit")
    return not (has_categories or skips_input_checks) and all(
        nodes.ndim == 1
        and len(nodes) > 0
        and not nodes["is_categorical"].any()
        and _splits_stay_inside(
            nodes["is_leaf"] == 0,
            nodes["left"],
            nodes["right"],
            nodes["feature_idx"],
            model.n_features_in_,
        )
        for nodes in node_tables
    )


def is_sound_svm(model: Any) -> bool:
    """libsvm takes the size of every array from the counts of support vectors."""
    counts, n_vectors = model._n_support, len(model.support_)
    n_pairs = len(counts) * (len(counts) - 1) // 2
    # From 1.9 on, scikit-learn keeps the setting that it acts on apart from the one that was given.
    has_probabilities = getattr(model, "_effective_probability", model.probability)
    return bool(
        model.kernel in ("linear", "poly", "rbf", "sigmoid")
        and not model._sparse
        and "_impl" not in vars(model)
        and counts.shape == (len(model.classes_),)
        and n_pairs > 0
        and counts.min() >= 0
        and counts.sum() == n_vectors
        and model.support_vectors_.shape == (n_vectors, model.n_features_in_)
        and model._dual_coef_.shape == (len(counts) - 1, n_vectors)
        and model._intercept_.shape == (n_pairs,)
        and model._probA.shape == model._probB.shape
        and (model._probA.shape == (n_pairs,) or not (has_probabilities or model._probA.size))
    )


def rebuild_neighbours(model: Any) -> bool:
    """The model holds its training rows, so its search tree is built anew and not read."""
    labels = model.classes_[model._y] if hasattr(model, "classes_") else None
    model._tree = None
    model.fit(np.array(model._fit_X), labels)
    return True


def _splits_stay_inside(
    is_split: np.ndarray, left: np.ndarray, right: np.ndarray, feature: np.ndarray, n_features: int
) -> bool:
    """Children come after their parent, which rules out cycles too."""
    splits = np.flatnonzero(is_split)
    children, features = np.stack([left[splits], right[splits]]), feature[splits]
    return bool(
        ((children > splits) & (children < len(is_split))).all()
        and ((features >= 0) & (features < n_features)).all()
    )
