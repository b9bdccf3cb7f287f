"""Writing results among a user's files: whole, and only over what is ours and unchanged."""

import json
import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock, Timeout

from bearinglab.support.errors import BearingLabError
from bearinglab.support.storage import cache_dir, digest_of, file_sha256, write_text

RECORD_VERSION = 2
REPLACED = ".bearinglab-replaced"


@dataclass
class Record:
    """What one command has written to one folder."""

    files: dict[str, list[str]] = field(default_factory=dict)
    """SHA-256 by name: two while a file is being replaced, none in format 1."""
    notes: dict[str, Any] = field(default_factory=dict)
    """Whatever else the command needs to know next time."""

    @classmethod
    def read(cls, path: Path) -> Record:
        """An empty record if there is no such file."""
        try:
            stored = json.loads(path.read_bytes())
            if stored["format_version"] == 1:
                notes = {key: stored[key] for key in ("sweep", "started")}
                return cls({name: [] for name in stored["files"]}, notes)
            if stored["format_version"] <= RECORD_VERSION:
                return cls(dict(stored["files"]), dict(stored["notes"]))
        except FileNotFoundError, NotADirectoryError:
            return cls()
        except (ValueError, KeyError, TypeError) as error:
            raise BearingLabError(
                f"{path} is not bearinglab's list of written files. "
                "Move it away, or use another folder."
            ) from error
        raise BearingLabError(f"{path} is from a later release. Upgrade bearinglab.")

    def save(self, path: Path) -> None:
        """Replaces `path` in one step."""
        stored = {"format_version": RECORD_VERSION, **asdict(self)}
        write_text(path, json.dumps(stored, indent=2) + "\n")


@dataclass(frozen=True)
class Outputs:
    """One command's files in a folder that may hold anything else as well.

    Example:
        outputs = Outputs(folder, folder / ".trend.json", "--output-dir")
        with outputs.reserved(["trend.csv"]):  # refuses before any work
            table = ...
            with outputs.writing() as scratch:
                write_csv(table, scratch / "trend.csv")
    """

    folder: Path
    record_path: Path
    option: str
    """How the user chooses another place."""
    looks_ours: Callable[[Path], bool] = lambda _: False
    """For a file that is not on record. A look proves nothing, so a copy is kept in `REPLACED`."""

    def record(self) -> Record:
        """What is on record now."""
        return Record.read(self.record_path)

    def note(self, **notes: Any) -> None:
        """Keep these JSON values in the record."""
        record = self.record()
        record.notes.update(notes)
        record.save(self.record_path)

    def check(self, names: Iterable[str]) -> None:
        """Refuse unless these files, and all in these subfolders, may be replaced."""
        record = self.record()
        for name in self._existing(names):
            path, digests = self.folder / name, record.files.get(name)
            if not path.is_file():
                cause = "it is not an ordinary file"
            elif digests and path.stat().st_size and file_sha256(path) not in digests:
                cause = "it has changed since bearinglab wrote it"
            elif digests is None and path.stat().st_size and not self.looks_ours(path):
                cause = "it is not as this command writes it"
            else:
                continue
            raise BearingLabError(
                f"This would overwrite {path}, and {cause}. "
                f"Move it away, or choose another {self.option}."
            )

    @contextmanager
    def reserved(self, names: Iterable[str]) -> Iterator[None]:
        """`check`, then keep other processes of this command out until the block ends."""
        lock_path = self.record_path.with_name(f".{self.record_path.stem.lstrip('.')}.lock")
        names = list(names)
        if not lock_path.exists():  # a refusal should leave nothing behind
            self.check(names)
        lock_path.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            try:
                # The system drops this lock when its process dies, however that happens.
                stack.enter_context(FileLock(lock_path, timeout=0, thread_local=False))
            except Timeout:
                raise BearingLabError(
                    f"Another bearinglab command is writing to {self.folder}. "
                    f"Wait for it, or choose another {self.option}."
                ) from None
            self.check(names)
            yield

    def remove(self, names: Iterable[str]) -> None:
        """Remove these files and subfolders, or none of them if `check` refuses one."""
        names = list(names)
        self.check(names)
        record = self.record()
        for name in self._existing(names):
            path = self.folder / name
            if not path.parent.resolve().is_relative_to(self.folder.resolve()):
                continue  # a record from elsewhere must not reach outside its folder
            self._copy_if_unproven(name, record)
            path.unlink()
            if path.parent != self.folder and not any(path.parent.iterdir()):
                path.parent.rmdir()
        record.files = {n: d for n, d in record.files.items() if (self.folder / n).exists()}
        record.save(self.record_path)

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Yield a scratch folder, whose files move into place if the block succeeds."""
        scratch = self.folder / f".partial-{self.record_path.stem.lstrip('.')}"
        shutil.rmtree(scratch, ignore_errors=True)  # left by a kill
        try:
            scratch.mkdir(parents=True)
            yield scratch
            self._move_in(scratch)
        except OSError as error:
            if error.errno is None:
                raise
            place = str(error.filename or scratch).replace(str(scratch), str(self.folder))
            raise OSError(error.errno, error.strerror, place) from error
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def _move_in(self, scratch: Path) -> None:
        new = {name: [file_sha256(scratch / name)] for name in files_under(scratch)}
        try:
            self.check(new)
        except BearingLabError as error:  # a file came or changed during the work
            saved = scratch.rename(self.folder / f"unsaved-{secrets.token_hex(2)}")
            raise BearingLabError(f"{error} The new files are in {saved}.") from None
        record = self.record()
        either = dict(new)
        for name in self._existing(new):
            self._copy_if_unproven(name, record)
            either[name] = [file_sha256(self.folder / name), *new[name]]
        # After a kill at any point, each file is still on record.
        Record(record.files | either, record.notes).save(self.record_path)
        for name in new:
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).replace(self.folder / name)
        Record(record.files | new, record.notes).save(self.record_path)

    def _existing(self, names: Iterable[str]) -> list[str]:
        found = []
        for name in names:
            path = self.folder / name
            if name.endswith("/") and path.is_dir():
                visible = (each for each in files_under(path) if not each.startswith("."))
                found += [name + each for each in visible]
            elif os.path.lexists(path):
                found.append(name)
        return list(dict.fromkeys(found))

    def _copy_if_unproven(self, name: str, record: Record) -> None:
        path = self.folder / name
        if not record.files.get(name) and path.stat().st_size:
            (self.folder / REPLACED).mkdir(exist_ok=True)
            shutil.copy(path, self.folder / REPLACED / f"{file_sha256(path)[:8]}-{path.name}")


def files_under(folder: Path) -> list[str]:
    """The names of all files below `folder`, relative to it."""
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if not p.is_dir())


@contextmanager
def reserved_file(path: Path, option: str, looks_ours: Callable[[Path], bool]) -> Iterator[Outputs]:
    """Reserve one file. Its record is in the user's cache, so nothing appears beside it."""
    with ExitStack() as stack:
        records = cache_dir("written")
        try:
            records.mkdir(parents=True, exist_ok=True)
            stack.enter_context(TemporaryDirectory(dir=records))
        except OSError:  # a read-only cache must not cost the results
            records = Path(stack.enter_context(TemporaryDirectory()))
        record_path = records / f"{digest_of(path.parent.resolve() / path.name)}.json"
        outputs = Outputs(path.parent, record_path, option, looks_ours)
        with outputs.reserved([path.name]):
            yield outputs


def starts_with(path: Path, *starts: str) -> bool:
    """Whether the file begins with one of these texts, whatever its line endings."""
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(max(map(len, starts))).startswith(starts)
