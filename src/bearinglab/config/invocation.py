"""A composed config, with all that the command line or a Python call said about it."""

import secrets
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf

from bearinglab.config import hydra_app
from bearinglab.config.composing import compose
from bearinglab.config.config_errors import plain_config_errors
from bearinglab.domain.errors import BearingLabError
from bearinglab.support.urls import refuse_password

MAX_NAME_CHARACTERS = 250  # MLflow's limit


@dataclass(frozen=True)
class Invocation:
    """Whatever builds on it needs no running Hydra, so both ways in share one path."""

    config: DictConfig
    overrides: Sequence[str]
    choices: Mapping[str, str | None]
    """The option of each group."""
    output_dir: Path | None = None
    config_dir: Path | None = None
    main_dir: Path = hydra_app.CONF
    values: Mapping[str, Any] = field(default_factory=dict)
    """Keys that Python set, with no need for quoting."""
    objects: Mapping[str, Any] = field(default_factory=dict)
    """Parts that Python gave ready-made, in place of the config's."""
    sweep: str | None = None
    swept_keys: Sequence[str] = ()
    job_number: int | None = None
    workers: int | None = None
    """A sweep job's share of the cores."""

    @classmethod
    def of_job(cls, config: DictConfig) -> Invocation:
        """Within a job that `launch` started."""
        hydra, sweep = HydraConfig.get(), hydra_app.sweep_name()
        folder = Path(str(hydra.sweep.dir))
        return cls(
            config,
            list(hydra.overrides.task),
            dict(hydra.runtime.choices),
            output_dir=folder / str(hydra.job.num) if sweep else folder,
            config_dir=hydra_app.users_config_dir(),
            main_dir=hydra_app.main_config_dir(),
            sweep=sweep,
            swept_keys=hydra_app.swept_keys(),
            job_number=int(hydra.job.num) if sweep else None,
            workers=_cores_per_job(hydra.launcher) if sweep else None,
        )

    @classmethod
    def of_call(
        cls,
        config_name: str,
        overrides: Sequence[str],
        *,
        config_dir: str | Path | None = None,
        parts: Mapping[str, Any] | None = None,
        values: Mapping[str, Any] | None = None,
    ) -> Invocation:
        """Each of `parts` is an option's name or an object. None, also in `values`, is unset."""
        for override in overrides:
            if not isinstance(override, str):
                raise BearingLabError(
                    f"An override is a {type(override).__name__}. Give each as an argument of its "
                    'own, such as "repeats=3", and objects by keyword, such as classifier=SVC().'
                )
            refuse_password("An override", override)
        folder = Path(config_dir).absolute() if config_dir else None
        if folder and not folder.is_dir():
            raise BearingLabError(f"{folder} is not a folder. Give the one with your configs.")
        hydra_app.refuse_shadowed_configs(str(folder) if folder else None)
        given = {group: part for group, part in (parts or {}).items() if part is not None}
        named = [f"{group}={part}" for group, part in given.items() if isinstance(part, str)]
        unset = cls(
            OmegaConf.create(),
            hydra_app.with_implied_classifier([*overrides, *named]),
            {},
            config_dir=folder,
            values={key: value for key, value in (values or {}).items() if value is not None},
            objects={group: part for group, part in given.items() if not isinstance(part, str)},
        )
        if twice := sorted(unset.overridden & set(unset.objects)):
            raise BearingLabError(
                f"{twice[0]} is given as an object, so an override cannot change it. "
                "Set that on the object, or give the part by name."
            )
        with plain_config_errors(folder):
            composed = unset.recomposed(config_name, unset.overrides)
            OmegaConf.to_container(composed.config, resolve=True, throw_on_missing=True)
        output_dir = composed.config.get("output_dir")
        return replace(composed, output_dir=Path(str(output_dir)) if output_dir else None)

    def recomposed(self, config_name: str, overrides: Sequence[str]) -> Invocation:
        """With the config and choices of other overrides."""
        config, choices = compose(config_name, overrides, self.config_dir, self.main_dir)
        for key, value in self.values.items():
            OmegaConf.update(config, key, value)
        return replace(self, config=config, choices=choices)

    def with_folder(self) -> Invocation:
        """With a new folder under outputs/, unless it has one."""
        stamp = f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{secrets.token_hex(2)}"
        return replace(self, output_dir=self.output_dir or Path("outputs", stamp))

    def with_default(self, key: str, value: Any) -> Invocation:
        """With `value` for a top-level key that is null."""
        if self.config.get(key) is not None:
            return self
        config = self.config.copy()
        config[key] = value
        return replace(self, config=config, values={**self.values, key: value})

    @property
    def overridden(self) -> set[str]:
        """The top-level keys and groups that the overrides touch."""
        return {key_of(each).split(".")[0].split("@")[0] for each in self.overrides}

    @property
    def run_name(self) -> str:
        """The config's `name`, then the overrides that tell this run from its neighbours."""
        # The default name says nothing, so it only stands in for an empty list.
        name = " ".join([str(self.config.name), *self._differences()]).removeprefix("run ")
        return name[:MAX_NAME_CHARACTERS]

    @property
    def title(self) -> str:
        """`run_name` for a narrow column: what differs comes first, and in few words."""
        differences = sorted(self._differences(), key=lambda each: not _is_group(each))
        words, name = [_shortened(each) for each in differences], str(self.config.name)
        # A name that the user typed for one run, or that a sweep varies, is itself what differs.
        swept = set(map(key_of, self.swept_keys))
        leads = bool(swept & {"name", "experiment"}) if swept else "name" in self.overridden
        if name != "run" or not words:
            words.insert(0 if leads else len(words), name)
        return " ".join(words)[:MAX_NAME_CHARACTERS]

    def _differences(self) -> list[str]:
        given = {each.split("=")[0]: each for each in self.overrides}
        keys = self.swept_keys or given
        words = [given[key] for key in keys if key_of(key) not in hydra_app.NOT_IN_NAME]
        return words + [f"{group}={type(part).__name__}" for group, part in self.objects.items()]

    def settings(self) -> dict[str, Any]:
        """The resolved config, as plain dictionaries."""
        settings: Any = OmegaConf.to_container(self.config, resolve=True)
        return dict(settings)


def key_of(override: str) -> str:
    """The dotted key that an override sets, adds or removes."""
    return override.split("=")[0].lstrip("+~")


def _is_group(override: str) -> bool:
    return key_of(override) in hydra_app.GROUPS


def _shortened(override: str) -> str:
    """An option's name says enough, and so does the last part of most keys."""
    key, equals, value = override.partition("=")
    if _is_group(override) and equals:
        return value
    setting = key.rpartition(".")[2]
    return override if setting == "seed" or not equals else f"{setting.lstrip('+')}={value}"


def flattened(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _cores_per_job(launcher: Any) -> int:
    import joblib

    cores = joblib.cpu_count()
    jobs = launcher.get("n_jobs", 1)  # as joblib counts them: -1 is one per core
    return int(launcher.get("cpus_per_task") or max(1, cores // (jobs if jobs > 0 else cores)))
