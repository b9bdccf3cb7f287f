"""`bearinglab tune`."""

import shlex
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf, open_dict
from omegaconf.errors import ConfigAttributeError

from bearinglab.cli.hydra_app import GROUPS, NOT_IN_NAME, composed, launch, users_config_dir
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.progress import print_over_clock, working


def tune(arguments: list[str]) -> None:
    launch("tune", _tune, "tune", arguments)


def _tune(config: DictConfig) -> None:
    with working("Tuning"):
        report = _search(config)
    print_over_clock(report)


def _search(config: DictConfig) -> str:
    from bearinglab.cli.build import build_experiment, build_part, build_provenance
    from bearinglab.experiments.tuning import tuner

    search = build_part(config, "search")

    def variant(params: Mapping[str, Any]) -> Any:
        changed = _with(config, params)
        changed.name = f"tune {changed.name}".removesuffix(" run")
        changed.repeats = 1  # one training side, one test side
        return build_experiment(changed)

    provenance = replace(build_provenance(config), sweep=None)  # workers are not runs to rank
    return tuner.tune(search, variant, provenance, lambda params: _write_tuned(config, params))


def _with(config: DictConfig, params: Mapping[str, Any]) -> DictConfig:
    """The config without its search, and with `params` in place."""
    options = {key: value for key, value in params.items() if key in GROUPS}
    if options:
        kept = [o for o in HydraConfig.get().overrides.task if o.split("=")[0] not in options]
        chosen = [f"{group}={option}" for group, option in options.items()]
        config = composed("tune", [*kept, *chosen], users_config_dir())
    changed = config.copy()
    with open_dict(changed):
        del changed["search"]
    for key, value in params.items():
        if key not in options:
            _update(changed, key, value)
    return changed


def _update(config: DictConfig, key: str, value: Any) -> None:
    try:
        OmegaConf.update(config, key, value)
    except ConfigAttributeError as error:
        group, _, setting = key.partition(".")
        known = ", ".join(name for name in config[group] if name != "_target_") or "none"
        unsized = " search.size=null" if key == "classifier.n_estimators" else ""
        raise BearingLabError(
            f"The search varies {key}, but the chosen {group} has no {setting}. "
            f"Its settings are: {known}. Choose another {group}, or search one of those: "
            f"search.space.{key}=null{unsized} '+search.space.{group}.SETTING={{low:1,high:9}}'"
        ) from error


def _write_tuned(config: DictConfig, params: Mapping[str, Any]) -> str:
    """Save the result as an experiment: the chosen options, and the keys that differ from them."""
    from bearinglab.cli.build import output_dir
    from bearinglab.domain.storage import write_text

    choices = {g: params.get(g, HydraConfig.get().runtime.choices.get(g)) for g in GROUPS}
    options = [f"{group}={name}" for group, name in choices.items() if name]
    plain = composed("config", options, users_config_dir())
    plain_keys, tuned = OmegaConf.to_container(plain), OmegaConf.to_container(_with(config, params))
    changes = {k: v for k, v in _changes(plain_keys, tuned).items() if k not in NOT_IN_NAME}
    for key in set(params) - set(GROUPS):  # stated even where they equal today's defaults
        changes = _merged(changes, key, params[key])
    experiment = choices.pop("experiment")
    defaults = [experiment] if experiment else []
    defaults += [{f"override /{group}": name} for group, name in choices.items()]
    content = {"defaults": defaults, "name": f"{config.name}_tuned".removeprefix("run_")} | changes

    folder = output_dir() / "conf"
    # Hydra takes one --config-dir, so the user's own options must come along.
    for group, name in {**choices, "experiment": experiment}.items():
        own = Path(users_config_dir() or folder, group, f"{name}.yaml")
        if own.exists() and not own.is_relative_to(folder):
            (folder / group).mkdir(parents=True, exist_ok=True)
            shutil.copy(own, folder / group)
    text = "# @package _global_\n" + yaml.safe_dump(content, sort_keys=False)
    write_text(folder / "experiment" / "tuned.yaml", text)
    command = ["bearinglab", "run", "experiment=tuned", "--config-dir", str(folder)]
    return f"To use the result: {shlex.join(command)}"


def _changes(old: Any, new: Any) -> dict[str, Any]:
    return {
        key: _changes(old[key], value) if isinstance(old.get(key), dict) and value else value
        for key, value in new.items()
        if key not in old or old[key] != value
    }


def _merged(tree: dict[str, Any], dotted: str, value: Any) -> dict[str, Any]:
    head, _, rest = dotted.partition(".")
    return tree | {head: _merged(tree.get(head, {}), rest, value) if rest else value}
