"""What a folder's manifest says of files that were named without it."""

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from bearinglab.datasets.files import Entry, Files
from bearinglab.datasets.files_folder import MANIFEST_NAMES
from bearinglab.datasets.readers import EACH
from bearinglab.datasets.signal_options import SignalOptions
from bearinglab.domain.errors import BearingLabError

RowsByPath = dict[str, list[Entry]]


class EnclosingManifests:
    """Gives a file the same speed, bearing and units whether it or its plant's folder is named.

    Parameters
    ----------
    options : fill in what a row leaves open

    Examples
    --------
    >>> from pathlib import Path
    >>> Path("fan.wav").touch()
    >>> _ = Path("manifest.csv").write_text("file,rpm\\nfan.wav,1480")
    >>> (entry,) = EnclosingManifests(SignalOptions()).describe([Entry(Path("fan.wav"), "fan.wav")])
    >>> entry.shaft_rpm
    1480.0
    """

    def __init__(self, options: SignalOptions) -> None:
        self._options = options
        self._rows: dict[str, RowsByPath] = {}

    def describe(self, entries: Iterable[Entry]) -> list[Entry]:
        """Each file's rows in the nearest manifest that lists it, or else its entry as it is."""
        described = []
        for entry in entries:
            rows = [row for row in self._rows_of(entry) if self._is_asked_for(row)]
            described += [_named_as(entry, row) for row in rows] or [entry]
        return described

    def _is_asked_for(self, row: Entry) -> bool:
        """A manifest that nobody named must not swap the chosen channel for another."""
        chosen = self._options.channel
        return chosen in (None, EACH) or str(row.channel) == str(chosen)

    def _rows_of(self, entry: Entry) -> list[Entry]:
        path = inner = _place(entry)
        while (folder := os.path.dirname(inner)) != inner:  # noqa: PTH120 (faster, for many files)
            if folder not in self._rows:
                self._rows[folder] = self._read(folder)
            if rows := self._rows[folder].get(path):
                return rows
            inner = folder
        return []

    def _read(self, folder: str) -> RowsByPath:
        rows = defaultdict(list)
        # Nobody named this table, and it may be another program's, so it must not stop the work.
        with suppress(BearingLabError, OSError):
            if any(os.path.isfile(f"{folder}/{name}") for name in MANIFEST_NAMES):  # noqa: PTH113
                for row in Files.with_options(folder, self._options, allow_missing=True).entries():
                    rows[_place(row)].append(row)
        return rows


def _place(entry: Entry) -> str:
    return os.path.abspath(entry.path)  # noqa: PTH100 (keeps links)


def _named_as(given: Entry, row: Entry) -> Entry:
    """The row under the user's name for its file, and its channel if the file has several rows."""
    if row.take:
        return replace(row, name=f"{given.name}:{row.channel}", take=given.name)
    return replace(row, name=given.name)
