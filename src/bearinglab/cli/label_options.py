"""Completing `label`'s options from the last command, and writing them back as words."""

import argparse
import re
from typing import Any

from bearinglab.domain.errors import BearingLabError

SIGNAL_OPTIONS = (
    "rate",
    "rpm",
    "bearing",
    "orders",
    "channel",
    "units",
    "sensitivity",
    "pattern",
    "tacho",
    "pulses_per_turn",
)
FLAGS = (*SIGNAL_OPTIONS, "ignore_labels", "healthy")
SHAPING_THE_RESULT = ("features", "classifier", "strategy", "window", "seed")
# A work folder may come from someone else, so nothing in it may name code to run: no _target_,
# nested mapping, interpolation or path of a config.
PLAIN = re.compile(r"[+~]{0,2}(?!.*_target_)[a-z][\w.]*=[\w.,+\[\]-]*")


def worth_keeping(options: argparse.Namespace) -> dict[str, Any]:
    overrides = [each for each in options.overrides if group_of(each) in SHAPING_THE_RESULT]
    return {name: getattr(options, name) for name in FLAGS} | {"overrides": overrides}


def fill_in(options: argparse.Namespace, earlier: dict[str, Any]) -> list[str]:
    """Sets the options that are missing now, and returns them as words of a command."""
    given = {name for name in FLAGS if getattr(options, name) not in (None, False)}
    if given & {"bearing", "orders"}:
        given |= {"bearing", "orders"}
    flags = {name: earlier[name] for name in FLAGS if earlier.get(name) and name not in given}
    vars(options).update(flags)

    unset = set(SHAPING_THE_RESULT) - set(map(group_of, options.overrides))
    overrides = [
        each for each in map(str, earlier.get("overrides") or []) if group_of(each) in unset
    ]
    for each in overrides:
        if not PLAIN.fullmatch(each):
            raise BearingLabError(
                f"The last command had {each!r}, which could run code and so is not reused "
                f"unasked. Give it again, or choose another {group_of(each)}."
            )
    options.overrides = [*overrides, *options.overrides]
    return [*overrides, *as_flags(flags)]


def as_flags(values: dict[str, Any]) -> list[str]:
    flags = []
    for name, value in values.items():
        flag = f"--{name.replace('_', '-')}"
        if value is True:
            flags.append(flag)
        elif value is not None:
            flags += [flag, f"{value:.10g}" if isinstance(value, float) else str(value)]
    return flags


def key_of(override: str) -> str:
    return override.split("=")[0].lstrip("+~")


def group_of(override: str) -> str:
    return key_of(override).split(".")[0]
