"""The list of what a run wrote to its folder, so that the next run there can clear it."""

import json
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path

from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.storage import write_text

NAME, VERSION = "written.json", 1


@dataclass
class WrittenFiles:
    sweep: str | None = None
    started: float = field(default_factory=time.time)
    files: list[str] = field(default_factory=list)
    format_version: int = VERSION

    @classmethod
    def read(cls, folder: Path) -> "WrittenFiles":
        path = folder / NAME
        try:
            content = json.loads(path.read_bytes())
            if content["format_version"] <= VERSION:
                return cls(**content)
        except FileNotFoundError:
            return cls(started=0)
        except (ValueError, KeyError, TypeError) as error:
            raise BearingLabError(
                f"{path} is not a run's list of files. Move it away, or use another folder."
            ) from error
        raise BearingLabError(f"{folder} is from a later release. Upgrade bearinglab.")

    def save(self, folder: Path) -> None:
        write_text(folder / NAME, json.dumps(asdict(self), indent=2) + "\n")

    def remove_from(self, folder: Path) -> None:
        for name in self.files:
            path = folder / name
            if path.parent.resolve().is_relative_to(folder.resolve()) and path.is_file():
                path.unlink()
                if path.parent != folder and not any(path.parent.iterdir()):
                    path.parent.rmdir()


def claim(folder: Path, *names: str) -> None:
    """Call this before writing them, so that the list is whole even if the run is killed."""
    written = WrittenFiles.read(folder)
    written.files = sorted({*written.files, *names})
    written.save(folder)
