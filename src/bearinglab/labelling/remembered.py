"""The options with which a source was last read, so that forgetting one changes nothing."""

import json
from pathlib import Path
from typing import Any

from bearinglab.domain.errors import BearingLabError
from bearinglab.support.storage import write_text

FILE_NAME, FORMAT_VERSION = "options.json", 1


def recall(folder: Path) -> dict[str, Any]:
    if not (path := folder / FILE_NAME).exists():
        return {}
    try:
        stored = json.loads(path.read_bytes())
        version, options = int(stored["format_version"]), dict(stored["options"])
    except (ValueError, KeyError, TypeError) as error:
        raise BearingLabError(
            f"{path} is damaged, or not bearinglab's. Move it away and give the options again."
        ) from error
    if version > FORMAT_VERSION:
        raise BearingLabError(f"{path} is from a later release. Upgrade bearinglab.")
    return options


def remember(folder: Path, options: dict[str, Any]) -> None:
    stored = {"format_version": FORMAT_VERSION, "options": options}
    write_text(folder / FILE_NAME, json.dumps(stored, indent=2))
