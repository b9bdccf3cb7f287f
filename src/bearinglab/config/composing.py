"""Composing a config from Python, beside any Hydra that the caller has running."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.core.utils import JobRuntime
from hydra.version import VersionBase
from omegaconf import DictConfig, open_dict

_ONE_HYDRA = threading.RLock()  # Hydra keeps its state in singletons


def compose(
    name: str, overrides: Sequence[str], config_dir: Path | None, main_dir: Path
) -> tuple[DictConfig, dict[str, str | None]]:
    """The config, and the option that it holds for each group."""
    search_path = []
    if config_dir:
        folder = QuotedString(f"file://{config_dir}", Quote.single).with_quotes()
        search_path = [f"hydra.searchpath=[{folder}]"]
    with _own_hydra(main_dir):
        config = hydra.compose(name, [*overrides, *search_path], return_hydra_config=True)
    choices = dict(config.hydra.runtime.choices)
    with open_dict(config):
        del config["hydra"]
    return config, choices


@contextmanager
def _own_hydra(main_dir: Path) -> Iterator[None]:
    with _ONE_HYDRA:
        shared, versions = GlobalHydra.instance(), VersionBase.instance()
        callers_hydra, callers_version = shared.hydra, versions.version_base
        shared.clear()
        try:
            hydra.initialize_config_dir(str(main_dir), JobRuntime().get("name"), "1.3")
            yield
        finally:
            shared.hydra, versions.version_base = callers_hydra, callers_version
