"""The error that users see without a traceback, and help with wording it."""

import shlex
import sys
from collections.abc import Collection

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


def require_choice(name: str, value: object, choices: Collection[object]) -> None:
    """For choices known only at run time. Fixed ones are a `Literal`; see `support.settings`."""
    if value not in list(choices):
        listed = ", ".join(map(str, choices))
        raise BearingLabError(f"{name} is {value!r}. Choose from: {listed}.")
