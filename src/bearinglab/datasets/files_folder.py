"""Finding the recordings in a folder."""

import os
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from operator import itemgetter
from pathlib import Path

from bearinglab.datasets.files_entry import Entry, spelt_alike
from bearinglab.datasets.manifest import is_manifest
from bearinglab.datasets.readers import is_recording_file
from bearinglab.datasets.signal_options import SignalOptions
from bearinglab.domain.diagnosis import holds_verdicts
from bearinglab.domain.errors import BearingLabError
from bearinglab.support.text import encodable

MOST_NAMED = 5
MANIFEST_NAMES = ("manifest.csv", "manifest.xlsx")
SKIPPED_FOLDERS = ("mlruns", "outputs", "__MACOSX")
NOT_CLASSES = ("train", "training", "test", "testing", "val", "valid", "validation")
HISTORY_HEADER = b"machine,point,channel,file,time,status,level_db,"
NO_LABEL = ("unlabelled", "unlabeled", "unknown")


def own_manifest(folder: Path) -> Path | None:
    found = sorted(path for path in folder.iterdir() if path.name.lower() in MANIFEST_NAMES)
    if len(found) > 1:
        raise BearingLabError(
            f"{folder} holds both {found[0].name} and {found[1].name}. "
            "Give the path of the one to use, or remove the other."
        )
    return found[0] if found else None


@dataclass(frozen=True)
class Listing:
    """What a source holds, known without reading any samples."""

    entries: list[Entry]
    passed_over: list[str]
    """The files and folders that were not taken for recordings. Hidden ones do not count."""

    def notices(self) -> list[str]:
        count, names = len(self.passed_over), some_of(self.passed_over)
        return [f"Not taken for recordings, so passed over ({count}): {names}."] if count else []


def some_of(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return f"{', '.join(names[:MOST_NAMED])}{more}"


def list_folder(folder: Path, options: SignalOptions, known: Container[str] = ()) -> Listing:
    """Every recording under `folder` but the `known` paths, labelled by its subfolder."""
    # Folders that the pattern explains name no class.
    n_explained = options.name_pattern.n_folders if options.name_pattern else 0
    entries, passed_over = [], []
    for parts, place in sorted(_walk(folder, (), frozenset()), key=itemgetter(0)):
        if place in known:
            continue
        name, path = "/".join(parts), Path(place)
        if _is_other_manifest(path):
            if not known:  # the user may have meant it to be used
                passed_over.append(encodable(name))
        elif _is_recording(path):
            entry = options.complete(Entry(path, name))
            label = None if entry.label else _label(parts[: -1 - n_explained])
            entries.append(replace(entry, label=label) if label else entry)
        elif name.lower() not in MANIFEST_NAMES:
            passed_over.append(encodable(name))
    return Listing(spelt_alike(entries), passed_over)


def _walk(
    folder: Path, parts: tuple[str, ...], above: frozenset[Path]
) -> Iterator[tuple[tuple[str, ...], str]]:
    """Files, and the folders that are not entered, each with the names that lead to it."""
    if (real := folder.resolve()) in above:  # a link back up the tree
        return
    with os.scandir(folder) as listing:
        items = [item for item in listing if not item.name.startswith(".")]
    for item in items:
        if item.is_dir() and item.name not in SKIPPED_FOLDERS:
            yield from _walk(folder / item.name, (*parts, item.name), above | {real})
        else:
            yield (*parts, item.name), item.path


def holds_history(csv: Path) -> bool:
    """True for a table that `trend --csv` wrote."""
    with csv.open("rb", buffering=0) as file:
        return file.read(len(HISTORY_HEADER)) == HISTORY_HEADER


def _is_other_manifest(path: Path) -> bool:
    """True for a CSV list of recordings that is neither a folder's own nor a table of results."""
    if path.suffix.lower() != ".csv" or path.name.lower() in MANIFEST_NAMES:
        return False
    return _is_recording(path) and is_manifest(path)


def _is_recording(path: Path) -> bool:
    with suppress(OSError):  # the reader will say what is wrong
        if path.suffix.lower() == ".csv" and (holds_verdicts(path) or holds_history(path)):
            return False
    return is_recording_file(path)


def _label(subfolders: Sequence[str]) -> str | None:
    folders = [name for name in subfolders if name.lower() not in NOT_CLASSES]
    return folders[0] if folders and folders[0].lower() not in NO_LABEL else None
