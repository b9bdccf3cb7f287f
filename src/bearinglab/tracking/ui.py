"""The MLflow UI on this project's runs."""

import os
import sys

from bearinglab.domain.errors import BearingLabError
from bearinglab.tracking.store import database_path, open_store, tracking_uri


def serve_ui(port: int) -> None:
    """Replace this process with MLflow's server, on loopback only."""
    uri = tracking_uri()
    if uri.startswith(("http://", "https://")):
        raise BearingLabError("MLFLOW_TRACKING_URI names a server. Open that address in a browser.")
    database = database_path()
    if database and not database.exists():
        open_store()
    print(f"Starting the MLflow UI at http://127.0.0.1:{port} (Ctrl-C stops it)", flush=True)
    # With its defaults the server starts 16 processes and takes five times as long.
    os.environ["MLFLOW_SERVER_ENABLE_JOB_EXECUTION"] = "false"
    options = ["--backend-store-uri", uri, "--host=127.0.0.1", f"--port={port}", "--workers=1"]
    os.execv(sys.executable, [sys.executable, "-m", "mlflow", "ui", *options])
