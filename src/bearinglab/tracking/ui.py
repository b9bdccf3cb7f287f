"""The MLflow UI on this project's runs."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import ExitStack

from bearinglab.domain.errors import BearingLabError
from bearinglab.support.progress import working
from bearinglab.support.urls import without_credentials
from bearinglab.tracking.session import DEFAULTS, NO_TELEMETRY
from bearinglab.tracking.store import open_store, tracking_uri
from bearinglab.tracking.views import saved_views


def serve_ui(port: int, sweep: str | None = None) -> None:
    """Run MLflow's server on loopback until it ends or is interrupted.

    The first address that it prints shows the curves of `sweep`, by default the latest. If a
    server holds the runs, the addresses are that server's and none is started.
    """
    uri = tracking_uri()
    if uri.startswith(("http://", "https://")):
        print(_addresses(without_credentials(uri).rstrip("/"), saved_views(open_store(), sweep)))
        return
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except (OSError, OverflowError) as error:
        raise BearingLabError(
            f"Cannot listen on port {port}. Choose another with --port."
        ) from error
    with ExitStack() as stack:
        with working("Starting the MLflow UI"):
            pages = saved_views(open_store(), sweep)
            server = _started(uri, port)
            stack.callback(server.wait)  # so that the port is free when the command ends
            stack.callback(server.terminate)
            while server.poll() is None and not _listens(port):
                time.sleep(0.1)
        if server.poll() is None:
            print(
                _addresses(f"http://127.0.0.1:{port}", pages),
                "Ctrl-C stops it.",
                sep="\n",
                flush=True,
            )
        if server.wait():
            raise BearingLabError("MLflow's server stopped. Run `mlflow ui` to see why.")


def _addresses(server: str, pages: Mapping[str, str]) -> str:
    return "\n".join(f"{title}:\n  {server}/{page}" for title, page in pages.items())


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _started(uri: str, port: int) -> subprocess.Popen[bytes]:
    variables = {
        **DEFAULTS,
        **os.environ,
        **NO_TELEMETRY,
        # With its defaults the server starts 16 processes and takes five times as long.
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "MLFLOW_BACKEND_STORE_URI": uri,  # as an argument, `ps` would show its password
    }
    options = ["--host=127.0.0.1", f"--port={port}", "--workers=1"]
    # Its log is a line per request, plus harmless tracebacks from features that we do not use.
    command = [sys.executable, "-m", "mlflow", "ui", *options]
    return subprocess.Popen(
        command, env=variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
