"""The part of conf/config.yaml that labelling uses."""

from pathlib import Path

import joblib

from bearinglab.active.strategies import Strategy
from bearinglab.classifiers.fitting import check_classifier
from bearinglab.cli.label_options import group_of, key_of
from bearinglab.config.build import build_part, settings_provenance
from bearinglab.config.invocation import Invocation
from bearinglab.domain.errors import BearingLabError, require_choice
from bearinglab.experiments.provenance import Provenance
from bearinglab.features.base import Extractor
from bearinglab.labelling.assessment import Method
from bearinglab.labelling.collection import Collection, Recipe
from bearinglab.support.settings import Count, Whole, check

KEYS = ["features", "classifier", "strategy", "window", "seed", "workers", "feature_cache"]


class LabelSettings:
    def __init__(self, overrides: list[str], config_dir: Path | None = None) -> None:
        for override in overrides:
            if "=" not in override:
                raise BearingLabError(f"{override} is not KEY=VALUE. Give one folder or manifest.")
            require_choice("The key", group_of(override), KEYS)
        self._call = Invocation.of_call("config", overrides, config_dir=config_dir)
        config = self._call.config
        chose_features = "features" in map(group_of, overrides)
        plain = [*overrides, "features=spectrum"]
        self._plain = None if chose_features else self._call.recomposed("config", plain)
        check("seed", config.seed, Whole)
        check("workers", workers := config.workers or joblib.cpu_count(), Count)
        self.recipe = Recipe(
            build_part(config, "window"),
            build_part(config, "features"),
            fallback=build_part(self._plain.config, "features") if self._plain else None,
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
        call = self._plain if fell_back and self._plain else self._call
        settings = {key: value for key, value in call.settings().items() if key in KEYS}
        windows = collection.windows
        settings["window"]["seconds"] = float(windows.lengths[0] / windows.rates_hz[0])
        return settings_provenance(settings)
