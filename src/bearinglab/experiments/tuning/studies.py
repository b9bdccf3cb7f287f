"""Opening and sharing a stored Optuna study."""

import time
import uuid
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import optuna
from filelock import FileLock
from optuna.exceptions import ExperimentalWarning, StorageInternalError, UpdateFinishedTrialError
from optuna.storages import RDBStorage
from optuna.trial import FrozenTrial, TrialState
from sqlalchemy import NullPool, create_engine, func, select
from sqlalchemy.exc import IntegrityError, ProgrammingError, SQLAlchemyError

from bearinglab.domain.errors import BearingLabError, install_command
from bearinglab.support.environment import quiet_loggers
from bearinglab.support.process import has_died
from bearinglab.support.storage import written_whole
from bearinglab.support.urls import sqlite_parts, without_credentials

STUDY_VERSION = 1
CONNECT_TIMEOUT_S = 10  # PostgreSQL's drivers would wait minutes for a silent host
HEARTBEAT_S = 60  # another machine's trial counts as dead after twice this long
POSTGRES_LOCK = 0x62656172  # any number that other programs are unlikely to use


class _Storage(RDBStorage):
    def record_heartbeat(self, trial_id: int) -> None:
        # An error would end the heartbeat's thread with a traceback; the trial reports it anyway.
        with suppress(StorageInternalError):
            super().record_heartbeat(trial_id)


@contextmanager
def opened_study(storage: str | None, name: str, fingerprint: str) -> Iterator[optuna.Study]:
    """Without a `storage`, the study is in memory. Optuna says nothing while it is open."""
    with (
        quiet_loggers("optuna", "alembic"),
        warnings.catch_warnings(action="ignore", category=ExperimentalWarning),
    ):
        if storage is None:
            yield optuna.create_study(study_name=name, direction="maximize")
        else:
            with _stored_study(storage, name, fingerprint) as study:
                yield study


@contextmanager
def _stored_study(storage: str, name: str, fingerprint: str) -> Iterator[optuna.Study]:
    try:
        study = optuna.create_study(
            storage=_storage(storage), study_name=name, direction="maximize", load_if_exists=True
        )
        if study.user_attrs.get("format_version", STUDY_VERSION) > STUDY_VERSION:
            raise BearingLabError(f"Study {name} is from a later release. Upgrade bearinglab.")
        if study.user_attrs.get("fingerprint", fingerprint) != fingerprint:
            raise BearingLabError(
                f"Study {name} was made with other settings or data, so its trials cannot be "
                "compared with new ones. Choose another search.study."
            )
        study.set_user_attr("format_version", STUDY_VERSION)
        study.set_user_attr("fingerprint", fingerprint)
        yield study
    except (SQLAlchemyError, StorageInternalError) as error:
        cause = str(error.__cause__ or error).strip().split("\n")[0]
        raise BearingLabError(
            f"Cannot use the study storage {without_credentials(storage)}: {cause}. "
            "Check search.storage, the server and the free disk space."
        ) from error


@contextmanager
def one_worker_at_a_time(storage: str | None) -> Iterator[None]:
    """Keep the storage's other workers out of such blocks. The lock ends with its process."""
    if storage is None:
        yield
    elif storage.startswith("postgresql") and "://" in storage:
        engine = create_engine(storage, poolclass=NullPool, **_engine_options(storage))
        with engine.begin() as connection:
            connection.execute(select(func.pg_advisory_xact_lock(POSTGRES_LOCK)))
            yield
    else:
        # Other servers have no such lock in common, but their workers share the working folder.
        path, _ = _sqlite_file(storage) or (Path("optuna"), {})
        with FileLock(f"{path}.lock"):
            yield


def identity(study: optuna.Study) -> tuple[str, int | None]:
    """An id that no namesake shares, and when any trials from before that id began, in ms."""
    if known := study.user_attrs.get("id"):
        return known, None
    study.set_user_attr("id", new := uuid.uuid4().hex)
    starts = [trial.datetime_start for trial in study.trials if trial.datetime_start]
    return new, int(1000 * min(starts).timestamp()) if starts else None


def counted_trials(study: optuna.Study) -> list[FrozenTrial]:
    """Trials that are done or under way. Those of dead processes are failed, to be made up for."""
    optuna.storages.fail_stale_trials(study)
    # A trial names its process just after it starts, so one that stays nameless was cut off.
    nameless = {trial.number for trial in _running(study) if "process" not in trial.user_attrs}
    for _ in range(50):
        if not nameless:
            break
        time.sleep(0.1)
        nameless &= {trial.number for trial in _running(study) if "process" not in trial.user_attrs}
    for trial in _running(study):
        if trial.number in nameless or has_died(trial.user_attrs.get("process", "")):
            with suppress(UpdateFinishedTrialError, ValueError):  # another worker was quicker
                study.tell(trial.number, state=TrialState.FAIL)
    return [trial for trial in study.get_trials(deepcopy=False) if trial.state != TrialState.FAIL]


def _running(study: optuna.Study) -> list[FrozenTrial]:
    return study.get_trials(deepcopy=False, states=[TrialState.RUNNING])


def _storage(location: str) -> RDBStorage:
    if not (parts := _sqlite_file(location)):
        return _server_storage(location)
    path, query = parts
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{path}.lock"):
        if not path.exists():
            with written_whole(path) as scratch:
                _sqlite_storage(scratch, {}).engine.dispose()
    return _sqlite_storage(path, query)


def _sqlite_file(location: str) -> tuple[Path, Mapping[str, str]] | None:
    """The file and its options, or None for a server."""
    return sqlite_parts(location) or (
        None if "://" in location else (Path(location).absolute(), {})
    )


def _engine_options(url: str) -> dict[str, Any]:
    needs_timeout = url.startswith("postgresql") and "connect_timeout=" not in url
    return {"connect_args": {"connect_timeout": CONNECT_TIMEOUT_S}} if needs_timeout else {}


def _sqlite_storage(path: Path, query: Mapping[str, str]) -> RDBStorage:
    options = urlencode({"timeout": "60", **query, "uri": "true"})
    url = f"sqlite:///file:{quote(quote(path.as_posix()))}?{options}"
    return _Storage(url, heartbeat_interval=HEARTBEAT_S)


def _server_storage(url: str) -> RDBStorage:
    engine = _engine_options(url)
    try:
        # Workers that start together race to create the tables; the losers try again.
        for _ in range(5):
            with suppress(IntegrityError, ProgrammingError, RuntimeError):
                return _Storage(url, engine, heartbeat_interval=HEARTBEAT_S)
            time.sleep(1)
        return _Storage(url, engine, heartbeat_interval=HEARTBEAT_S)
    except ImportError as error:
        raise BearingLabError(
            "search.storage needs a database driver. Start the URL with postgresql+psycopg://, "
            f"and install the driver with: {install_command('cluster')}"
        ) from error
