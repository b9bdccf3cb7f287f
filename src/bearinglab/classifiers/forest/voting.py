"""Counting the trees' votes for a block of rows."""

import numpy as np

from bearinglab.classifiers.forest.trees import LEAF, Trees, kernel, send_down, step


def count_votes(trees: Trees, columns: np.ndarray, n_classes: int) -> np.ndarray:
    """Votes (n_classes, n_rows) for `columns` (n_features, n_rows), as `as_columns` gives them."""
    votes = np.zeros((n_classes, columns.shape[1]), np.uint32)
    _vote(trees.bounds, trees.feature, trees.threshold, trees.majority, columns, votes)
    return votes


@kernel
def _vote(
    bounds: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    majority: np.ndarray,
    columns: np.ndarray,
    votes: np.ndarray,
) -> None:
    """All rows go down a tree together, so each split is one tight loop over one column."""
    n_rows = columns.shape[1]
    rows = np.empty(2 * n_rows, np.uint32)
    spans = np.empty((_largest_tree(bounds), 2), np.int64)
    for tree in range(len(bounds) - 1):
        for row in range(n_rows):
            rows[row] = row
        spans[0, 0], spans[0, 1] = 0, n_rows
        child = 1
        for node in range(bounds[tree + 1] - bounds[tree]):
            at = bounds[tree] + node
            if feature[at] == LEAF:
                _add_vote(votes[majority[at]], rows[spans[node, 0] : spans[node, 1]])
            else:
                send_down(columns[feature[at]], threshold[at], rows, spans, node, child)
                child += 2


@step
def _add_vote(votes: np.ndarray, rows: np.ndarray) -> None:
    for row in rows:
        votes[row] += 1


@step
def _largest_tree(bounds: np.ndarray) -> int:
    largest = 0
    for tree in range(len(bounds) - 1):
        largest = max(largest, bounds[tree + 1] - bounds[tree])
    return largest
