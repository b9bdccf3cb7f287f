"""From a composed config to typed objects."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import joblib
from hydra.core.hydra_config import HydraConfig
from hydra.errors import InstantiationException
from hydra.utils import instantiate
from omegaconf import DictConfig, OmegaConf

from bearinglab.config.hydra_app import GROUPS, NOT_IN_NAME, sweep_name, swept_keys
from bearinglab.domain.errors import BearingLabError
from bearinglab.experiments.definition import Experiment
from bearinglab.experiments.provenance import Provenance
from bearinglab.experiments.tuning.held_out import REMEDY, HeldOut
from bearinglab.support.own_code import allow_own_modules


def build_experiment(config: DictConfig) -> Experiment:
    known = [*(field.name for field in fields(Experiment)), "held_out"]
    if unknown := [str(key) for key in config if key not in known]:
        raise BearingLabError(f"Unknown key {', '.join(unknown)}. Known: {', '.join(known)}.")
    parts = {str(key): build_part(config, str(key)) for key in config}
    parts.update(name=run_name(config), output_dir=output_dir())
    if held_out := _held_out(config):
        parts["split"] = HeldOut(parts["split"], held_out["seed"], held_out["sides"])
    parts.pop("held_out", None)
    if parts["workers"] is None and sweep_name():
        parts["workers"] = _cores_per_job()
    return Experiment(**parts)


def _held_out(config: DictConfig) -> Mapping[str, Any] | None:
    """For a tuned experiment: what its search recorded about the side that it left for testing."""
    held_out, hydra = config.get("held_out"), HydraConfig.get()
    if "held_out" not in config and hydra.runtime.choices.get("experiment") == "tuned":
        # Release 0.1.0 recorded nothing, but its file gives the search's fold unless overridden.
        overridden = {re.split("[.=]", each.lstrip("+~"))[0] for each in hydra.overrides.task}
        if changed := sorted(overridden & {"seed", "dataset", "split", "window"}):
            raise BearingLabError(
                "This tuned.yaml does not record what tuning saw, so with another "
                f"{' and '.join(changed)} the test side could hold some of it. {REMEDY}"
            )
        held_out = {"seed": config.seed, "sides": None}
    if held_out and config.protocol.get("splits"):
        raise BearingLabError(
            "protocol.splits would test tuned settings on data that tuning saw. "
            "Use protocol=holdout, or the untuned experiment."
        )
    return held_out


def build_part(config: DictConfig, key: str) -> Any:
    if not isinstance(config[key], DictConfig):
        return config[key]
    allow_own_modules()
    try:
        return instantiate(config[key], _convert_="all")
    except InstantiationException as error:
        cause = error.__cause__ or error
        if isinstance(cause, BearingLabError):
            raise cause from None
        if "no locator available" in str(cause):  # Numba's words; it has no error class
            raise BearingLabError(
                "There is nowhere to cache compiled code. Set NUMBA_CACHE_DIR to a writable folder."
            ) from error
        reason = " ".join(str(cause).splitlines()[:2]).rstrip(".")
        raise BearingLabError(
            f"Cannot build {key}: {reason}. Check its keys, and any that the experiment sets."
        ) from error


def build_provenance(config: DictConfig, options: Mapping[str, str] | None = None) -> Provenance:
    """`options` are groups for which the config holds another option than the command line."""
    choices = {**HydraConfig.get().runtime.choices, **(options or {})}
    settings: Any = OmegaConf.to_container(config, resolve=True)
    params = dict(flattened(settings)) | {g: choices[g] for g in GROUPS if choices.get(g)}
    return Provenance(params, OmegaConf.to_yaml(settings), sweep_name())


def run_name(config: DictConfig) -> str:
    """The config's `name`, then the overrides that tell this run from its neighbours."""
    given = {each.split("=")[0]: each for each in HydraConfig.get().overrides.task}
    keys = swept_keys() or given
    overrides = [given[key] for key in keys if key.lstrip("+~") not in NOT_IN_NAME]
    # The default name says nothing, so it only stands in for an empty list.
    return " ".join([str(config.name), *overrides]).removeprefix("run ")[:250]


def output_dir() -> Path:
    hydra = HydraConfig.get()
    folder = Path(str(hydra.sweep.dir))
    return folder / str(hydra.job.num) if sweep_name() else folder


def _cores_per_job() -> int:
    launcher = HydraConfig.get().launcher
    cores = joblib.cpu_count()
    jobs = launcher.get("n_jobs", 1)  # as joblib counts them: -1 is one per core
    return int(launcher.get("cpus_per_task") or max(1, cores // (jobs if jobs > 0 else cores)))


def flattened(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
