"""A strategy's questions, and the checks that make them safe to count as new labels."""

import math
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from bearinglab.active.pool import MAX_CANDIDATES, Pool
from bearinglab.domain.errors import BearingLabError


class Query(NamedTuple):
    """One question to the labeller.

    Parameters
    ----------
    window : a row's position in the pool
    score : the strategy's; higher is more worth asking
    reason : a sentence for the labeller

    Examples
    --------
    >>> Query(3, 0.8).window
    3
    """

    window: int
    score: float
    reason: str = ""
    """A sentence for the labeller. It names no class, so that it cannot lead the answer."""


def checked_queries(strategy: object, chosen: Any, pool: Pool, count: int) -> list[Query]:
    """What `select` returned, if it is a full batch of distinct windows that are still open."""

    def refusal(what: str) -> BearingLabError:
        return BearingLabError(
            f"{type(strategy).__name__}.select gave {what}. It must return a Query(window, score) "
            "for each of `count` different windows from pool.one_of_each(rng, count)."
        )

    if not isinstance(chosen, Iterable):
        raise refusal(repr(chosen))
    queries: list[Query] = []
    units: set[int] = set()
    for each in chosen:
        if not (isinstance(each, tuple) and len(each) in (2, 3)):
            raise refusal(f"{each!r} in place of a Query")
        window, score, reason = Query(*each)
        if not is_window(window, pool):
            raise refusal(f"window {window}, but the pool has windows 0 to {len(pool.open) - 1}")
        if not isinstance(score, Real) or math.isnan(score):
            raise refusal(f"the score {score} for window {window}")
        if not pool.open[pool.units.around(window)[0] if pool.units else window]:
            raise refusal(f"window {window}, which is already labelled or skipped")
        if pool.unit(window) in units:
            raise refusal(f"window {window}{', or its recording,' if pool.units else ''} twice")
        units.add(pool.unit(window))
        queries.append(Query(int(window), float(score), reason))
    if len(queries) != count and not _fewest_possible(pool, count) <= len(queries) < count:
        raise refusal(f"{len(queries)} queries where {count} were asked for")
    return queries


def is_window(window: object, pool: Pool) -> bool:
    """Negative numbers are no windows: NumPy would take them from the end."""
    is_whole = isinstance(window, Integral) and not isinstance(window, bool)
    return is_whole and 0 <= int(window) < len(pool.open)  # type: ignore[call-overload]


def _fewest_possible(pool: Pool, count: int) -> int:
    windows = np.flatnonzero(pool.open)
    if not pool.units:
        return min(count, len(windows))
    # Of a huge pool a strategy sees a sample, which may hold fewer units than the pool does.
    return 1 if len(windows) > MAX_CANDIDATES else min(count, len(set(pool.units.of[windows])))
