"""The error that users see without a traceback, and checks that raise it."""

import math
from collections.abc import Collection
from numbers import Integral, Real


class BearingLabError(ValueError):
    """Bad input or settings. The message names the thing, the cause and the remedy."""


def require_int(name: str, value: object, *, minimum: int = 1) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise BearingLabError(f"{name} is {value!r}. Give a whole number of {minimum} or more.")


def require_number(
    name: str, value: object, *, low: float = 0.0, high: float = math.inf, allow_low: bool = False
) -> None:
    """Require `low < value < high`, or `low <= value < high` with `allow_low`."""
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not (low < number < high or (allow_low and number == low)):
        lower = f"of {low:g} or more" if allow_low else f"above {low:g}"
        upper = f" and below {high:g}" if high < math.inf else ""
        raise BearingLabError(f"{name} is {value!r}. Give a number {lower}{upper}.")


def require_choice(name: str, value: object, choices: Collection[object]) -> None:
    if value not in list(choices):
        listed = ", ".join(map(str, choices))
        raise BearingLabError(f"{name} is {value!r}. Choose from: {listed}.")
