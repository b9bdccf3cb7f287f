"""A config as the tuner sees it: variants of it, and the result as an experiment's files."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import yaml
from omegaconf import DictConfig, OmegaConf, open_dict
from omegaconf.errors import ConfigAttributeError
from sklearn.base import clone

from bearinglab.config.build import build_experiment, build_provenance
from bearinglab.config.composing import compose
from bearinglab.config.hydra_app import CONF, GROUPS, NOT_IN_NAME
from bearinglab.config.invocation import Invocation
from bearinglab.domain.errors import BearingLabError
from bearinglab.experiments.definition import Experiment
from bearinglab.experiments.results.written_files import TUNED
from bearinglab.experiments.tuning.held_out import HeldOut


@dataclass(frozen=True)
class TunableConfig:
    """The tuner's `Tunable`, for a Hydra config."""

    call: Invocation

    def variant(self, params: Mapping[str, Any]) -> Experiment:
        changed = self._with(params)
        changed.config.name = f"tune {changed.config.name}".removesuffix(" run")
        changed.config.repeats = 1  # one training side, one test side
        return build_experiment(changed)

    def settings(self, params: Mapping[str, Any]) -> Mapping[str, object]:
        return build_provenance(self._with(params), self.variant(params)).params

    def files(self, params: Mapping[str, Any], held_out: HeldOut) -> Mapping[str, str]:
        call = self.call
        if not call.output_dir or call.objects:  # no YAML file can name an object
            return {}
        choices = {group: params.get(group, call.choices.get(group)) for group in GROUPS}
        files = {TUNED: self._tuned_yaml(choices, params, held_out)}
        # Hydra takes one --config-dir, so the user's own options must come along.
        if call.config_dir:
            for group, name in choices.items():
                own = call.config_dir / group / f"{name}.yaml"
                if own.exists() and not own.is_relative_to(call.output_dir.absolute() / "conf"):
                    files.setdefault(f"conf/{group}/{name}.yaml", own.read_text(encoding="utf-8"))
        return files

    def command(self) -> str:
        assert self.call.output_dir
        folder = self.call.output_dir / "conf"
        words = ["bearinglab", "run", "experiment=tuned", "--config-dir", folder]
        if self.call.main_dir != CONF:
            words += ["--config-path", self.call.main_dir]
        return shlex.join(map(str, words))

    def _with(self, params: Mapping[str, Any]) -> Invocation:
        """The invocation without its search, and with `params` in place."""
        call, options = self.call, {key: params[key] for key in params if key in GROUPS}
        if options:
            kept = [each for each in call.overrides if each.split("=")[0] not in options]
            call = call.recomposed("tune", [*kept, *(f"{g}={name}" for g, name in options.items())])
        config = call.config.copy()
        objects = {group: part for group, part in call.objects.items() if group not in options}
        with open_dict(config):
            del config["search"]
        for key, value in params.items():
            if (group := key.partition(".")[0]) in objects:
                objects[group] = _changed_object(objects[group], key, value)
            elif key not in options:
                _update(config, key, value)
        return replace(call, config=config, objects=objects)

    def _tuned_yaml(
        self, choices: Mapping[str, Any], params: Mapping[str, Any], held_out: HeldOut
    ) -> str:
        """The result as an experiment: the chosen options, and the keys that differ from them."""
        call = self.call
        options = [f"{group}={name}" for group, name in choices.items() if name]
        plain, _ = compose("config", options, call.config_dir, call.main_dir)
        plain_keys, tuned = map(OmegaConf.to_container, (plain, self._with(params).config))
        changes = {k: v for k, v in _changes(plain_keys, tuned).items() if k not in NOT_IN_NAME}
        for key in set(params) - set(GROUPS):  # stated even where they equal today's defaults
            changes = _merged(changes, key, params[key])
        changes["held_out"] = {"seed": held_out.seed, "sides": held_out.sides}
        defaults = [choices["experiment"]] if choices["experiment"] else []
        defaults += [{f"override /{g}": name} for g, name in choices.items() if g != "experiment"]
        name = f"{call.config.name}_tuned".removeprefix("run_")
        content = {"defaults": defaults, "name": name} | changes
        return "# @package _global_\n" + yaml.safe_dump(content, sort_keys=False)


def _changed_object(part: Any, key: str, value: Any) -> Any:
    setting = key.partition(".")[2].replace(".", "__")
    known = list(part.get_params()) if hasattr(part, "get_params") else []
    if setting not in known:
        raise _no_such_setting(key, known)
    return clone(part).set_params(**{setting: value})


def _update(config: DictConfig, key: str, value: Any) -> None:
    try:
        OmegaConf.update(config, key, value)
    except ConfigAttributeError as error:
        known = [name for name in config[key.partition(".")[0]] if name != "_target_"]
        raise _no_such_setting(key, known) from error


def _no_such_setting(key: str, known: list[str]) -> BearingLabError:
    group, _, setting = key.partition(".")
    unsized = " search.size=null" if key == "classifier.n_estimators" else ""
    return BearingLabError(
        f"The search varies {key}, but the chosen {group} has no {setting}. Its settings are: "
        f"{', '.join(known) or 'none'}. Choose another {group}, or search one of those: "
        f"search.space.{key}=null{unsized} '+search.space.{group}.SETTING={{low:1,high:9}}'"
    )


def _changes(old: Any, new: Any) -> dict[str, Any]:
    return {
        key: _changes(old[key], value) if isinstance(old.get(key), dict) and value else value
        for key, value in new.items()
        if key not in old or old[key] != value
    }


def _merged(tree: dict[str, Any], dotted: str, value: Any) -> dict[str, Any]:
    head, _, rest = dotted.partition(".")
    return tree | {head: _merged(tree.get(head, {}), rest, value) if rest else value}
