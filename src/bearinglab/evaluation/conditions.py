"""Finding the windows that were recorded under a named load, speed or machine."""

import re
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.windows import Windows

Condition = Literal["load", "speed", "machine"]
Named = str | float | Sequence[str | float]

FIELDS = {"load": "load", "speed": "shaft_rpm", "machine": "machine"}
MANIFEST_COLUMNS = {"load": "load", "speed": "rpm", "machine": "machine"}
NUMBER_AND_UNIT = re.compile(r"(-?\d+(?:\.\d+)?)\D*")
MOST_LISTED = 20


def under(
    windows: Windows, condition: Condition, key: str, named: Named | None, speed_tolerance: float
) -> np.ndarray:
    """Whether each window's `condition` is one of `named`, the value of the setting `key`."""
    values = windows.column(lambda info: getattr(info, FIELDS[condition]))
    if None in (distinct := set(values)):
        name = windows.column(lambda info: info.name)[values.tolist().index(None)]
        raise BearingLabError(
            f"split.by={condition} needs each recording's {condition}, and {name} has none. "
            f"Fill in the manifest's column {MANIFEST_COLUMNS[condition]}."
        )
    known = sorted(distinct)
    chosen: set[Any] = set()
    for name in named if isinstance(named, list | tuple) and named else [named]:
        found = (
            _speeds(known, name, speed_tolerance) if condition == "speed" else _texts(known, name)
        )
        if not found:
            given = "not set" if name is None else repr(name)
            raise BearingLabError(f"{key} is {given}. Choose a {condition} from: {_listed(known)}.")
        chosen.update(found)
    return np.array([value in chosen for value in values])


def _speeds(known: list[float], name: object, tolerance: float) -> list[float]:
    rpm = _number(name)
    return [each for each in known if rpm and abs(each - rpm) <= tolerance * rpm]


def _texts(known: list[str], name: object) -> list[str]:
    """The value itself or, for a bare number, the only one that is this number and a unit."""
    if str(name) in known:
        return [str(name)]
    found = [each for each in known if isinstance(name, int | float) and _number(each) == name]
    return found if len(found) == 1 else []


def _number(value: object) -> float | None:
    match = NUMBER_AND_UNIT.fullmatch(str(value))
    return float(match[1]) if match else None


def _listed(known: list[Any]) -> str:
    names = [each if isinstance(each, str) else f"{each:g}" for each in known]
    if len(names) > MOST_LISTED:
        names[MOST_LISTED - 1 : -1] = ["..."]
    return ", ".join(names)
