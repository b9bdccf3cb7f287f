"""The short files that DVC shows: the settings that were changed, and the main scores.

DVC gives every key of every params or metrics file a column, whether it changed or not.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from bearinglab.domain.errors import BearingLabError
from bearinglab.support.storage import write_text

BASE, CHANGED = "base.yaml", "changed.yaml"
# Each stage's columns, with their names in its metrics.json. DVC would prefix a name used twice.
MAIN_SCORES = {
    "al_forest": {
        "accuracy": "accuracy",
        "confident": "confident_accuracy",
        "gain": "gain/confident_accuracy",
    },
    "tune": {"trees": "chosen/classifier.n_estimators"},
    "al_forest_tuned": {"tuned": "accuracy"},
    "naive_bayes": {"bayes": "accuracy", "count_nb": "count_nb/accuracy", "svm": "svm/accuracy"},
}


def write_base(folder: Path) -> None:
    """Make the resolved configs in `folder` the ones that changes are counted from."""
    write_text(folder / BASE, yaml.safe_dump(_configs(folder), sort_keys=False))


def write_changed(folder: Path) -> None:
    """List the settings in which the resolved configs in `folder` depart from the base."""
    base, changed = _read(folder / BASE), {}
    for name, config in _configs(folder).items():
        # A stage can depend on a section only if it is there. An empty one gets no column.
        sections: dict[str, Any] = {key: {} for key in config if isinstance(config[key], dict)}
        changed[name] = sections | differences(base.get(name, {}), config)
    write_text(folder / CHANGED, yaml.safe_dump(changed, sort_keys=False))


def write_scores(folder: Path, stage: str) -> None:
    """Copy the main scores of `stage` to scores/STAGE.json, but for any that it lacks."""
    metrics = _read(folder / stage / "metrics.json", json.loads)
    scores = {
        column: metrics[name] for column, name in MAIN_SCORES[stage].items() if name in metrics
    }
    (folder / "scores").mkdir(exist_ok=True)
    write_text(folder / "scores" / f"{stage}.json", json.dumps(scores, indent=2) + "\n")


def differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    """The settings of `new` that `old` does not have, and those that were removed.

    >>> differences({"tree": {"depth": 3, "leaf": 1}, "seed": 0}, {"tree": {"depth": 3, "leaf": 2}})
    {'tree': {'leaf': 2}, 'seed': '(removed)'}
    """
    changed: dict[str, Any] = {}
    for key, value in new.items():
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            if within := differences(old[key], value):
                changed[key] = within
        # To scikit-learn, 1 is one feature and 1.0 is all of them, so == would not do.
        elif key not in old or repr(old[key]) != repr(value):
            changed[key] = "null" if value is None else value  # DVC takes None for no value
    return changed | {key: "(removed)" for key in old if key not in new}


def _configs(folder: Path) -> dict[str, dict[str, Any]]:
    configs = {name: _read(folder / f"{name}.yaml") for name in ("al_forest", "naive_bayes")}
    # Tuning starts from al_forest, whose changes would otherwise be listed twice.
    return configs | {"tune": differences(configs["al_forest"], _read(folder / "tune.yaml"))}


def _read(path: Path, parse: Any = yaml.safe_load) -> dict[str, Any]:
    remedy = f"In the project's folder, restore it with: git checkout HEAD -- {path}"
    try:
        content = parse(path.read_bytes())
    except (FileNotFoundError, ValueError, yaml.YAMLError) as error:
        raise BearingLabError(f"{path} is missing or damaged. {remedy}") from error
    if not isinstance(content, dict):
        raise BearingLabError(f"{path} holds no keys. {remedy}")
    return content
