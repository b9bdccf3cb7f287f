"""Opening the MLflow store, and creating it safely."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from filelock import FileLock

from bearinglab.domain.errors import BearingLabError, install_command, require_choice
from bearinglab.support.interrupts import release_databases
from bearinglab.support.storage import written_whole
from bearinglab.support.text import encodable
from bearinglab.support.urls import is_well_formed, sqlite_parts, without_credentials
from bearinglab.tracking.repair import close_abandoned_runs, follow_moved_folder
from bearinglab.tracking.session import mlflow_session

DATABASES = ("sqlite", "postgresql", "mysql", "mssql")  # those that MLflow supports
# What SQLAlchemy passes on to SQLite. It would drop any other option, such as mode=ro.
SQLITE_OPTIONS = (
    "timeout",
    "isolation_level",
    "detect_types",
    "check_same_thread",
    "cached_statements",
)
SERVER_PATIENCE_S = 15
MAX_CAUSE_CHARACTERS = 300


class TrackingError(BearingLabError):
    pass


@dataclass(frozen=True)
class Store:
    uri: str
    client: Any
    experiment_id: str


def database_path() -> Path | None:
    """The SQLite file that holds the runs, or None if a server does."""
    parts = sqlite_parts(tracking_uri())
    return parts[0] if parts else None


def tracking_uri() -> str:
    """Where the runs are kept. A SQLite file is named by its absolute path."""
    uri = os.environ.get("MLFLOW_TRACKING_URI")
    if not uri:
        # `dvc exp run --temp` works in a folder that it deletes, and names the real one here.
        return _sqlite_uri(Path(os.environ.get("DVC_ROOT", "."), "mlflow.db").absolute())
    if not (parts := sqlite_parts(uri)):
        return uri
    path, query = parts
    for option in query:
        require_choice("An option in MLFLOW_TRACKING_URI", option, SQLITE_OPTIONS)
    return f"{_sqlite_uri(path)}?{urlencode(query)}".removesuffix("?")


def open_store() -> Store:
    database, uri = database_path(), tracking_uri()
    with store_errors(), FileLock(f"{database}.lock") if database else nullcontext():
        if database and not (database.exists() and database.stat().st_size):
            _create_database(database)
        client = _client(uri)
        if database:
            follow_moved_folder(database, database.parent / "mlruns")
        artifacts = (database.parent / "mlruns").as_uri() if database else None
        experiment_id = _experiment_id(client, artifacts)
        close_abandoned_runs(client, experiment_id)
        return Store(uri, client, experiment_id)


@contextmanager
def store_errors() -> Iterator[None]:
    """A session with MLflow, in which whatever it or its store raises is a `TrackingError`."""
    with mlflow_session():
        from mlflow.exceptions import MlflowException
        from sqlalchemy.exc import SQLAlchemyError

        try:
            yield
        except (MlflowException, SQLAlchemyError, sqlite3.Error, OSError) as error:
            place = database_path() or without_credentials(tracking_uri())
            raise TrackingError(
                f"Cannot use the MLflow store at {place}: {_cause(error)}. "
                "Check MLFLOW_TRACKING_URI, the server and the free disk space."
            ) from error
        except KeyboardInterrupt as interrupt:
            release_databases(interrupt)
            raise


def _cause(error: Exception) -> str:
    import requests

    if isinstance(error.__context__, requests.ConnectionError | requests.Timeout):
        is_refused_certificate = isinstance(error.__context__, requests.exceptions.SSLError)
        return "no secure connection" if is_refused_certificate else "the server does not answer"
    first_line = str(error).strip().split("\n")[0]
    return without_credentials(first_line)[:MAX_CAUSE_CHARACTERS].rstrip(".")


def _client(uri: str) -> Any:
    from mlflow import MlflowClient

    if not is_well_formed(uri):  # MLflow's own error would quote pieces of the password
        raise TrackingError(
            "MLFLOW_TRACKING_URI is not a valid URL, such as http://host:5000. "
            "Percent-encode any /, ?, # or @ in its user and password."
        )
    try:
        _require_answer(uri)
        return MlflowClient(uri, registry_uri=uri)
    except ImportError as error:
        raise TrackingError(
            f"MLFLOW_TRACKING_URI needs a database driver ({error}). Start the URL with "
            f"postgresql+psycopg://, and install the `cluster` extra: {install_command('cluster')}"
        ) from error


def _require_answer(uri: str) -> None:
    """Try once. MLflow retries a dead database for 100 s, and waits minutes on a silent server."""
    import requests
    from sqlalchemy import NullPool, create_engine

    if uri.startswith(DATABASES):
        try:
            engine = create_engine(uri, poolclass=NullPool)
        except ValueError as error:
            raise TrackingError(f"MLFLOW_TRACKING_URI has a bad option: {error}.") from error
        engine.connect().close()
    elif uri.startswith(("http://", "https://")):
        # Other failures are left to MLflow, which knows the user's certificates and tokens.
        with suppress(requests.RequestException):
            try:
                requests.head(uri, timeout=SERVER_PATIENCE_S)
            except requests.Timeout as error:
                raise TimeoutError("the server does not answer") from error


def _sqlite_uri(path: Path) -> str:
    if encodable(str(path)) != str(path):
        raise TrackingError(
            f"MLflow cannot keep runs in {path}, whose name is not UTF-8. "
            "Rename the folder, or set MLFLOW_TRACKING_URI."
        )
    # Unquoted, a "?" in a folder's name would end the path.
    return "sqlite:///" + quote(path.as_posix(), safe="/:")


def _create_database(path: Path) -> None:
    """MLflow cannot reopen a half-created database, so it is built aside."""
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    with written_whole(path) as scratch:
        store = SqlAlchemyStore(_sqlite_uri(scratch), (path.parent / "mlruns").as_uri())
        store.engine.dispose()


def _experiment_id(client: Any, artifact_location: str | None) -> str:
    from mlflow.exceptions import MlflowException

    name = os.environ.get("MLFLOW_EXPERIMENT_NAME") or "bearinglab"
    if client.get_experiment_by_name(name) is None:
        try:
            # The tag makes the UI open on runs rather than on its language-model pages.
            tags = {"mlflow.experimentKind": "custom_model_development"}
            client.create_experiment(name, artifact_location, tags)
        except MlflowException as error:
            if error.error_code != "RESOURCE_ALREADY_EXISTS":  # another machine was quicker
                raise
    experiment = client.get_experiment_by_name(name)
    if experiment.lifecycle_stage == "deleted":
        # A deleted experiment blocks its name; renaming it keeps its runs deleted and restorable.
        client.restore_experiment(experiment.experiment_id)
        client.rename_experiment(experiment.experiment_id, f"{name} ({experiment.experiment_id})")
        client.delete_experiment(experiment.experiment_id)
        return _experiment_id(client, artifact_location)
    return str(experiment.experiment_id)
