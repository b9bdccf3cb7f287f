"""From a composed config to typed objects."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.errors import InstantiationException
from hydra.types import RunMode
from hydra.utils import instantiate
from omegaconf import DictConfig, OmegaConf

from bearinglab.domain.errors import BearingLabError
from bearinglab.experiments.definition import Experiment
from bearinglab.experiments.provenance import Provenance

GROUPS = ("experiment", "dataset", "features", "classifier", "strategy", "split", "protocol")
NOT_IN_NAME = ("experiment", "name", "output_dir", "workers")


def build_experiment(config: DictConfig) -> Experiment:
    known = [field.name for field in fields(Experiment)]
    if unknown := [str(key) for key in config if key not in known]:
        raise BearingLabError(f"Unknown key {', '.join(unknown)}. Known: {', '.join(known)}.")
    parts = {str(key): build_part(config, str(key)) for key in config}
    parts.update(name=run_name(config), output_dir=output_dir())
    return Experiment(**parts)


def build_part(config: DictConfig, key: str) -> Any:
    if not isinstance(config[key], DictConfig):
        return config[key]
    # Lets `_target_` name a module in the user's folder; last, so that it shadows nothing.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return instantiate(config[key], _convert_="all")
    except InstantiationException as error:
        cause = error.__cause__ or error
        if isinstance(cause, BearingLabError):
            raise cause from None
        reason = str(cause).splitlines()[0].rstrip(".")
        raise BearingLabError(f"Cannot build {key}: {reason}. Check its keys.") from error


def build_provenance(config: DictConfig) -> Provenance:
    choices = HydraConfig.get().runtime.choices
    settings: Any = OmegaConf.to_container(config, resolve=True)
    params = dict(_flattened(settings)) | {g: choices[g] for g in GROUPS if choices.get(g)}
    return Provenance(params, OmegaConf.to_yaml(settings))


def run_name(config: DictConfig) -> str:
    """The config's `name`, then the overrides that tell this run from its neighbours."""
    overrides = [
        override
        for override in HydraConfig.get().overrides.task
        if override.lstrip("+~").split("=")[0] not in NOT_IN_NAME
    ]
    return " ".join([str(config.name), *overrides])[:250]


def output_dir() -> Path:
    hydra = HydraConfig.get()
    folder = Path(str(hydra.sweep.dir))
    return folder / str(hydra.job.num) if hydra.mode == RunMode.MULTIRUN else folder


def _flattened(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
