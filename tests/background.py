"""Commands in processes of their own, forked from one that has done the imports and a first run."""

import contextlib
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
from dataclasses import dataclass
from importlib.metadata import entry_points
from multiprocessing.connection import Client, Listener
from pathlib import Path
from unittest import mock

import helpers
from helpers import answers, environment, free_port, wait_until

FORKSERVER = multiprocessing.get_context("forkserver")
FORKSERVER.set_forkserver_preload(["warm_up"])
TESTS = Path(__file__).parent


@dataclass
class Command:
    """The part of `subprocess.Popen` that the tests use. `log` holds the output."""

    process: multiprocessing.Process
    log: Path

    @property
    def pid(self):
        return self.process.pid

    def poll(self):
        return self.process.exitcode

    def wait(self, timeout=120):
        self.process.join(timeout)
        assert self.poll() is not None, self.log.read_text()
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def kill(self):
        self.process.kill()

    def terminate(self):
        self.process.terminate()


@contextlib.contextmanager
def forked(*arguments, program="bearinglab", folder=".", **variables):
    """Like `started(program, ...)`. Not for joblib sweeps, whose workers need a real exit."""
    with tempfile.NamedTemporaryFile("w") as log:
        given = ([program, *map(str, arguments)], environment() | variables, folder, log.name)
        process = FORKSERVER.Process(target=_command, args=given)
        # Before Python 3.12.8 the fork server ignores this process's import path.
        with mock.patch.dict(os.environ, PYTHONPATH=f"{TESTS}{os.pathsep}{TESTS / 'startup'}"):
            process.start()
        try:
            yield Command(process, Path(log.name))
        finally:
            process.kill()
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.join()


@contextlib.contextmanager
def forked_on_path():
    """Meanwhile, a `bearinglab` that another program starts is forked too."""

    def serve():
        while request := (connection := listener.accept()).recv():
            arguments, variables, folder = request
            with connection, forked(*arguments, folder=folder, **variables) as command:
                connection.send((command.wait(600), command.log.read_text()))

    with tempfile.TemporaryDirectory() as programs, Listener() as listener:
        relay = Path(programs, "bearinglab")
        relay.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{TESTS / "relay.py"}" "$@"\n')
        relay.chmod(0o755)
        server = threading.Thread(target=serve, daemon=True)
        server.start()
        with (
            mock.patch.object(helpers, "PROGRAMS", [programs, *helpers.PROGRAMS]),
            mock.patch.dict(os.environ, RELAY_ADDRESS=listener.address),
        ):
            yield
        with Client(listener.address) as connection:
            connection.send(None)
        server.join()


@contextlib.contextmanager
def mlflow_server(database):
    """A real tracking server on loopback. It keeps the artifacts of a new experiment.

    `database` is a URL, or a SQLite file of which it uses a copy.
    """
    if isinstance(database, Path):
        shutil.copy(database, "server.db")
        database = "sqlite:///server.db"
    port = free_port()
    options = [f"--backend-store-uri={database}", f"--port={port}", "--workers=1"]
    quick = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with forked("server", "--host=127.0.0.1", *options, program="mlflow", **quick) as server:
        server.url = f"http://127.0.0.1:{port}"
        wait_until(lambda: answers(f"{server.url}/health"), server)
        yield server


def _command(words, variables, folder, log):
    os.setsid()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    output = os.open(log, os.O_WRONLY | os.O_APPEND)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(output, stream.fileno())
    # A shell that runs the tests in the background would hand down an ignored Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.argv = words
    entry_points(group="console_scripts")[words[0]].load()()
