"""From the files, folders and manifests that a user names to entries. No samples are read."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from bearinglab.datasets.files import Entry, Files
from bearinglab.datasets.files_folder import Listing
from bearinglab.datasets.manifest import is_manifest
from bearinglab.datasets.readers import EACH
from bearinglab.datasets.signal_options import SignalOptions
from bearinglab.ingest.enclosing_manifests import EnclosingManifests

PathLike = str | os.PathLike[str]


def find_entries(paths: PathLike | Iterable[PathLike], options: SignalOptions) -> Listing:
    """List recordings, each under the path at which the user would look for it.

    Parameters
    ----------
    paths : files, folders and manifests. A folder's files that its manifest leaves out count too.
        A file or subfolder keeps what the manifest of an enclosing folder says of it
    options : fill in what is left open. Unless a channel is chosen, each gets its own recording

    Examples
    --------
    >>> (entry,) = find_entries("2004.02.12.10.32.39", SignalOptions(rpm=2000)).entries
    >>> entry.shaft_rpm, entry.time.year
    (2000, 2004)
    """
    if options.channel is None:
        options = replace(options, channel=EACH)
    entries, passed_over = [], []
    enclosing = EnclosingManifests(options)
    for given in [paths] if isinstance(paths, str | os.PathLike) else paths:
        path = Path(given).expanduser()
        if path.is_dir() or is_manifest(path):
            folder = path if path.is_dir() else path.parent
            files = Files.with_options(path, options, allow_missing=True)
            # No bad bearing may go unmentioned for want of a row.
            found = [_within(folder, each) for each in files.entries() + files.left_out.entries]
            entries += found if files.manifest else enclosing.describe(found)
            passed_over += [str(folder / name) for name in files.left_out.passed_over]
        else:
            entries += enclosing.describe([options.complete(Entry(path, os.fspath(given)))])
    return Listing(entries, passed_over)


def _within(folder: Path, entry: Entry) -> Entry:
    take = entry.take and _joined(folder, entry.take)
    return replace(entry, name=_joined(folder, entry.name), take=take)


def _joined(folder: Path, name: str) -> str:
    """As `str(folder / name)` for a tidy name, without the time that parsing a path takes."""
    return os.path.join(folder, name).replace("/", os.sep).removeprefix(f".{os.sep}")  # noqa: PTH118
