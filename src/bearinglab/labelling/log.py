"""Everything an analyst did, in an SQLite file that only ever grows."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import astuple, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from bearinglab.domain.errors import BearingLabError
from bearinglab.support.storage import written_whole

LOG_NAME = "labels.sqlite"
SCHEMA_VERSION = 2
FIRST_SCHEMA = """
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    kind TEXT NOT NULL,
    text TEXT,
    digest TEXT,
    name TEXT,
    undoes INTEGER UNIQUE REFERENCES events,
    saw_guess INTEGER NOT NULL
);
CREATE TRIGGER no_update BEFORE UPDATE ON events
    BEGIN SELECT RAISE(ABORT, 'the label log is append-only'); END;
CREATE TRIGGER no_delete BEFORE DELETE ON events
    BEGIN SELECT RAISE(ABORT, 'the label log is append-only'); END;
"""
# Step n leads from version n to the next. A new log takes them all.
MIGRATIONS = [FIRST_SCHEMA, "ALTER TABLE events ADD COLUMN subject TEXT;"]

ClassChange = Literal["rename", "merge", "remove"]
Kind = Literal["preset", "class", "label", "skip", "note", "correction", "undo"] | ClassChange


class LogError(BearingLabError):
    pass


@dataclass(frozen=True)
class Event:
    """One row of the log; docs/labelling.md describes the columns."""

    kind: Kind
    text: str | None = None
    digest: str | None = None
    name: str | None = None
    undoes: int | None = None
    saw_guess: bool = False
    subject: str | None = None
    time: str = ""
    id: int | None = None


COLUMNS = "kind, text, digest, name, undoes, saw_guess, subject, time, id"


class LabelLog:
    """One process holds a log at a time, and its threads must take turns."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / LOG_NAME
        with self._errors(), ExitStack() as opened:
            folder.mkdir(parents=True, exist_ok=True)
            # The system drops this lock when its process dies, however that happens.
            opened.enter_context(FileLock(f"{self.path}.lock", timeout=0, thread_local=False))
            if not self.path.exists():
                self._create()
            self._database = sqlite3.connect(
                self.path, isolation_level=None, check_same_thread=False
            )
            opened.callback(self._database.close)
            # No write-ahead log: the one file is then always complete, and safe to copy.
            self._database.execute("PRAGMA synchronous = EXTRA")
            _migrate(self._database, self._checked_version())
            self.close = opened.pop_all().close

    def events(self) -> list[Event]:
        with self._errors():
            rows = self._database.execute(f"SELECT {COLUMNS} FROM events ORDER BY id")
            return [Event(*row) for row in rows]

    def append(self, event: Event) -> Event:
        """Returns the event with its id and time, once it is on disk."""
        event = replace(event, time=datetime.now(UTC).isoformat(timespec="milliseconds"))
        with self._errors():
            insert = f"INSERT INTO events ({COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
            return replace(event, id=self._database.execute(insert, astuple(event)).lastrowid)

    def _create(self) -> None:
        """In one step, so that a log without its table can only be a damaged one."""
        with written_whole(self.path) as scratch, closing(sqlite3.connect(scratch)) as new:
            _migrate(new, 0)

    def _checked_version(self) -> int:
        (version,) = self._database.execute("PRAGMA user_version").fetchone()
        if version > SCHEMA_VERSION:
            raise LogError(
                f"{self.path} is in label log format {version}; this release reads up to "
                f"{SCHEMA_VERSION}. Upgrade bearinglab."
            )
        if version == 0:
            raise sqlite3.DatabaseError("it is empty, or another program's")
        (page_bytes,) = self._database.execute("PRAGMA page_size").fetchone()
        if self.path.stat().st_size % page_bytes:  # SQLite would read the rest as zeros
            raise sqlite3.DatabaseError("it is cut short")
        if self._database.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
            raise sqlite3.DatabaseError("it is damaged")
        return int(version)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except Timeout:
            raise LogError(
                f"Another `bearinglab label` is using {self.path}. Use its page, or stop it."
            ) from None
        except (OSError, sqlite3.OperationalError) as error:
            cause = getattr(error, "strerror", None) or error
            raise LogError(
                f"Cannot write the label log {self.path}: {cause}. Check its place, its "
                "permissions and the free disk space, or keep the log elsewhere with --work-dir."
            ) from error
        except sqlite3.DatabaseError as error:
            raise LogError(
                f"{self.path} is not a readable label log ({error}). "
                "Restore it from a backup, or go on from the last export: give its labels.csv "
                "as the source, with another --work-dir."
            ) from error


def _migrate(database: sqlite3.Connection, version: int) -> None:
    """In one transaction, so that a kill leaves the old version or the new."""
    if steps := "".join(MIGRATIONS[version:]):
        database.executescript(f"BEGIN; {steps} PRAGMA user_version = {SCHEMA_VERSION}; COMMIT;")
