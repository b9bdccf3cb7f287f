"""`bearinglab ui`."""

import argparse

from bearinglab.tracking.ui import serve_ui


def ui(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("bearinglab ui", description="Open the MLflow UI.")
    parser.add_argument("--port", type=int, default=5000, help="default: %(default)s")
    serve_ui(parser.parse_args(arguments).port)
