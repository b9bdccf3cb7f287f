"""The error that users see without a traceback, and checks that raise it."""

import math
import shlex
import sys
from collections.abc import Collection
from numbers import Integral, Real

from bearinglab.support.errors import BearingLabError as BearingLabError


def install_command(extra: str) -> str:
    """The shell command that adds the packages of `extra` to the running environment.

    It names the packages themselves. bearinglab is not on PyPI, so asking an index for it
    could install a stranger's package.

    >>> install_command("strategies")  # doctest: +SKIP
    "/venv/bin/python -m pip install 'scikit-activeml<2,>=1'"
    """
    from importlib.metadata import requires
    from importlib.util import find_spec

    from packaging.requirements import Requirement

    packages = []
    for requirement in map(Requirement, requires("bearinglab") or []):
        if requirement.marker and requirement.marker.evaluate({"extra": extra}):
            requirement.marker = None
            packages.append(str(requirement))
    if find_spec("pip"):
        return shlex.join([sys.executable, "-m", "pip", "install", *packages])
    # uv makes environments without pip.
    return shlex.join(["uv", "pip", "install", "--python", sys.executable, *packages])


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
