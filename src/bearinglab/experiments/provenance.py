"""Which settings and code produced a run."""

import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

PACKAGE = Path(__file__).parents[1]


@dataclass(frozen=True)
class Provenance:
    params: Mapping[str, object]
    """Flat settings, such as `classifier.n_estimators`."""
    config_yaml: str

    def tags(self) -> dict[str, str]:
        tags = {"version": version("bearinglab")}
        # The user's own project comes first; a checkout of bearinglab stands in for it.
        for folder in (Path.cwd(), PACKAGE):
            if commit := _git(folder, "rev-parse", "HEAD"):
                changes = _git(folder, "status", "--porcelain", "--untracked-files=no")
                return tags | {"mlflow.source.git.commit": commit, "git_dirty": str(bool(changes))}
        return tags


def _git(folder: Path, *arguments: str) -> str:
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)
    except FileNotFoundError:
        return ""
    return done.stdout.strip() if done.returncode == 0 else ""
