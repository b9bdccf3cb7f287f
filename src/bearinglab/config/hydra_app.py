"""Handing a command line to Hydra, and asking it about the job under way."""

import secrets
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import chdir, nullcontext
from functools import partial
from pathlib import Path

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from bearinglab.config.command_line import read_command_line
from bearinglab.config.composing import compose
from bearinglab.config.config_errors import CONFIG_ERRORS, plain_message
from bearinglab.config.lazy_help import help_made_text
from bearinglab.config.sweeps import first_bad_job, sweep_job, sweeping, varied_keys
from bearinglab.domain.errors import BearingLabError
from bearinglab.support.environment import temporary_variables
from bearinglab.support.own_code import PACKAGE
from bearinglab.support.process import tie_workers_to_this_process

# A wheel carries the configs inside the package; a checkout has them at its top level.
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parents[1] / "conf"
GROUPS = ("experiment", "dataset", "features", "classifier", "strategy", "split", "protocol")
NOT_IN_NAME = ("experiment", "name", "output_dir", "workers", "feature_cache", "skip_finished")
RAISE_ERRORS = {"HYDRA_FULL_ERROR": "1"}  # or Hydra would print a traceback and exit


def launch(
    command: str, task: Callable[[DictConfig], None], config_name: str, arguments: list[str]
) -> str | None:
    """Run `task` on each config that the arguments give. Returns the sweep's name, if any."""
    program = f"bearinglab {command}"
    line = read_command_line(program, arguments)
    main_dir = line.config_path or CONF
    refuse_shadowed_configs(line.config_dir, main_dir)
    stamp = _register_resolvers(line.overrides)
    # Hydra wants all overrides side by side, with no flag between them.
    # The last --config-path counts. Hydra would look for a relative one inside this package.
    overrides = with_implied_classifier(line.overrides, main_dir)
    sys.argv = [program, *overrides, *line.flags, f"--config-path={main_dir}"]

    refusals: list[BearingLabError] = []

    def job(config: DictConfig) -> None:
        tie_workers_to_this_process()
        # Stores and relative paths belong to the command's folder, whatever hydra.job.chdir says.
        with chdir(HydraConfig.get().runtime.cwd):
            if sweep_name():
                with sweep_job():
                    task(config)
                return
            try:
                task(config)
            except BearingLabError as error:  # Hydra would put a line of its own above the message
                refusals.append(error)

    try:
        with (
            temporary_variables(RAISE_ERRORS),
            help_made_text(),
            sweeping() if line.is_sweep else nullcontext(),
        ):
            hydra.main(config_path=str(CONF), config_name=config_name, version_base="1.3")(job)()
    except CONFIG_ERRORS as error:
        message = plain_message(error, line.config_dir)
        compose_job = partial(compose, config_name, config_dir=line.config_dir, main_dir=main_dir)
        if line.is_sweep and (bad := first_bad_job(overrides, compose_job)):
            message = f"No job was started, because of the one with {bad}:\n{message}"
        raise BearingLabError(
            f"{message}\n`{program} --help` lists the keys and options."
        ) from error
    if refusals:
        raise refusals[0]
    return stamp if line.is_sweep else None


def with_implied_classifier(overrides: Sequence[str], main_dir: Path = CONF) -> list[str]:
    """Whoever sets a forest's key, and chooses no classifier, means the forest."""
    keys = {each.split("=")[0].lstrip("+") for each in overrides}
    forest = main_dir / "classifier" / "forest.yaml"
    if keys & {"classifier", "experiment"} or not forest.is_file():
        return list(overrides)
    is_meant = any(f"classifier.{key!s}" in keys for key in OmegaConf.load(forest))
    return ["classifier=forest", *overrides] if is_meant else list(overrides)


def _register_resolvers(overrides: list[str]) -> str:
    """Returns the command's stamp. Hydra ships resolvers to its workers, so all jobs share it."""
    stamp = f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{secrets.token_hex(2)}"
    resolvers: dict[str, Callable[..., object]] = {
        "stamp": lambda: stamp,
        "or_new_folder": lambda own: own or f"outputs/{stamp}",
        "swept_keys": lambda: varied_keys(overrides),
    }
    for name, resolver in resolvers.items():
        OmegaConf.register_new_resolver(name, resolver, replace=True)
    return stamp


def sweep_name() -> str | None:
    """Within a job: the name of its sweep, if it is part of one."""
    settings = HydraConfig.get()
    return str(settings.job.name) if settings.mode == RunMode.MULTIRUN else None


def swept_keys() -> list[str]:
    """Within a job: the keys that its sweep varies."""
    return list(OmegaConf.create({"keys": "${swept_keys:}"})["keys"])


def users_config_dir() -> Path | None:
    """Within a job: the folder given with --config-dir."""
    return _config_source("command-line")


def main_config_dir() -> Path:
    """Within a job: the bundled configs, or the folder that --config-path puts in their place."""
    return _config_source("main") or CONF


def _config_source(provider: str) -> Path | None:
    sources = HydraConfig.get().runtime.config_sources
    return next((Path(each.path) for each in sources if each.provider == provider), None)


def refuse_shadowed_configs(config_dir: Path | str | None, main_dir: Path = CONF) -> None:
    """Hydra would silently prefer a bundled file to the user's file of the same name."""
    folder = Path(config_dir or main_dir)
    if folder.resolve() == main_dir.resolve():
        return
    for path in folder.rglob("*.yaml"):
        if (main_dir / path.relative_to(folder)).exists():
            raise BearingLabError(f"{path} has the name of a bundled config. Rename it.")
