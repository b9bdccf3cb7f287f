"""The MLflow UI on this project's runs."""

import os
import socket
import sys

from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.progress import working
from bearinglab.tracking.store import open_store, tracking_uri


def serve_ui(port: int) -> None:
    """Replace this process with MLflow's server, on loopback only."""
    uri = tracking_uri()
    if uri.startswith(("http://", "https://")):
        raise BearingLabError("MLFLOW_TRACKING_URI names a server. Open that address in a browser.")
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except (OSError, OverflowError) as error:
        raise BearingLabError(
            f"Cannot listen on port {port}. Choose another with --port."
        ) from error
    with working("Starting the MLflow UI"):
        page = f"#/experiments/{open_store().experiment_id}/runs?workflowType=machine_learning"
    print(f"Open http://127.0.0.1:{port}/{page} in a few seconds. Ctrl-C stops it.", flush=True)
    # With its defaults the server starts 16 processes and takes five times as long.
    os.environ["MLFLOW_SERVER_ENABLE_JOB_EXECUTION"] = "false"
    os.environ["MLFLOW_BACKEND_STORE_URI"] = uri  # as an argument, `ps` would show its password
    options = ["--host=127.0.0.1", f"--port={port}", "--workers=1"]
    # Its log is a line per request, plus harmless tracebacks from features that we do not use.
    options.append("--uvicorn-opts=--log-level critical")
    os.environ["PYTHONWARNINGS"] = "ignore"
    os.execv(sys.executable, [sys.executable, "-m", "mlflow", "ui", *options])
