"""Which settings, code and data produced a run."""

import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

import yaml

from bearinglab.support.own_code import PACKAGE, source_files
from bearinglab.support.storage import digest_of, file_sha256
from bearinglab.tracking.colours import COLOUR_TAG, colour

NO_EFFECT_ON_RESULTS = ("name", "output_dir", "workers", "feature_cache", "skip_finished")


@dataclass(frozen=True)
class Provenance:
    params: Mapping[str, object]
    """Flat settings, such as `classifier.n_estimators`."""
    config_yaml: str
    sweep: str | None = None
    job_number: int | None = None
    """Within the sweep."""
    title: str = ""
    """The run's name in MLflow, which begins with what differs."""

    def tags(self) -> dict[str, str]:
        tags = {"version": version("bearinglab")} | _git_tags() | _dvc_tags()
        if self.sweep:
            tags |= {"sweep": self.sweep, COLOUR_TAG: colour(self.job_number or 0)}
        return tags

    def settings_digest(self, ignored: tuple[str, ...] = ()) -> str:
        """Covers the settings, and the files of any classes that are the user's own."""
        ignored = (*NO_EFFECT_ON_RESULTS, *ignored)
        settings = sorted((k, repr(v)) for k, v in self.params.items() if k not in ignored)
        targets = [str(value) for key, value in self.params.items() if key.endswith("_target_")]
        modules = [t.rpartition(".")[0] for t in targets if not t.startswith("bearinglab.")]
        files = {file for name in modules for file in source_files(name)}
        return digest_of(settings, sorted(map(file_sha256, files)))

    def fingerprint(self, dataset_digest: str) -> str:
        """Equal for runs with the same config, code and data."""
        return digest_of(self.settings_digest(), _code_digest(), dataset_digest)


@cache
def _code_digest() -> str:
    libraries = [version(name) for name in ("numpy", "scipy", "scikit-learn", "numba")]
    return digest_of(libraries, [file_sha256(path) for path in sorted(PACKAGE.rglob("*.py"))])


def _dvc_tags() -> dict[str, str]:
    pin = Path("data.dvc")
    if not pin.is_file():
        return {}
    return {"dvc_data_hash": yaml.safe_load(pin.read_bytes())["outs"][0].get("md5", "")}


def _git_tags() -> dict[str, str]:
    # The user's own project comes first; a checkout of bearinglab stands in for it.
    for folder in (Path.cwd(), PACKAGE):
        if commit := _git(folder, "rev-parse", "HEAD"):
            changes = _git(folder, "status", "--porcelain", "--untracked-files=no")
            return {"mlflow.source.git.commit": commit, "git_dirty": str(bool(changes))}
    return {}


def _git(folder: Path, *arguments: str) -> str:
    command = ["git", "--no-optional-locks", *arguments]
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    except FileNotFoundError:
        return ""
    return done.stdout.strip() if done.returncode == 0 else ""
