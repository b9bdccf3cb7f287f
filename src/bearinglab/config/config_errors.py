"""The errors of Hydra, OmegaConf and YAML, made plain."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import yaml
from hydra.errors import (
    ConfigCompositionException,
    HydraException,
    MissingConfigException,
    OverrideParseException,
)
from omegaconf.errors import OmegaConfBaseException

from bearinglab.support.errors import BearingLabError

CONFIG_ERRORS = (HydraException, OmegaConfBaseException, yaml.YAMLError)
EXPERIMENT_HEADER = "# @package _global_"


@contextmanager
def plain_config_errors(config_dir: Path | None = None) -> Iterator[None]:
    """Raise a `BearingLabError` for a config that cannot be composed."""
    try:
        yield
    except CONFIG_ERRORS as error:
        raise BearingLabError(plain_message(error, config_dir)) from error


def plain_message(error: Exception, config_dir: Path | None = None) -> str:
    """The cause and the remedy. `config_dir` holds the user's own configs."""
    if isinstance(error, OverrideParseException):
        return (
            f"Cannot read the override {error.override}. Write key=value; a value with "
            "=, commas, brackets or non-ASCII letters needs inner quotes: \"key='a,b'\"."
        )
    if isinstance(error, MissingConfigException) and error.missing_cfg_file:
        choices = f" Choose from: {', '.join(error.options)}." if error.options else ""
        return (
            f"There is no config {error.missing_cfg_file}.{choices}\n"
            "For an option of your own, add --config-dir FOLDER."
        )
    lines = [str(error).strip()]
    if isinstance(error, ConfigCompositionException) and config_dir:
        lines += [
            f"The first line of {path} must be: {EXPERIMENT_HEADER}"
            for path in sorted(config_dir.glob("experiment/*.yaml"))
            if b"@package" not in path.read_bytes()
        ]
    return "\n".join(lines)
