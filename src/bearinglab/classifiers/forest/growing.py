"""Growing the trees of a random forest."""

from typing import NamedTuple

import numpy as np
from numba import int64, uint64

from bearinglab.classifiers.forest.splitting import (
    NO_SPLIT,
    Sorter,
    Tally,
    best_cut,
    count_classes,
    sort_rows,
)
from bearinglab.classifiers.forest.trees import LEAF, Trees, as_columns, kernel, send_down, step
from bearinglab.support.turns import giving_way


class Training(NamedTuple):
    """What every tree of a forest is grown from."""

    columns: np.ndarray  # (n_features, n_rows)
    ranks: np.ndarray  # each value's place in its sorted column
    has_ties: np.ndarray  # by feature
    codes: np.ndarray
    n_classes: int
    max_features: int
    max_depth: int
    min_leaf: int
    seed: int


class _Workspace(NamedTuple):
    """Working arrays that one tree after another uses."""

    rows: np.ndarray
    spans: np.ndarray
    features: np.ndarray
    random: np.ndarray
    sorter: Sorter
    tally: Tally


def ranked_columns(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    columns = as_columns(X)
    ranks = np.empty(columns.shape, np.uint32)
    ranks[np.arange(len(columns))[:, None], columns.argsort(axis=1)] = np.arange(len(X))
    ordered = np.sort(columns)
    return columns, ranks, (ordered[:, 1:] == ordered[:, :-1]).any(axis=1)


def grow(training: Training, numbers: range) -> Trees:
    """A tree depends only on `training` and its own number, so any thread may grow it."""
    trees = Trees.empty(len(numbers), len(numbers) * 2 * len(training.codes))
    # Numba recognises plain tuples much faster than named ones.
    with giving_way():
        _grow_trees(tuple(training), tuple(trees), numbers.start)
    return trees.trimmed()


def out_of_bag(training: Training, number: int) -> np.ndarray:
    """The rows that a tree did not learn from."""
    weights = np.empty(len(training.codes), np.uint32)
    _draw_bootstrap(training.seed, number, np.empty(1, np.uint64), weights)
    return np.flatnonzero(weights == 0)


@kernel
def _grow_trees(training_fields: tuple, tree_fields: tuple, first_number: int) -> None:
    training, trees = Training(*training_fields), Trees(*tree_fields)
    n_features, n_rows = training.columns.shape
    sorter = Sorter(
        np.empty(n_rows, np.uint32),
        np.zeros(n_rows // 64 + 1, np.uint64),
        np.zeros(n_rows // 64**2 + 1, np.uint64),
        np.empty(n_rows, np.uint32),
    )
    by_class = np.empty((2, training.n_classes), np.int64)
    tally = Tally(training.codes, np.empty(n_rows, np.uint32), by_class[0], by_class[1])
    rows, spans = np.empty(2 * n_rows, np.uint32), np.empty((2 * n_rows, 2), np.int64)
    workspace = _Workspace(
        rows, spans, np.empty(n_features, np.uint32), np.zeros(1, np.uint64), sorter, tally
    )
    for tree in range(len(trees.bounds) - 1):
        _draw_bootstrap(training.seed, first_number + tree, workspace.random, tally.weights)
        _start_tree(workspace)
        root = trees.bounds[tree]
        trees.bounds[tree + 1] = root + _grow_tree(training, workspace, trees, root)


@step
def _start_tree(workspace: _Workspace) -> None:
    """Put the drawn rows in the root, and forget how the last tree shuffled the features."""
    n_drawn = 0
    for row in range(len(workspace.tally.weights)):
        workspace.rows[n_drawn] = row
        n_drawn += workspace.tally.weights[row] > 0
    workspace.spans[0, 0], workspace.spans[0, 1] = 0, n_drawn
    for feature in range(len(workspace.features)):
        workspace.features[feature] = feature


@step
def _grow_tree(training: Training, workspace: _Workspace, trees: Trees, root: int) -> int:
    """Write one tree's nodes, breadth first, from `root` on. Returns their number."""
    node, n_nodes = 0, 1
    depth, level_end = 0, 1
    while node < n_nodes:
        if node == level_end:
            depth, level_end = depth + 1, n_nodes
        rows = workspace.rows[workspace.spans[node, 0] : workspace.spans[node, 1]]
        majority, weight, squares = count_classes(rows, workspace.tally)
        mixed = workspace.tally.in_node[majority] < weight
        feature, threshold, gain = LEAF, 0.0, 0.0
        if mixed and depth < training.max_depth and len(rows) >= 2 * training.min_leaf:
            feature, threshold, gain = _best_split(training, workspace, rows, weight, squares)
        if feature != LEAF:
            send_down(
                training.columns[feature], threshold, workspace.rows, workspace.spans, node, n_nodes
            )
            n_nodes += 2
        at = root + node
        trees.feature[at], trees.threshold[at] = feature, threshold
        trees.majority[at], trees.gain[at] = majority, gain
        node += 1
    return n_nodes


@step
def _best_split(
    training: Training, workspace: _Workspace, rows: np.ndarray, weight: int, squares: int
) -> tuple[int, float, float]:
    """Feature, threshold and gain. Tries `max_features` features, and more until one splits."""
    ordered = workspace.sorter.ordered[: len(rows)]
    best, best_feature, best_threshold = NO_SPLIT, LEAF, 0.0
    for n_tried in range(len(workspace.features)):
        if n_tried >= training.max_features and best_feature != LEAF:
            break
        feature = _draw_feature(workspace.features, n_tried, workspace.random)
        sort_rows(rows, training.ranks[feature], workspace.sorter)
        column, has_ties = training.columns[feature], training.has_ties[feature]
        purity, threshold = best_cut(
            ordered, column, has_ties, workspace.tally, weight, squares, training.min_leaf
        )
        if purity > best:
            best, best_feature, best_threshold = purity, feature, threshold
    gain = best - squares / weight
    return best_feature, best_threshold, gain if gain > 0 else 0.0


@step
def _draw_feature(features: np.ndarray, n_tried: int, random: np.ndarray) -> int:
    """One step of a Fisher-Yates shuffle."""
    pick = n_tried + _random_below(len(features) - n_tried, random)
    features[n_tried], features[pick] = features[pick], features[n_tried]
    return features[n_tried]


@kernel
def _draw_bootstrap(seed: int, number: int, random: np.ndarray, weights: np.ndarray) -> None:
    """Start the tree's own random stream, and count how often it draws each row."""
    random[0] = _scramble(_scramble(uint64(seed)) + uint64(number))
    for row in range(len(weights)):
        weights[row] = 0
    for _ in range(len(weights)):
        weights[_random_below(len(weights), random)] += 1


@step
def _random_below(limit: int, random: np.ndarray) -> int:
    """SplitMix64 (Steele, Lea and Flood, 2014), with the top 32 bits scaled to the range."""
    random[0] += uint64(0x9E3779B97F4A7C15)
    return int64((_scramble(random[0]) >> uint64(32)) * uint64(limit) >> uint64(32))


@step
def _scramble(bits: int) -> int:
    bits = (bits ^ (bits >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> uint64(27))) * uint64(0x94D049BB133111EB)
    return bits ^ (bits >> uint64(31))
