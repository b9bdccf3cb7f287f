"""`bearinglab ui`."""

import argparse

from bearinglab.tracking.ui import serve_ui


def ui(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("bearinglab ui", description="Open the MLflow UI.")
    parser.add_argument("--port", type=int, default=5000, help="default: %(default)s")
    parser.add_argument("--sweep", help="the sweep whose curves to show (default: the latest)")
    options = parser.parse_args(arguments)
    serve_ui(options.port, options.sweep)
