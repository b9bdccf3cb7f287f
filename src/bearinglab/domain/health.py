"""Which of a user's classes mean that the bearing is sound."""

import re
from collections.abc import Iterable, Sequence

from bearinglab.domain.errors import BearingLabError

HealthyNames = str | int | Iterable[str | int] | None

# As `_spelling` gives them. A bare 0 or N is left out: either can as well be a fault's code.
USUAL_NAMES = {
    *("healthy", "health", "normal", "ok", "okay", "good", "none", "baseline", "intact"),
    *("undamaged", "nofault", "nofaults", "nonfaulty", "faultfree"),
    *("nodefect", "defectfree", "nodamage"),
}


def healthy_classes(classes: Iterable[str], named: HealthyNames = None) -> list[str]:
    """Those of `classes` that the user `named` as healthy or, without that, that have a usual name.

    Letter case, spaces, hyphens and underscores do not matter, unless a class has the very name.

    >>> healthy_classes(["inner", "No_Fault"]), healthy_classes(["0", "1"], named=0)
    (['No_Fault'], ['0'])
    """
    classes, names = list(classes), _as_names(named)
    inexact = {_spelling(name) for name in names if name not in classes} if names else USUAL_NAMES
    return [each for each in classes if each in names or _spelling(each) in inexact]


def require_healthy(setting: str, named: HealthyNames, classes: Sequence[str]) -> None:
    """Refuse a name that is none of `classes`: a misspelt one would switch the guards off."""
    for name in _as_names(named):
        if not healthy_classes(classes, name):
            raise BearingLabError(
                f"{setting} is {name!r}, which is not a class. Choose from: {', '.join(classes)}."
            )


def _as_names(named: HealthyNames) -> list[str]:
    if named is None:
        return []
    if isinstance(named, str) or not isinstance(named, Iterable):
        return [str(named)]
    return [str(name) for name in named]


def _spelling(name: str) -> str:
    return re.sub(r"[\s_-]+", "", str(name)).casefold()
