"""From a composed config to typed objects."""

import pickle
import secrets
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import joblib
from hydra.errors import InstantiationException
from hydra.utils import instantiate
from omegaconf import DictConfig, OmegaConf

from bearinglab.config.hydra_app import GROUPS
from bearinglab.config.invocation import Invocation, flattened
from bearinglab.datasets.arrays import Arrays
from bearinglab.domain.errors import BearingLabError
from bearinglab.experiments.array_survey import GivenFeatures
from bearinglab.experiments.definition import Experiment
from bearinglab.experiments.provenance import Provenance
from bearinglab.experiments.tuning.held_out import REMEDY, HeldOut
from bearinglab.support.own_code import allow_own_modules


def build_experiment(call: Invocation) -> Experiment:
    config = call.config
    known = [*(field.name for field in fields(Experiment)), "held_out"]
    if unknown := [str(key) for key in config if key not in known]:
        raise BearingLabError(f"Unknown key {', '.join(unknown)}. Known: {', '.join(known)}.")
    parts = {str(key): build_part(config, str(key)) for key in config if key not in call.objects}
    parts.update(call.objects, name=call.run_name, output_dir=call.output_dir)
    if held_out := _held_out(call):
        parts["split"] = HeldOut(parts["split"], held_out["seed"], held_out["sides"])
    parts.pop("held_out", None)
    if parts["workers"] is None:
        parts["workers"] = call.workers
    is_table = isinstance(parts["dataset"], Arrays) and parts["dataset"].rate_hz is None
    if is_table and "features" not in {*call.overridden, *call.objects}:
        parts["features"] = GivenFeatures()
    return Experiment(**parts)


def _held_out(call: Invocation) -> Mapping[str, Any] | None:
    """For a tuned experiment: what its search recorded about the side that it left for testing."""
    config = call.config
    held_out = config.get("held_out")
    if "held_out" not in config and call.choices.get("experiment") == "tuned":
        # Release 0.1.0 recorded nothing, but its file gives the search's fold unless overridden.
        overridden = {*call.overridden, *call.objects, *call.values}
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
        reason = " ".join(str(cause).splitlines()[:2]).rstrip(".")
        remedy = "Check its keys, and any that the experiment sets."
        if isinstance(cause.__cause__, RuntimeError):  # how Numba fails while it is imported
            remedy += " If code cannot be cached, set NUMBA_CACHE_DIR to a writable folder."
        raise BearingLabError(f"Cannot build {key}: {reason}. {remedy}") from error


def build_provenance(call: Invocation, experiment: Experiment | None = None) -> Provenance:
    """`experiment` is the one built from `call`, if that succeeded."""
    objects = dict(call.objects)
    if experiment and isinstance(experiment.features, GivenFeatures):
        objects["features"] = experiment.features
    settings = call.settings() | {group: _described(group, objects[group]) for group in objects}
    choices = {**call.choices, **{group: type(part).__name__ for group, part in objects.items()}}
    params = dict(flattened(settings)) | {g: choices[g] for g in GROUPS if choices.get(g)}
    return Provenance(params, OmegaConf.to_yaml(settings), call.sweep, call.job_number, call.title)


def settings_provenance(settings: Mapping[str, Any]) -> Provenance:
    """For settings that are no whole experiment."""
    return Provenance(dict(flattened(settings)), OmegaConf.to_yaml(dict(settings)))


def _described(group: str, part: Any) -> dict[str, Any]:
    """An object's class and plain settings, and a digest that covers the others too."""
    described: dict[str, Any] = {"_target_": f"{type(part).__module__}.{type(part).__qualname__}"}
    if group == "dataset":  # its samples get a digest of their own
        return described
    own = part.get_params() if hasattr(part, "get_params") else getattr(part, "__dict__", {})
    described |= {k: v for k, v in own.items() if v is None or type(v) in (bool, int, float, str)}
    try:
        return described | {"digest": joblib.hash(part)}
    except pickle.PicklingError, TypeError, AttributeError:  # it then equals no other
        return described | {"digest": secrets.token_hex(16)}
