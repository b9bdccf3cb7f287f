"""The settings of a finished run, by dotted key."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

PARTS = ("dataset", "split", "features", "classifier", "strategy", "protocol")


def read_settings(summary: Mapping[str, Any], folder: Path | None) -> dict[str, Any]:
    """A group, such as `strategy`, has the name of its option."""
    if "settings" in summary:
        return dict(summary["settings"])
    # Release 0.1.0 kept the resolved config, and the names of options only in the run's name.
    settings: dict[str, Any] = {}
    if folder and (config := folder / "config.yaml").exists():
        (settings,) = pd.json_normalize(yaml.safe_load(config.read_bytes())).to_dict("records")
    named = dict(word.partition("=")[::2] for word in summary["name"].split())
    for part in PARTS:
        if option := named.get(part) or settings.get(f"{part}._target_", "").rpartition(".")[2]:
            settings[part] = option
    return settings
