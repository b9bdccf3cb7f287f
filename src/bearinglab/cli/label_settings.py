"""The part of conf/config.yaml that labelling uses."""

from pathlib import Path
from typing import Any

import joblib
from omegaconf import DictConfig, OmegaConf

from bearinglab.active.strategies import Strategy
from bearinglab.classifiers.fitting import check_classifier
from bearinglab.cli.label_options import group_of, key_of
from bearinglab.config.build import build_part, flattened
from bearinglab.config.hydra_app import (
    CONFIG_ERRORS,
    composed,
    plain_message,
    refuse_shadowed_configs,
)
from bearinglab.domain.errors import BearingLabError, require_choice, require_int
from bearinglab.experiments.provenance import Provenance
from bearinglab.features.base import Extractor
from bearinglab.labelling.assessment import Method
from bearinglab.labelling.collection import Collection, Recipe

KEYS = ["features", "classifier", "strategy", "window", "seed", "workers", "feature_cache"]


class LabelSettings:
    def __init__(self, overrides: list[str], config_dir: Path | None = None) -> None:
        refuse_shadowed_configs(str(config_dir) if config_dir else None)
        for override in overrides:
            if "=" not in override:
                raise BearingLabError(f"{override} is not KEY=VALUE. Give one folder or manifest.")
            require_choice("The key", group_of(override), KEYS)
        self._config = config = _compose(overrides, config_dir)
        chose_features = "features" in map(group_of, overrides)
        plain = [*overrides, "features=spectrum"]
        self._plain = None if chose_features else _compose(plain, config_dir)
        require_int("seed", config.seed, minimum=0)
        require_int("workers", workers := config.workers or joblib.cpu_count())
        self.recipe = Recipe(
            build_part(config, "window"),
            build_part(config, "features"),
            fallback=build_part(self._plain, "features") if self._plain else None,
            may_shorten=not {"window.seconds", "window.samples"} & set(map(key_of, overrides)),
            workers=workers,
            cache_folder=config.feature_cache,
        )
        self.method = Method(
            build_part(config, "classifier"), build_part(config, "strategy"), config.seed
        )
        check_classifier(self.method.classifier)
        if not isinstance(self.recipe.extractor, Extractor):
            raise BearingLabError("features._target_ must name a kind of Extractor.")
        if not isinstance(self.method.strategy, Strategy):
            raise BearingLabError("strategy._target_ must name a kind of Strategy.")
        if self.recipe.windowing.per_class:
            raise BearingLabError("window.per_class needs every label in advance. Leave it out.")

    def provenance(self, collection: Collection) -> Provenance:
        """The settings as they were applied to these recordings."""
        fell_back = collection.extractor is self.recipe.fallback
        config = OmegaConf.masked_copy((fell_back and self._plain) or self._config, KEYS)
        windows = collection.windows
        config.window.seconds = float(windows.lengths[0] / windows.rates_hz[0])
        settings: Any = OmegaConf.to_container(config, resolve=True)
        return Provenance(dict(flattened(settings)), OmegaConf.to_yaml(settings))


def _compose(overrides: list[str], config_dir: Path | None) -> DictConfig:
    try:
        return composed("config", overrides, config_dir and config_dir.absolute())
    except CONFIG_ERRORS as error:
        raise BearingLabError(
            f"{plain_message(error)}\n`bearinglab run --help` lists the keys and options."
        ) from error
