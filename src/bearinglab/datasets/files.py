"""A user's own recordings: a folder, or a manifest that lists them."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from bearinglab.datasets.files_entry import Entry
from bearinglab.datasets.files_folder import entries_under, folder_entries, own_manifest
from bearinglab.datasets.manifest import manifest_table, read_manifest
from bearinglab.domain.bearing import FaultOrders
from bearinglab.domain.errors import BearingLabError, require_number
from bearinglab.domain.recording import Recording

__all__ = ["Entry", "Files", "manifest_table"]

MOST_UNREADABLE = 20


class Files:
    """Rate, speed, bearing type and channel fill in what the manifest or a file leaves open.

    With `skip_unlabelled`, `recordings` gives only those with a label, if there are any.
    """

    def __init__(
        self,
        path: str | Path | None,
        rate_hz: float | None = None,
        rpm: float | None = None,
        bearing_type: str | int | None = None,
        channel: str | int | None = None,
        *,
        skip_unlabelled: bool = False,
    ) -> None:
        for name, value in (("The sampling rate", rate_hz), ("The shaft speed", rpm)):
            if value is not None:
                require_number(name, value)
        self._path = "" if path is None else str(path)
        self.rate_hz, self.rpm = rate_hz, rpm
        self.orders = None if bearing_type is None else FaultOrders.parse(str(bearing_type))
        self.channel = None if channel is None else str(channel)
        self.skip_unlabelled = skip_unlabelled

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

    def unlisted(self) -> list[Entry]:
        """The recordings of a folder that its own manifest leaves out."""
        if not (self.manifest and self.path.is_dir()):
            return []
        listed = {entry.path.resolve() for entry in self._entries}
        return self._filled([e for e in entries_under(self.path) if e.path.resolve() not in listed])

    def unlisted_notices(self) -> list[str]:
        if not (names := [entry.name for entry in self.unlisted()]):
            return []
        more = f" and {len(names) - 5} more" if names[5:] else ""
        return [f"Not in the manifest, so left out: {', '.join(names[:5])}{more}. Add their rows."]

    def recordings(self) -> Iterator[Recording]:
        """One at a time. Files that cannot be read are reported together, at the end."""
        problems = []
        for entry in self._wanted():
            try:
                yield entry.read()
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
        found = read_manifest(self.manifest) if self.manifest else folder_entries(self.path)
        return self._filled(found)

    def _filled(self, found: list[Entry]) -> list[Entry]:
        return [
            replace(
                entry,
                channel=entry.channel or self.channel,
                rate_hz=entry.rate_hz or self.rate_hz,
                shaft_rpm=entry.shaft_rpm or self.rpm,
                rpm_is_default=entry.shaft_rpm is None and self.rpm is not None,
                orders=entry.orders or self.orders,
            )
            for entry in found
        ]
