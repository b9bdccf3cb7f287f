"""`bearinglab tune`."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import yaml
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf, open_dict
from omegaconf.errors import ConfigAttributeError

from bearinglab.config.hydra_app import (
    CONF,
    GROUPS,
    NOT_IN_NAME,
    composed,
    launch,
    main_config_dir,
    users_config_dir,
)
from bearinglab.domain.errors import BearingLabError
from bearinglab.support.progress import print_over_clock, working

if TYPE_CHECKING:
    from bearinglab.experiments.definition import Experiment
    from bearinglab.experiments.tuning.held_out import HeldOut


def tune(arguments: list[str]) -> None:
    launch("tune", _tune, "tune", arguments)


def _tune(config: DictConfig) -> None:
    with working("Tuning"):
        report = _search(config)
    print_over_clock(report)


def _search(config: DictConfig) -> str:
    from bearinglab.config.build import build_part, build_provenance
    from bearinglab.experiments.tuning import tuner

    search = build_part(config, "search")
    provenance = replace(build_provenance(config), sweep=None)  # workers are not runs to rank
    return tuner.tune(search, _TunableConfig(config), provenance)


@dataclass(frozen=True)
class _TunableConfig:
    """The tuner's `Tunable`, for a Hydra config."""

    config: DictConfig

    def variant(self, params: Mapping[str, Any]) -> "Experiment":
        from bearinglab.config.build import build_experiment

        changed = _with(self.config, params)
        changed.name = f"tune {changed.name}".removesuffix(" run")
        changed.repeats = 1  # one training side, one test side
        return build_experiment(changed)

    def settings(self, params: Mapping[str, Any]) -> Mapping[str, object]:
        from bearinglab.config.build import build_provenance

        return build_provenance(_with(self.config, params), _options(params)).params

    def files(self, params: Mapping[str, Any], held_out: "HeldOut") -> Mapping[str, str]:
        return _tuned_files(self.config, params, held_out)

    def command(self) -> str:
        from bearinglab.config.build import output_dir

        words = ["bearinglab", "run", "experiment=tuned", "--config-dir", output_dir() / "conf"]
        if main_config_dir() != CONF:
            words += ["--config-path", main_config_dir()]
        return shlex.join(map(str, words))


def _options(params: Mapping[str, Any]) -> dict[str, str]:
    return {key: value for key, value in params.items() if key in GROUPS}


def _with(config: DictConfig, params: Mapping[str, Any]) -> DictConfig:
    """The config without its search, and with `params` in place."""
    options = _options(params)
    if options:
        kept = [o for o in HydraConfig.get().overrides.task if o.split("=")[0] not in options]
        chosen = [f"{group}={option}" for group, option in options.items()]
        config = composed("tune", [*kept, *chosen], users_config_dir(), main_config_dir())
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


def _tuned_files(
    config: DictConfig, params: Mapping[str, Any], held_out: "HeldOut"
) -> dict[str, str]:
    """The result as an experiment: the chosen options, and the keys that differ from them."""
    from bearinglab.config.build import output_dir
    from bearinglab.experiments.results.written_files import TUNED

    choices = {g: params.get(g, HydraConfig.get().runtime.choices.get(g)) for g in GROUPS}
    options = [f"{group}={name}" for group, name in choices.items() if name]
    plain = composed("config", options, users_config_dir(), main_config_dir())
    plain_keys, tuned = OmegaConf.to_container(plain), OmegaConf.to_container(_with(config, params))
    changes = {k: v for k, v in _changes(plain_keys, tuned).items() if k not in NOT_IN_NAME}
    for key in set(params) - set(GROUPS):  # stated even where they equal today's defaults
        changes = _merged(changes, key, params[key])
    changes["held_out"] = {"seed": held_out.seed, "sides": held_out.sides}
    experiment = choices.pop("experiment")
    defaults = [experiment] if experiment else []
    defaults += [{f"override /{group}": name} for group, name in choices.items()]
    content = {"defaults": defaults, "name": f"{config.name}_tuned".removeprefix("run_")} | changes

    files = {TUNED: "# @package _global_\n" + yaml.safe_dump(content, sort_keys=False)}
    # Hydra takes one --config-dir, so the user's own options must come along.
    if own_dir := users_config_dir():
        for group, name in {**choices, "experiment": experiment}.items():
            own = own_dir / group / f"{name}.yaml"
            if own.exists() and not own.is_relative_to(output_dir().absolute() / "conf"):
                files.setdefault(f"conf/{group}/{name}.yaml", own.read_text(encoding="utf-8"))
    return files


def _changes(old: Any, new: Any) -> dict[str, Any]:
    return {
        key: _changes(old[key], value) if isinstance(old.get(key), dict) and value else value
        for key, value in new.items()
        if key not in old or old[key] != value
    }


def _merged(tree: dict[str, Any], dotted: str, value: Any) -> dict[str, Any]:
    head, _, rest = dotted.partition(".")
    return tree | {head: _merged(tree.get(head, {}), rest, value) if rest else value}
