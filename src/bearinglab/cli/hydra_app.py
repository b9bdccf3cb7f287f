"""Handing a command line to Hydra, with its errors made plain."""

import argparse
import os
import secrets
import sys
import time
from collections.abc import Callable
from pathlib import Path

import hydra
import yaml
from hydra.errors import HydraException, OverrideParseException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from bearinglab.domain.errors import BearingLabError

PACKAGE = Path(__file__).parents[1]
# A wheel carries the configs inside the package; a checkout has them at its top level.
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parents[1] / "conf"


def launch(
    command: str, task: Callable[[DictConfig], None], config_name: str, arguments: list[str]
) -> None:
    _refuse_shadowed_configs(arguments)
    fresh = f"outputs/{time.strftime('%Y-%m-%d_%H-%M-%S')}_{secrets.token_hex(2)}"
    OmegaConf.register_new_resolver("or_new_folder", lambda chosen: chosen or fresh, replace=True)
    sys.argv = [f"bearinglab {command}", *arguments]
    os.environ["HYDRA_FULL_ERROR"] = "1"  # makes Hydra raise instead of printing a traceback
    try:
        hydra.main(config_path=str(CONF), config_name=config_name, version_base="1.3")(task)()
    except OverrideParseException as error:
        raise BearingLabError(
            f"Cannot read the override {error.override}. Write key=value; a value with "
            "=, commas, brackets or non-ASCII letters needs inner quotes: \"key='a,b'\"."
        ) from error
    except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
        message = str(error).split("\n\nConfig search path")[0].split("\nTo append to")[0]
        raise BearingLabError(
            f"{message.strip()}\n`bearinglab {command} --help` lists the keys and options."
        ) from error


def _refuse_shadowed_configs(arguments: list[str]) -> None:
    """Hydra would silently prefer a bundled file to the user's file of the same name."""
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("--config-dir", "-cd", type=Path)
    folder = parser.parse_known_args(arguments)[0].config_dir
    if folder is None or folder.resolve() == CONF.resolve():
        return
    for path in folder.rglob("*.yaml"):
        if (CONF / path.relative_to(folder)).exists():
            raise BearingLabError(f"{path} has the name of a bundled config. Rename it.")
