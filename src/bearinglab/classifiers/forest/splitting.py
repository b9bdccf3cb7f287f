"""The best Gini split of one node on one feature."""

from typing import Any, NamedTuple

import numpy as np
from numba import boolean, uint64
from numba.extending import intrinsic

from bearinglab.classifiers.forest.trees import step

NO_SPLIT = 0.0  # every real split has a purity above this


class Sorter(NamedTuple):
    """Room to sort a node's rows by ranks that were worked out once for the whole forest."""

    row_at: np.ndarray  # by rank
    marks: np.ndarray  # a bit for each rank; all clear between sorts
    marked_words: np.ndarray  # a bit for each word of `marks`, to skip the empty ones
    ordered: np.ndarray


class Tally(NamedTuple):
    codes: np.ndarray  # by row
    weights: np.ndarray  # by row: how often the bootstrap drew it
    in_node: np.ndarray  # weight by class
    on_left: np.ndarray  # weight by class


@step
def sort_rows(rows: np.ndarray, ranks: np.ndarray, sorter: Sorter) -> None:
    """Fill `ordered` without comparing: set a bit at each rank, then read the bits in order."""
    row_at, marks, marked_words, ordered = sorter
    for row in rows:
        rank = uint64(ranks[row])
        row_at[rank] = row
        _set_bit(marks, rank)
        _set_bit(marked_words, rank >> uint64(6))
    filled = uint64(0)
    for group in range(len(marked_words)):
        words, marked_words[group] = marked_words[group], 0
        while words:
            word, words = _take_lowest_bit(words, uint64(group))
            bits, marks[word] = marks[word], 0
            while bits:
                rank, bits = _take_lowest_bit(bits, word)
                ordered[filled] = row_at[rank]
                filled += uint64(1)


@step
def _set_bit(words: np.ndarray, position: int) -> None:
    words[position >> uint64(6)] |= uint64(1) << (position & uint64(63))


@intrinsic
def _trailing_zeros(typing_context: Any, bits: Any) -> Any:
    """The processor's own count of the zeros below the lowest set bit."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(boolean, False))

    return bits(bits), generate


@step
def _take_lowest_bit(bits: int, word: int) -> tuple[int, int]:
    """The bit's position in the whole bitmap, and the word's other bits."""
    return word * uint64(64) + _trailing_zeros(bits), bits & (bits - uint64(1))


@step
def count_classes(rows: np.ndarray, tally: Tally) -> tuple[int, int, int]:
    """Fill `in_node`. Returns the commonest class, the total weight and the sum of squares."""
    codes, weights, in_node, _ = tally
    _clear(in_node)
    for row in rows:
        in_node[codes[row]] += weights[row]
    majority = weight = squares = 0
    for code in range(len(in_node)):
        weight += in_node[code]
        squares += in_node[code] * in_node[code]
        if in_node[code] > in_node[majority]:
            majority = code
    return majority, weight, squares


@step
def best_cut(
    ordered: np.ndarray,
    column: np.ndarray,
    has_ties: bool,
    tally: Tally,
    weight: int,
    squares: int,
    min_leaf: int,
) -> tuple[float, float]:
    """The highest purity, or NO_SPLIT, and its threshold.

    A side's purity is the sum of its squared class weights over its weight. The highest total is
    the lowest Gini impurity, and moving one row to the left updates it in constant time.
    """
    codes, weights, in_node, on_left = tally
    _clear(on_left)
    left_weight, left_squares, right_squares = 0, 0, squares
    best, best_last = NO_SPLIT, 0
    for last in range(len(ordered) - min_leaf):
        row, following = ordered[uint64(last)], ordered[uint64(last + 1)]
        code, moved = codes[row], weights[row]
        before = on_left[code]
        on_left[code] = before + moved
        left_weight += moved
        left_squares += moved * (2 * before + moved)
        right_squares -= moved * (2 * (in_node[code] - before) - moved)
        purity = left_squares / left_weight + right_squares / (weight - left_weight)
        # Arithmetic in place of branches, which the processor would often guess wrong.
        purity *= last + 1 >= min_leaf
        if has_ties:  # else the column, which seldom lies in the processor's cache, is left unread
            purity *= column[row] < column[following]
        best_last += (last - best_last) * (purity > best)
        best = max(best, purity)
    return best, _midpoint(column[ordered[best_last]], column[ordered[best_last + 1]])


@step
def _midpoint(low: float, high: float) -> float:
    middle = low / 2 + high / 2  # the plain sum could overflow
    return middle if low <= middle < high else low  # adjacent floats have nothing between them


@step
def _clear(counts: np.ndarray) -> None:
    for index in range(len(counts)):
        counts[index] = 0
