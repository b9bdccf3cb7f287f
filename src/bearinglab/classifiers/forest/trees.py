"""Decision trees as plain arrays, and the one step that growing and voting share."""

from typing import NamedTuple

import numpy as np
from numba import njit, uint64
from numba.extending import register_jitable

from bearinglab.domain.errors import BearingLabError

LEAF = -1

kernel = njit(cache=True, nogil=True, error_model="numpy")
# A step is compiled into its caller. It allocates nothing, so it need not count references, which
# makes a small forest take 1.5 times as long, and a large one 1.1 times. The option for that,
# `_nrt`, is private, so pyproject.toml admits no newer Numba than has been tried.
step = register_jitable(_nrt=False, forceinline=True, error_model="numpy")


class Trees(NamedTuple):
    """Tree t is nodes `bounds[t]:bounds[t + 1]`, breadth first.

    That order implies the links: a tree's k-th split has its nodes 2k + 1 and 2k + 2 as children.
    """

    bounds: np.ndarray
    feature: np.ndarray  # LEAF at a leaf
    threshold: np.ndarray  # values up to this go to the first child
    majority: np.ndarray  # code of the node's commonest class
    gain: np.ndarray  # fall in Gini impurity, times the node's weight

    @classmethod
    def empty(cls, n_trees: int, n_nodes: int) -> Trees:
        return cls(
            np.zeros(n_trees + 1, np.int64),
            np.empty(n_nodes, np.int32),
            np.empty(n_nodes, np.float64),
            np.empty(n_nodes, np.int32),
            np.empty(n_nodes, np.float64),
        )

    @classmethod
    def joined(cls, parts: list[Trees]) -> Trees:
        if len(parts) == 1:
            return parts[0]
        sizes = np.concatenate([[0], *(np.diff(part.bounds) for part in parts)])
        _, *nodes = map(np.concatenate, zip(*parts, strict=True))
        return cls(sizes.cumsum(), *nodes)

    @property
    def n_trees(self) -> int:
        return len(self.bounds) - 1

    def trimmed(self) -> Trees:
        """A copy without the unused room at the end."""
        used = self.bounds[-1]
        return Trees(self.bounds, *[nodes[:used].copy() for nodes in self[1:]])

    def only(self, tree: int) -> Trees:
        return self._replace(bounds=self.bounds[tree : tree + 2])


def checked_trees(arrays: object, n_features: int, n_classes: int) -> Trees:
    """Trees from a file. The kernels check no index, so all that they rely on is checked here."""
    named = arrays if isinstance(arrays, dict) else {}
    # Copies, so that a mask or a read-only mapping changes neither the checks nor the kernels.
    copies = {name: np.array(array) for name, array in named.items()}
    if not _has_layout(copies):
        raise damaged("its trees are not arrays of the right type and length")
    trees = Trees(**copies)
    if trees.feature.min() < LEAF or trees.feature.max() >= n_features:
        raise damaged("a split names an unknown feature")
    if trees.majority.min() < 0 or trees.majority.max() >= n_classes:
        raise damaged("a node names an unknown class")
    if not np.isfinite(trees.threshold).all():
        raise damaged("a threshold is not finite")
    if not _is_linked(trees):
        raise damaged("its nodes do not form trees")
    return trees


def damaged(reason: str) -> BearingLabError:
    return BearingLabError(f"The saved forest is damaged: {reason}. Train the model again.")


def _has_layout(arrays: dict[str, np.ndarray]) -> bool:
    expected = Trees.empty(0, 0)._asdict()
    if arrays.keys() != expected.keys() or not all(
        array.ndim == 1 and array.dtype == expected[name].dtype for name, array in arrays.items()
    ):
        return False
    bounds, *nodes = Trees(**arrays)
    return bool(
        len(bounds) > 1
        and bounds[0] == 0
        and (bounds[:-1] < bounds[1:]).all()
        and all(len(array) == bounds[-1] for array in nodes)
    )


def _is_linked(trees: Trees) -> bool:
    # A split promises two nodes and each node keeps one promise. Counting the roots as promised,
    # tree t must bring the balance down to -(t + 1) at its last node, and no sooner.
    balance = np.where(trees.feature == LEAF, -1, 1).cumsum()
    sizes = np.diff(trees.bounds)
    promised = balance + np.repeat(np.arange(1, len(sizes) + 1), sizes)
    return np.array_equal(np.flatnonzero(promised == 0) + 1, trees.bounds[1:])


def as_columns(X: np.ndarray) -> np.ndarray:
    """Always a copy, so that the kernels meet one array type and are compiled once."""
    return np.array(X.T, dtype=np.float64, order="C")


@step
def send_down(
    column: np.ndarray, threshold: float, rows: np.ndarray, spans: np.ndarray, node: int, child: int
) -> None:
    """Share a node's rows, `rows[spans[node, 0]:spans[node, 1]]`, between child and child + 1.

    Children go to the same place in the other half of `rows`. Writing each row at both ends of
    that place, and keeping one, avoids a branch that the processor could not predict.
    """
    start, stop = spans[node, 0], spans[node, 1]
    half = len(rows) // 2
    shift = half if start < half else -half
    # Unsigned, because Numba tests every signed index for a negative value.
    low, high = uint64(start + shift), uint64(stop + shift - 1)
    for row in rows[start:stop]:
        rows[low] = rows[high] = row
        above = uint64(column[row] > threshold)
        low += uint64(1) - above
        high -= above
    spans[child, 0], spans[child, 1] = start + shift, low
    spans[child + 1, 0], spans[child + 1, 1] = low, stop + shift
