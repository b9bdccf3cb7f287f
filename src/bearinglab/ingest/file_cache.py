"""What was measured on each file, kept in the user's cache folder so that no file is read twice."""

import os
import sqlite3
import time
import zlib
from collections.abc import Container
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple, Self

from bearinglab.datasets.files import Entry
from bearinglab.support.storage import cache_dir, digest_of

PACKAGE = Path(__file__).parents[1]
READING_CODE = ("datasets", "domain", "dsp", "ingest")
ROWS_PER_WRITE = 200  # what an interrupted run loses at most
LOCK_WAIT_S = 2
KEEP_OTHER_VERSIONS_S = 30 * 86400


class Address(NamedTuple):
    """Which file, read in which way, and the state that the file was in."""

    key: bytes
    stamp: bytes

    @classmethod
    def of(cls, entry: Entry, ignored: Container[str]) -> Address | None:
        """None if the file cannot be reached. Take it before reading, in case the file grows.

        `ignored` are the entry's fields on which the stored content does not depend.
        """
        try:
            status = entry.path.stat()
        except OSError:
            return None
        said = [each for each in vars(entry).items() if each[1] and each[0] not in ignored]
        path = os.path.abspath(entry.path)  # noqa: PTH100 (several times as fast)
        key = blake2b(repr((path, said)).encode(), digest_size=16).digest()
        # A copy can bring its own time of modification, but not its time of change.
        return cls(key, b"%d %d %d" % (status.st_size, status.st_mtime_ns, status.st_ctime_ns))

    def checksum(self, content: bytes) -> int:
        """Differs if the file has changed, or the stored row is damaged."""
        return zlib.crc32(content, zlib.crc32(self.key + self.stamp))


class Cache:
    """Bytes by address. If it is damaged, locked or read-only, files are only read again."""

    def __init__(self, name: str, package: str) -> None:
        """`package` does the measuring. Editing its code starts a new cache."""
        self._path = cache_dir(name) / f"{_code_digest(package)}.sqlite"
        self._database: sqlite3.Connection | None = None
        self._unwritten: list[tuple[bytes, int, bytes]] = []

    def __enter__(self) -> Self:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._remove_other_versions()
            self._database = sqlite3.connect(self._path, timeout=LOCK_WAIT_S)
            self._database.execute("PRAGMA synchronous = OFF")  # the checksums cover a power cut
            self._database.execute(
                "CREATE TABLE IF NOT EXISTS files (key BLOB PRIMARY KEY, checksum, content BLOB)"
            )
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)
        return self

    def __exit__(self, *_: object) -> None:
        self._write()
        if self._database:
            self._database.close()

    def get(self, addresses: list[Address | None]) -> list[bytes | None]:
        """What is stored at each address, if it is whole and its file has not changed."""
        found: list[bytes | None] = [None] * len(addresses)
        if not self._database:
            return found
        query = "SELECT checksum, CAST(content AS BLOB) FROM files WHERE key = ?"
        try:
            with self._database:
                self._database.execute("BEGIN")  # one lock for all rows
                for position, address in enumerate(addresses):
                    row = address and self._database.execute(query, (address.key,)).fetchone()
                    if address and row and row[1] and row[0] == address.checksum(row[1]):
                        found[position] = row[1]
        except sqlite3.Error as error:
            self._give_up(error)
        return found

    def put(self, address: Address, content: bytes) -> None:
        """Replaces what was stored for an earlier state of the file."""
        self._unwritten.append((address.key, address.checksum(content), content))
        if len(self._unwritten) >= ROWS_PER_WRITE:
            self._write()

    def _write(self) -> None:
        rows, self._unwritten = self._unwritten, []
        if self._database and rows:
            try:
                with self._database:
                    self._database.executemany("REPLACE INTO files VALUES (?, ?, ?)", rows)
            except sqlite3.Error as error:
                self._give_up(error)

    def _give_up(self, error: Exception) -> None:
        if self._database:
            self._database.close()
        self._database = None
        # SQLite reports a damaged file with this very class, and a lock with a subclass.
        if type(error) is sqlite3.DatabaseError:
            with suppress(OSError):
                self._path.unlink()

    def _remove_other_versions(self) -> None:
        for other in set(self._path.parent.glob("*.sqlite")) - {self._path}:
            with suppress(OSError):
                if time.time() - other.stat().st_mtime > KEEP_OTHER_VERSIONS_S:
                    other.unlink()


@cache
def _code_digest(package: str) -> str:
    parts = (*READING_CODE, package)
    files = sorted(file for part in parts for file in (PACKAGE / part).rglob("*.py"))
    # A time that a file gives without a zone is taken in this computer's.
    return digest_of([zlib.crc32(file.read_bytes()) for file in files], time.tzname)[:16]
