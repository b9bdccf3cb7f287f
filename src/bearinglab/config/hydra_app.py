"""Handing a command line to Hydra, with its errors made plain."""

import os
import secrets
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import chdir, contextmanager, nullcontext, suppress
from pathlib import Path

import hydra
import yaml
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra._internal.utils import get_args_parser
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException, OverrideParseException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from bearinglab.domain.errors import BearingLabError
from bearinglab.support.interrupts import stop_on_signals
from bearinglab.support.own_code import PACKAGE
from bearinglab.support.process import tie_workers_to_this_process
from bearinglab.support.progress import working
from bearinglab.support.urls import refuse_password

# A wheel carries the configs inside the package; a checkout has them at its top level.
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parents[1] / "conf"
GROUPS = ("experiment", "dataset", "features", "classifier", "strategy", "split", "protocol")
NOT_IN_NAME = ("experiment", "name", "output_dir", "workers", "feature_cache", "skip_finished")
CONFIG_ERRORS = (HydraException, OmegaConfBaseException, yaml.YAMLError)


def launch(
    command: str, task: Callable[[DictConfig], None], config_name: str, arguments: list[str]
) -> str | None:
    """Returns the name of the sweep, if it was one."""
    for argument in arguments:  # before Hydra can print or save them
        refuse_password("The command line", argument)
    parser = get_args_parser()
    parser.prog = f"bearinglab {command}"
    options = parser.parse_intermixed_args(arguments)
    main_dir = Path(options.config_path or CONF).absolute()
    refuse_shadowed_configs(options.config_dir, main_dir)
    if sum(each.split("=")[0] in ("--config-dir", "-cd") for each in arguments) > 1:
        raise BearingLabError("Hydra reads only one --config-dir. Put the configs in one folder.")
    stamp = f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{secrets.token_hex(2)}"
    # Hydra ships its resolvers to the launcher's workers, so all jobs see the same values.
    resolvers: dict[str, Callable[..., object]] = {
        "stamp": lambda: stamp,
        "or_new_folder": lambda own: own or f"outputs/{stamp}",
    }
    resolvers["swept_keys"] = lambda: _swept(options.overrides)
    for name, resolver in resolvers.items():
        OmegaConf.register_new_resolver(name, resolver, replace=True)
    # Hydra wants all overrides side by side, with no flag between them.
    flags = [argument for argument in arguments if argument not in options.overrides]
    # The last --config-path counts. Hydra would look for a relative one inside this package.
    sys.argv = [parser.prog, *options.overrides, *flags, f"--config-path={main_dir}"]
    os.environ["HYDRA_FULL_ERROR"] = "1"  # makes Hydra raise instead of printing a traceback

    refusals: list[BearingLabError] = []

    def job(config: DictConfig) -> None:
        tie_workers_to_this_process()
        # Stores and relative paths belong to the command's folder, whatever hydra.job.chdir says.
        with chdir(HydraConfig.get().runtime.cwd):
            if sweep_name():
                _run_in_sweep(task, config)
                return
            try:
                task(config)
            except BearingLabError as error:  # Hydra would put a line of its own above the message
                refusals.append(error)

    only_prints = options.help or options.hydra_help or options.cfg or options.info
    try:
        with _sweeping() if options.multirun and not only_prints else nullcontext():
            hydra.main(config_path=str(CONF), config_name=config_name, version_base="1.3")(job)()
    except OverrideParseException as error:
        raise BearingLabError(
            f"Cannot read the override {error.override}. Write key=value; a value with "
            "=, commas, brackets or non-ASCII letters needs inner quotes: \"key='a,b'\"."
        ) from error
    except CONFIG_ERRORS as error:
        message = plain_message(error)
        if options.multirun and (bad := _bad_job(config_name, options, main_dir)):
            message = f"No job was started, because of the one with {bad}:\n{message}"
        raise BearingLabError(
            f"{message}\n`bearinglab {command} --help` lists the keys and options."
        ) from error
    except BrokenExecutor as error:
        raise BearingLabError(
            "A worker process was killed, perhaps for lack of memory. "
            "Run the command again with skip_finished=true to go on."
        ) from error
    if refusals:
        raise refusals[0]
    return stamp if options.multirun and not only_prints else None


@contextmanager
def _sweeping() -> Iterator[None]:
    """When a sweep is cut short, joblib kills the workers before they can end their runs."""
    tie_workers_to_this_process()
    try:
        with working("Sweeping"):
            yield
    except (KeyboardInterrupt, BrokenExecutor):
        from bearinglab.tracking.store import TrackingError, database_path, open_store

        database = database_path()
        if database is None or database.exists():
            with suppress(TrackingError):
                open_store()  # which ends the runs of dead processes
        raise


def plain_message(error: Exception) -> str:
    message = str(error).split("Config search path")[0].split("\nTo append to")[0].strip()
    if "@experiment." in message:
        return f"{message}\nAn experiment's first line must be: # @package _global_"
    if "Available options" in message:
        return f"{message}\nFor an option of your own, add --config-dir FOLDER."
    return message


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


def composed(
    name: str, overrides: list[str], config_dir: Path | None, main_dir: Path = CONF
) -> DictConfig:
    """Compose anew. A launcher's worker has no Hydra of its own running."""
    if GlobalHydra.instance().is_initialized():
        return hydra.compose(name, overrides)
    extra = [f"hydra.searchpath=['file://{config_dir}']"] if config_dir else []
    with hydra.initialize_config_dir(str(main_dir), version_base="1.3"):
        return hydra.compose(name, [*overrides, *extra])


def _run_in_sweep(task: Callable[[DictConfig], None], config: DictConfig) -> None:
    os.environ["BEARINGLAB_QUIET"] = "1"  # parallel jobs would draw over each other's bars
    # submitit ignores SIGTERM, and joblib's workers die of it without ending their runs.
    stop_on_signals()
    try:
        task(config)
    except KeyboardInterrupt:
        if "submitit" not in HydraConfig.get().launcher["_target_"]:
            raise
        # submitit passes only an Exception on to the command that waits for the job.
        raise BearingLabError(
            f"Job {HydraConfig.get().job.num} was stopped. Run the command again to go on; "
            "for a sweep, add skip_finished=true."
        ) from None


def _bad_job(config_name: str, options: Namespace, main_dir: Path) -> str | None:
    """The swept values of the first job that cannot be composed, which Hydra does not name."""
    config_dir = Path(options.config_dir).absolute() if options.config_dir else None
    with suppress(*CONFIG_ERRORS):
        parsed = OverridesParser.create().parse_overrides(options.overrides)
        swept = _swept(options.overrides)
        for overrides in BasicSweeper.split_arguments(parsed, None)[0]:
            try:
                composed(config_name, overrides, config_dir, main_dir)
            except CONFIG_ERRORS:
                return " ".join(each for each in overrides if each.split("=")[0] in swept)
    return None


def _swept(given: list[str]) -> list[str]:
    parsed = OverridesParser.create().parse_overrides(given)
    return [
        text.split("=")[0]
        for text, each in zip(given, parsed, strict=True)
        if each.is_sweep_override()
    ]


def refuse_shadowed_configs(config_dir: str | None, main_dir: Path = CONF) -> None:
    """Hydra would silently prefer a bundled file to the user's file of the same name."""
    folder = Path(config_dir or main_dir)
    if folder.resolve() == main_dir.resolve():
        return
    for path in folder.rglob("*.yaml"):
        if (main_dir / path.relative_to(folder)).exists():
            raise BearingLabError(f"{path} has the name of a bundled config. Rename it.")
