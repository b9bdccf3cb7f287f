"""Helpers shared by the tests."""

import contextlib
import io
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import numpy as np
import requests
from hydra import compose, initialize_config_dir

from bearinglab.cli.main import main
from bearinglab.config.build import build_part
from bearinglab.config.hydra_app import CONF
from bearinglab.domain.recording import Recording
from bearinglab.features.windowing import Windowing
from bearinglab.ingest.survey import Survey
from bearinglab.tracking.store import open_store

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
PROGRAMS = [str(BIN)]  # the folders that come first on PATH
SMALL = (
    "dataset.bearings_per_class=3",
    "dataset.seconds=2",
    "dataset.speeds_rpm=[1800]",
    "window.samples=4096",
    "repeats=2",
    "protocol.queries=4",
)
FOREST = ("classifier=forest", "strategy=entropy")
FEW_TREES = ("search.space.classifier.n_estimators.high=20",)  # for a search


def bearinglab(*arguments):
    """Run the command in this process, which spares the imports. Returns what it printed."""
    printed = io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["bearinglab", *map(str, arguments)]),
        contextlib.redirect_stdout(printed),
    ):
        main()
    return printed.getvalue()


def error_of(*arguments):
    """The message with which the command fails."""
    try:
        bearinglab(*arguments)
    except SystemExit as stop:
        assert isinstance(stop.code, str), stop.code
        return stop.code
    raise AssertionError("the command succeeded")


def shell(*command, check=True, **options):
    """Run an installed program in a process of its own."""
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, env=environment(), **options
    )
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


def environment():
    return os.environ | {"PATH": os.pathsep.join([*PROGRAMS, os.environ["PATH"]])}


def summary(folder):
    return json.loads((Path(folder) / "summary.json").read_text())


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def options(group):
    return sorted(path.stem for path in (CONF / group).glob("*.yaml"))


def table_classifiers():
    """All but those that read raw samples and need an extra; see test_baselines.py."""
    return [name for name in options("classifier") if name not in ("cnn", "minirocket")]


def composed(*overrides):
    with initialize_config_dir(str(CONF), version_base="1.3"):
        return compose("config", list(overrides))


def built(group, option, *overrides):
    return build_part(composed(f"{group}={option}", *overrides), group)


@dataclass
class Listed:
    items: list

    def recordings(self):
        return self.items


def noise(name, label="a", n=2000, rate_hz=1000, seed=None, **more):
    seed = list(name.encode()) if seed is None else seed
    samples = np.random.default_rng(seed).standard_normal(n)
    return Recording(name=name, samples=samples, rate_hz=rate_hz, label=label, **more)


def surveyed(recordings, samples=4096, **window):
    return Survey(Listed(recordings), Windowing(samples=samples, **window))


def blobs(n_per_class=30, n_classes=3, n_features=4, spread=1.0, seed=0):
    rng = np.random.default_rng(seed)
    labels = np.repeat(np.arange(n_classes), n_per_class)
    centres = 3 * np.eye(n_classes, n_features)
    return centres[labels] + spread * rng.standard_normal((len(labels), n_features)), labels


@contextlib.contextmanager
def started(*command, **variables):
    """A program in the background, with its output in `.log`. It is ended with its children."""
    with tempfile.NamedTemporaryFile("w") as log:
        process = subprocess.Popen(
            list(map(str, command)),
            env=environment() | variables,
            stdout=log,
            stderr=log,
            start_new_session=True,
            # A shell that runs the tests in the background would hand down an ignored Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        process.log = Path(log.name)
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def wait_until(condition, process, patience_s=120):
    deadline = time.monotonic() + patience_s
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline, process.log.read_text()
        time.sleep(0.01)


def answers(url):
    with contextlib.suppress(requests.ConnectionError):
        return requests.get(url, timeout=30).ok
    return False


def all_runs():
    store = open_store()
    return store.client.search_runs([store.experiment_id], order_by=["start_time"])
