"""Which types a stored model may hold. skops alone admits every scikit-learn estimator."""

import os
from collections.abc import Callable, Iterable, Iterator
from pkgutil import resolve_name
from typing import Any

import numpy as np
import skops.io
from scipy import sparse
from sklearn import ensemble, neighbors, svm, tree
from sklearn.base import BaseEstimator

from bearinglab.domain.bearing import FaultOrders
from bearinglab.domain.errors import BearingLabError
from bearinglab.model import indices, older_scikit_learn
from bearinglab.support.own_code import allow_own_modules

OWN_PACKAGES = ("bearinglab.features.", "bearinglab.classifiers.")
# These predict with NumPy, which checks its indices, or through other models, checked in turn.
SAFE_MODULES = tuple(
    f"sklearn.{name}."
    for name in (
        *("calibration", "compose", "covariance", "discriminant_analysis", "dummy", "frozen"),
        *("feature_selection", "gaussian_process", "impute", "isotonic", "kernel_approximation"),
        *("linear_model", "model_selection", "multiclass", "naive_bayes", "neural_network"),
        *("pipeline", "preprocessing", "random_projection", "semi_supervised", "_loss"),
        *("decomposition._pca", "decomposition._kernel_pca", "decomposition._truncated_svd"),
        *("decomposition._fastica", "decomposition._incremental_pca", "neighbors._nca"),
        *("ensemble._bagging", "ensemble._forest", "ensemble._stacking", "ensemble._voting"),
        *("ensemble._weight_boosting", "ensemble._hist_gradient_boosting.binning"),
        *("neighbors._nearest_centroid", "svm._classes.LinearSVC", "utils._bunch"),
        "metrics._scorer",
    )
)
NEIGHBOURS = (
    neighbors.KNeighborsClassifier,
    neighbors.RadiusNeighborsClassifier,
    neighbors.NearestNeighbors,
)
TREES = (tree.DecisionTreeClassifier, tree.DecisionTreeRegressor)
# Per check: the models that it is for, and an attribute that they have once they are fitted.
CHECKS: dict[Callable[[Any], bool], tuple[tuple[type, ...], str]] = {
    indices.is_sound_tree: (TREES, "tree_"),
    indices.is_sound_boosting: ((ensemble.GradientBoostingClassifier,), "estimators_"),
    indices.is_sound_histogram_boosting: (
        (ensemble.HistGradientBoostingClassifier,),
        "_predictors",
    ),
    indices.is_sound_svm: ((svm.SVC, svm.NuSVC), "support_"),
    indices.rebuild_neighbours: (NEIGHBOURS, "_fit_method"),
}
# Raw structures, each admitted only in the attribute that one of the checks covers.
STRUCTURES: dict[str, tuple[tuple[type, ...], str]] = {
    "sklearn.tree._tree.Tree": (TREES, "tree_"),
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor": (
        (ensemble.HistGradientBoostingClassifier,),
        "_predictors",
    ),
    "sklearn.neighbors._kd_tree.KDTree": (NEIGHBOURS, "_tree"),
    "sklearn.neighbors._ball_tree.BallTree": (NEIGHBOURS, "_tree"),
}
DISTANCES = "sklearn.metrics._dist_metrics."  # parts of the neighbours' search trees


class UntrustedTypesError(BearingLabError):
    """The file may be whole, but only its owner can vouch for it."""

    def __init__(self, names: Iterable[str]) -> None:
        super().__init__(
            "holds types that bearinglab cannot check. If you trust whoever made it, "
            f"set BEARINGLAB_TRUST={','.join(sorted(names))}"
        )


def load_checked(data: bytes) -> Any:
    """What a skops file holds, if all of it is safe, checked or named in BEARINGLAB_TRUST."""
    trusted = {name.strip() for name in os.environ.get("BEARINGLAB_TRUST", "").split(",")}
    data = older_scikit_learn.with_trees_as_tuples(data)
    names = skops.io.get_untrusted_types(data=data)
    if foreign := {name for name in names if name not in trusted and not _may_be_built(name)}:
        raise UntrustedTypesError(foreign | trusted - {""})
    if trusted.intersection(names):
        allow_own_modules()
    loaded = skops.io.loads(data, trusted=names)
    for part, _, _ in list(_objects(loaded, None, "", set())):
        older_scikit_learn.complete(part)
    found = list(_objects(loaded, None, "", set()))
    if foreign := {_name(type(each[0])) for each in found if not _is_admitted(*each)} - trusted:
        raise UntrustedTypesError(foreign | trusted - {""})
    for part, _, _ in found:
        _check_indices(part)
    return loaded


def _may_be_built(name: str) -> bool:
    """Classes only: a file that names a function, which a pipeline could call, is refused."""
    if name in (_name(FaultOrders), _name(np.dtype)):  # an extractor's bearing; an imputer's type
        return True
    if not f"{name}.".startswith((*OWN_PACKAGES, *SAFE_MODULES, DISTANCES)):
        return name in STRUCTURES
    kind = resolve_name(name)
    # Comparing names rules out classes that a trusted module merely imports.
    if not isinstance(kind, type) or _name(kind) != name:
        return False
    return issubclass(kind, BaseEstimator) or not name.startswith(OWN_PACKAGES)


def _is_admitted(part: object, owner: object, attribute: str) -> bool:
    name = _name(type(part))
    if name in STRUCTURES:
        owners, place = STRUCTURES[name]
        return isinstance(owner, owners) and attribute == place
    is_checked = any(isinstance(part, kinds) for kinds, _ in CHECKS.values())
    return is_checked or not name.startswith("sklearn.") or f"{name}.".startswith(SAFE_MODULES)


def _check_indices(part: Any) -> None:
    if sparse.issparse(part):
        if part.format not in ("csr", "csc"):
            raise ValueError(f"it holds a sparse matrix of format {part.format}")
        part.check_format(full_check=True)
    for is_sound, (kinds, fitted_attribute) in CHECKS.items():
        if not isinstance(part, kinds):
            continue
        if any(callable(getattr(type(part), name, None)) for name in vars(part)):
            raise ValueError(f"its {type(part).__name__} replaces a method")
        is_fitted = any(hasattr(part, name) for name in (fitted_attribute, "n_features_in_"))
        if is_fitted and not is_sound(part):
            raise ValueError(f"the indices or sizes in its {type(part).__name__} do not fit")


def _objects(
    part: Any, owner: object, attribute: str, visited: set[int]
) -> Iterator[tuple[Any, object, str]]:
    """Every object with the object and attribute that hold it; what it holds comes before it."""
    if isinstance(part, np.ndarray):
        members = list(part.flat) if part.dtype == object else []
    elif isinstance(part, dict):
        members = list(part.values())
    elif isinstance(part, list | tuple | set):
        members = list(part)
    else:
        if id(part) not in visited and not isinstance(part, type):
            visited.add(id(part))
            for name, value in getattr(part, "__dict__", {}).items():
                yield from _objects(value, part, name, visited)
        yield part, owner, attribute
        return
    for member in members:
        yield from _objects(member, owner, attribute, visited)


def _name(kind: type) -> str:
    return f"{kind.__module__}.{kind.__name__}"
