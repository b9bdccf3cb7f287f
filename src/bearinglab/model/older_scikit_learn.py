"""Opens models that were stored with scikit-learn 1.8 or 1.9. 1.10 cannot read their trees.

1.10 added splits on categories. An older tree has none, so it only needs the fields that say so.
"""

import inspect
import io
import json
import zipfile
from typing import Any

import numpy as np
import sklearn
from sklearn.base import BaseEstimator
from sklearn.tree._tree import NODE_DTYPE, Tree

from bearinglab.model.indices import NO_CHILD

OLDER_VERSIONS, MIGRATED_VERSION = ("1.8.", "1.9."), "1.10.0"
SCHEMA = "schema.json"
NOT_A_CATEGORY = -1
LEAF, NUMERIC_SPLIT = -1, 0


def with_trees_as_tuples(data: bytes) -> bytes:
    """The skops file, with each older tree as a tuple that `complete` turns into a tree."""
    if sklearn.__version__.startswith(OLDER_VERSIONS):  # as the `minirocket` extra needs
        return data
    is_older = False

    def migrated(node: dict[str, Any]) -> dict[str, Any]:
        nonlocal is_older
        version = node.get("_sklearn_version", {}).get("content", '""')
        if json.loads(version).startswith(OLDER_VERSIONS):
            is_older = True
            node["_sklearn_version"]["content"] = json.dumps(MIGRATED_VERSION)
        if node.get("__module__") == "_loss":  # 1.8 gave this compiled module no package
            node["__module__"] = "sklearn._loss._loss"
        if node.get("__loader__") == "TreeNode":
            arguments = node["__reduce__"]["args"]
            if len(arguments["content"]) == 3:
                return arguments | {"content": [*arguments["content"], node["content"]]}
        return node

    with zipfile.ZipFile(io.BytesIO(data)) as stored:
        schema = json.loads(stored.read(SCHEMA), object_hook=migrated)
        if not is_older:
            return data
        with zipfile.ZipFile(copy := io.BytesIO(), "w") as rewritten:
            for name in stored.namelist():
                rewritten.writestr(
                    name, json.dumps(schema) if name == SCHEMA else stored.read(name)
                )
    return copy.getvalue()


def complete(part: object) -> None:
    """Give one of scikit-learn's estimators what its version did not have yet."""
    if not (isinstance(part, BaseEstimator) and type(part).__module__.startswith("sklearn.")):
        return
    state, settings = vars(part), inspect.signature(type(part)).parameters
    if "categorical_features" in settings and "categorical_features" not in state:
        state |= dict.fromkeys(("is_categorical_", "_preprocessor"))
    for name, setting in settings.items():
        if setting.default is not setting.empty:
            state.setdefault(name, setting.default)
    if isinstance(state.get("tree_"), tuple):
        state["tree_"] = _tree(*state["tree_"])


def _tree(n_features: int, n_classes: np.ndarray, n_outputs: int, state: dict[str, Any]) -> Tree:
    stored = state["nodes"]
    nodes = np.zeros(len(stored), NODE_DTYPE)
    for field in stored.dtype.names:
        nodes[field] = stored[field]
    nodes["split_kind"] = np.where(nodes["left_child"] == NO_CHILD, LEAF, NUMERIC_SPLIT)
    tree = Tree(n_features, n_classes, n_outputs, np.full(n_features, NOT_A_CATEGORY))
    tree.__setstate__(state | {"nodes": nodes})
    return tree
