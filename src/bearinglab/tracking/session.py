"""MLflow's process-wide settings, in force only while bearinglab calls it."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from bearinglab.support.environment import quiet_loggers, temporary_variables

NO_TELEMETRY = {"MLFLOW_DISABLE_TELEMETRY": "true"}
# The user's own values of these win.
DEFAULTS = {
    "MLFLOW_CONFIGURE_LOGGING": "false",  # on import, it would replace SQLAlchemy's handlers too
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    # By default MLflow retries a dead server for about four minutes.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "3",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    # PostgreSQL's driver would wait minutes for a host that is switched off.
    "PGCONNECT_TIMEOUT": "10",
}
LOGGERS = ("mlflow", "alembic", "sqlalchemy.pool")  # their errors reach us as exceptions

# Sessions that overlapped in two threads would put back each other's settings.
_one_thread_at_a_time = threading.RLock()


@contextmanager
def mlflow_session() -> Iterator[None]:
    """Import and call MLflow without telemetry, and without its log unless the user asks for it."""
    with _one_thread_at_a_time:
        variables = {name: os.environ.get(name, value) for name, value in DEFAULTS.items()}
        wants_log = "MLFLOW_LOGGING_LEVEL" in os.environ
        if wants_log:
            del variables["MLFLOW_CONFIGURE_LOGGING"]
        with (
            temporary_variables(variables | NO_TELEMETRY),
            quiet_loggers(*(() if wants_log else LOGGERS)),
        ):
            _drop_telemetry_client()
            yield


def _drop_telemetry_client() -> None:
    """MLflow makes its sender on import, which in a model server comes before any code of ours."""
    from mlflow.telemetry import get_telemetry_client, set_telemetry_client

    if get_telemetry_client() is not None:
        variables = dict(os.environ)
        set_telemetry_client()  # reads the switch again, and removes a variable of its own
        os.environ.update(variables)
