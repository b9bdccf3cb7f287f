"""Checking settings against their type annotations, with errors that give the remedy.

pydantic is imported at the first check, so that `--help` does not wait for it.
"""

import inspect
from annotationlib import Format
from collections.abc import Callable, Sequence
from functools import cache, partial
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from annotated_types import Interval

from bearinglab.support.errors import BearingLabError

Count = Annotated[int, Interval(ge=1)]
TwoOrMore = Annotated[int, Interval(ge=2)]
Whole = Annotated[int, Interval(ge=0)]
Positive = Annotated[float, Interval(gt=0)]
NotNegative = Annotated[float, Interval(ge=0)]
Share = Annotated[float, Interval(gt=0, lt=1)]
ShareOrZero = Annotated[float, Interval(ge=0, lt=1)]
ShareOrAll = Annotated[float, Interval(gt=0, le=1)]
Switch = Annotated[bool, "checked"]

PLAIN_KINDS = {int: "a whole number", float: "a number", bool: "true or false", NoneType: "null"}
BOUNDS = {"gt": "above {}", "ge": "of {} or more", "lt": "below {}", "le": "up to {}"}


def check(name: str, value: Any, kind: Any) -> None:
    """Raise `BearingLabError` unless `value` is of the type `kind`. Nothing is converted.

    >>> check("window.overlap", 1, ShareOrZero)
    Traceback (most recent call last):
    bearinglab...BearingLabError: window.overlap is 1. Give a number of 0 or more and below 1.
    """
    plain = _without_numpy(value)
    if not _test_for(kind)(plain):
        verb = "Choose from:" if get_origin(kind) is Literal else "Give"
        raise BearingLabError(f"{name} is {plain!r}. {verb} {_in_words(kind)}.")


def check_settings(owner: object, prefix: str = "") -> None:
    """Check each attribute whose parameter in `__init__` has an `Annotated` or `Literal` type.

    >>> from dataclasses import dataclass
    >>> @dataclass
    ... class Grid:
    ...     rows: Count | None
    >>> check_settings(Grid(0), "grid.")
    Traceback (most recent call last):
    bearinglab...BearingLabError: grid.rows is 0. Give a whole number of 1 or more, or null.
    """
    owner_class: type = type(owner)
    for name, kind in _settings_of(owner_class).items():
        if hasattr(owner, name):
            check(prefix + name, getattr(owner, name), kind)


@cache
def _settings_of(owner_class: type) -> dict[str, Any]:
    # Annotations may be text, or name types that are imported for the type checker alone.
    hints_of = partial(get_type_hints, include_extras=True, format=Format.FORWARDREF)
    return {
        name: kind
        for base in reversed(owner_class.__mro__)
        if inspect.isfunction(constructor := vars(base).get("__init__"))
        for name, kind in hints_of(constructor).items()
        if _is_constrained(kind)
    }


def _is_constrained(kind: Any) -> bool:
    return get_origin(kind) in (Annotated, Literal) or any(map(_is_constrained, get_args(kind)))


@cache
def _test_for(kind: Any) -> Callable[[Any], bool]:
    from pydantic import ConfigDict, TypeAdapter

    config = ConfigDict(strict=True, allow_inf_nan=False, arbitrary_types_allowed=True)
    return TypeAdapter(kind, config=config).validator.isinstance_python


def _without_numpy(value: Any) -> Any:
    """A grid search hands over NumPy's numbers, which are as good as Python's."""
    if isinstance(value, list | tuple):
        return [_without_numpy(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value


def _in_words(kind: Any) -> str:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Annotated:
        limits = [
            words.format(f"{limit:.10g}")
            for bound, words in BOUNDS.items()
            if (limit := getattr(parts[1], bound, None)) is not None
        ]
        return f"{_in_words(parts[0])} {' and '.join(limits)}".rstrip()
    if origin is Literal:
        return ", ".join(map(str, parts))
    if origin in (Union, UnionType):
        return f"{', '.join(map(_in_words, parts[:-1]))}, or {_in_words(parts[-1])}"
    if origin in (Sequence, list):
        return f"a list in which each entry is {_in_words(parts[0])}"
    return PLAIN_KINDS.get(kind) or ("text" if kind is str else f"a {kind.__name__}")
