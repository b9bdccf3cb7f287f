"""Imported by the process that commands are forked from, so that none pays for a first run.

A first run loads libraries, compiled kernels and fonts, and takes five times as long as the next.
"""

import contextlib
import gc
import os
import tempfile
from importlib import import_module
from unittest import mock

from helpers import FOREST, SMALL

import bearinglab

OTHER_MODULES = ("background", "bearinglab.cli.label", "bearinglab.cli.run", "mlflow.cli", "pytest")

with (
    tempfile.TemporaryDirectory() as folder,
    contextlib.chdir(folder),
    mock.patch.dict(os.environ, MLFLOW_TRACKING_URI="sqlite:///mlflow.db", BEARINGLAB_CACHE=folder),
):
    bearinglab.run(*SMALL, "workers=1", track=True)
    bearinglab.tune(*SMALL, *FOREST, "workers=1", "search.trials=1", "search.folds=1")
for name in OTHER_MODULES:
    import_module(name)
gc.freeze()
