"""A user's own recordings: a folder, or a manifest that lists them."""

import os
from collections.abc import Iterator
from dataclasses import asdict
from functools import cached_property
from operator import itemgetter
from pathlib import Path

from bearinglab.datasets.files_entry import Entry, spelt_alike
from bearinglab.datasets.files_folder import Listing, list_folder, own_manifest, some_of
from bearinglab.datasets.manifest import manifest_table, read_manifest
from bearinglab.datasets.signal_options import SignalOptions
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Recording

__all__ = ["Entry", "Files", "manifest_table"]

MOST_UNREADABLE = 20


class Files:
    """A folder or a manifest as a dataset.

    Parameters
    ----------
    path : the folder or the manifest
    skip_unlabelled : if some recordings have a label, `recordings` gives only those
    rate_hz, rpm, bearing_type, channel, units, sensitivity, pattern, tacho, pulses_per_turn :
        see `SignalOptions`. With `channel="all"` or `"each"`, every channel is a recording, and
        those of one file share a take

    Examples
    --------
    >>> import numpy as np
    >>> np.save("fan_1480.npy", np.sin(np.arange(2000)))
    >>> files = Files(".", rate_hz=1000, pattern="{machine}_{rpm}")
    >>> [(each.machine, each.shaft_rpm, each.seconds) for each in files.recordings()]
    [('fan', 1480.0, 2.0)]
    """

    def __init__(
        self,
        path: str | Path | None,
        rate_hz: float | None = None,
        rpm: float | None = None,
        bearing_type: str | int | None = None,
        channel: str | int | None = None,
        *,
        units: str | None = None,
        sensitivity: str | None = None,
        pattern: str | None = None,
        tacho: str | int | None = None,
        pulses_per_turn: float | None = None,
        skip_unlabelled: bool = False,
    ) -> None:
        self._path = "" if path is None else str(path)
        self.options = SignalOptions(
            rate_hz, rpm, bearing_type, channel, units, sensitivity, pattern, tacho, pulses_per_turn
        )
        self.skip_unlabelled = skip_unlabelled
        self._allow_missing = False

    @classmethod
    def with_options(
        cls, path: str | Path, options: SignalOptions, *, allow_missing: bool = False
    ) -> Files:
        """For a caller that holds the options as one object. See also `read_manifest`."""
        files = cls(path, **asdict(options))
        files._allow_missing = allow_missing
        return files

    @cached_property
    def path(self) -> Path:
        if not self._path:
            raise BearingLabError("dataset.path is not set. Give a folder or a manifest.")
        return Path(os.path.abspath(Path(self._path).expanduser()))  # noqa: PTH100 (keeps links)

    @cached_property
    def manifest(self) -> Path | None:
        if not self.path.exists():
            raise BearingLabError(f"{self.path} does not exist. Give a folder or a manifest.")
        return own_manifest(self.path) if self.path.is_dir() else self.path

    def entries(self) -> list[Entry]:
        """Reads no samples."""
        return list(self._entries)

    @cached_property
    def listing(self) -> Listing:
        """All that the folder holds, whatever its manifest lists."""
        return list_folder(self.path, self.options) if self.path.is_dir() else Listing([], [])

    @cached_property
    def left_out(self) -> Listing:
        """What the folder holds besides `entries`."""
        if not (self.manifest and self.path.is_dir()):
            return Listing([], self.listing.passed_over)
        rest = list_folder(self.path, self.options, {str(entry.path) for entry in self._entries})
        # A listed file may also be reached through a link.
        listed = {entry.path.resolve() for entry in self._entries} if rest.entries else set()
        unlisted = [entry for entry in rest.entries if entry.path.resolve() not in listed]
        return Listing(unlisted, rest.passed_over)

    def notices(self) -> list[str]:
        """Which files `recordings` leaves out, and why."""
        notices = self.left_out.notices()
        if names := [entry.name for entry in self.left_out.entries]:
            notices.append(f"Not in the manifest, so left out: {some_of(names)}. Add their rows.")
        if len(self._wanted()) < len(self._entries):
            names = [entry.name for entry in self._entries if entry.label is None]
            notices.append(f"Without a label, so left out: {some_of(names)}.")
        return notices

    def recordings(self) -> Iterator[Recording]:
        """One at a time. Files that cannot be read are reported together, at the end."""
        problems = []
        for entry in self._wanted():
            try:
                yield from map(itemgetter(1), entry.read_each())
            except BearingLabError as error:
                problems.append(f"Row {entry.row}: {error}" if entry.row else str(error))
                if len(problems) == MOST_UNREADABLE:
                    problems.append("Stopped here. `bearinglab manifest` checks every file.")
                    break
        if problems:
            heading = f"Cannot read every recording of {self.manifest or self.path}:"
            raise BearingLabError("\n  ".join([heading, *problems]))

    def __length_hint__(self) -> int:
        return len(self._wanted())

    def _wanted(self) -> list[Entry]:
        labelled = [entry for entry in self._entries if entry.label is not None]
        return labelled if labelled and self.skip_unlabelled else self._entries

    @cached_property
    def _entries(self) -> list[Entry]:
        if self.manifest:
            return spelt_alike(
                list(
                    map(
                        self.options.complete,
                        read_manifest(self.manifest, allow_missing=self._allow_missing),
                    )
                )
            )
        if not self.listing.entries:
            problem = (
                f"{self.path} holds no recordings. Give a folder of vibration files, or a manifest."
            )
            raise BearingLabError(" ".join([problem, *self.listing.notices()]))
        return self.listing.entries
