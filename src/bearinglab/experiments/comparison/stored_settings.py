"""The settings of a finished run, by dotted key."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

PARTS = ("dataset", "split", "features", "classifier", "strategy", "protocol")
# What runs did before these keys existed.
IMPLIED = {"noise.snr_db": None, "noise.side": "both", "imbalance.ratio": None}


def read_settings(summary: Mapping[str, Any], folder: Path | None) -> dict[str, Any]:
    """A group, such as `strategy`, has the name of its option."""
    if "settings" in summary:
        return IMPLIED | dict(summary["settings"])
    # Release 0.1.0 kept the resolved config, and the names of options only in the run's name.
    settings: dict[str, Any] = {}
    if folder and (config := folder / "config.yaml").exists():
        (settings,) = pd.json_normalize(yaml.safe_load(config.read_bytes())).to_dict("records")
    named = dict(word.partition("=")[::2] for word in summary["name"].split())
    for part in PARTS:
        if option := named.get(part) or settings.get(f"{part}._target_", "").rpartition(".")[2]:
            settings[part] = option
    return IMPLIED | settings


def with_option_names(
    settings: Mapping[str, Any], newer: Sequence[Mapping[str, Any]]
) -> dict[str, Any]:
    """An older run's part takes the name that a newer run has for the very same settings."""

    def described(part: str, each: Mapping[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in each.items() if key.startswith(f"{part}.")}

    return dict(settings) | {
        part: other[part]
        for part in PARTS
        for other in newer
        if part in other and described(part, settings).items() <= described(part, other).items()
        if described(part, settings)
    }
