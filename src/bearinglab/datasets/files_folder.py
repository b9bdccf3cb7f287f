"""Finding the recordings in a folder."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from bearinglab.datasets.files_entry import Entry, spelt_alike
from bearinglab.datasets.readers import is_recording_file
from bearinglab.domain.diagnosis import holds_verdicts
from bearinglab.domain.errors import BearingLabError

MANIFEST_NAMES = ("manifest.csv", "manifest.xlsx")
SKIPPED_FOLDERS = ("mlruns", "outputs", "__MACOSX")
NOT_CLASSES = ("train", "training", "test", "testing", "val", "valid", "validation")
NO_LABEL = ("unlabelled", "unlabeled", "unknown")


def own_manifest(folder: Path) -> Path | None:
    found = sorted(path for path in folder.iterdir() if path.name.lower() in MANIFEST_NAMES)
    if len(found) > 1:
        raise BearingLabError(
            f"{folder} holds both {found[0].name} and {found[1].name}. "
            "Give the path of the one to use, or remove the other."
        )
    return found[0] if found else None


def folder_entries(folder: Path) -> list[Entry]:
    """Every recording under `folder`, labelled by the subfolder that it is in."""
    if not (entries := entries_under(folder)):
        raise BearingLabError(
            f"{folder} holds no recordings. Give a folder of vibration files, or a manifest."
        )
    return entries


def entries_under(folder: Path) -> list[Entry]:
    paths = sorted(path.relative_to(folder) for path in _walk(folder, frozenset()))
    return spelt_alike([Entry(folder / p, p.as_posix(), label=_label(p)) for p in paths])


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) in above:  # a link back up the tree
        return
    with os.scandir(folder) as listing:
        items = [item for item in listing if not item.name.startswith(".")]
    for item in items:
        path = Path(item.path)
        if item.is_dir():
            if item.name not in SKIPPED_FOLDERS:
                yield from _walk(path, above | {real})
        elif item.name.lower() not in MANIFEST_NAMES and _is_recording(path):
            yield path


def _is_recording(path: Path) -> bool:
    with suppress(OSError):  # the reader will say what is wrong
        if path.suffix.lower() == ".csv" and holds_verdicts(path):
            return False
    return is_recording_file(path)


def _label(relative: Path) -> str | None:
    folders = [name for name in relative.parts[:-1] if name.lower() not in NOT_CLASSES]
    return folders[0] if folders and folders[0].lower() not in NO_LABEL else None
