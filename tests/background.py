"""Commands in processes of their own, forked from one that has done the imports."""

import contextlib
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
from dataclasses import dataclass
from importlib.metadata import entry_points
from pathlib import Path

from helpers import answers, environment, free_port, wait_until

FORKSERVER = multiprocessing.get_context("forkserver")
FORKSERVER.set_forkserver_preload(
    [
        "bearinglab.cli.run",
        "bearinglab.config.build",
        "bearinglab.experiments.tuning.tuner",
        "bearinglab.classifiers.forest",
        "matplotlib.figure",
        "pytest",
        "scipy.signal",
        "mlflow.cli",
        "mlflow.pyfunc",
        "mlflow.store.tracking.sqlalchemy_store",
    ]
)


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
def forked(*arguments, program="bearinglab", **variables):
    """Like `started(program, ...)`. Not for joblib sweeps, whose workers need a real exit."""
    with tempfile.NamedTemporaryFile("w") as log:
        given = ([program, *map(str, arguments)], environment() | variables, log.name)
        process = FORKSERVER.Process(target=_command, args=given)
        process.start()
        try:
            yield Command(process, Path(log.name))
        finally:
            process.kill()
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.join()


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


def _command(words, variables, log):
    os.setsid()
    os.environ.clear()
    os.environ.update(variables)
    output = os.open(log, os.O_WRONLY | os.O_APPEND)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(output, stream.fileno())
    # A shell that runs the tests in the background would hand down an ignored Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.argv = words
    entry_points(group="console_scripts")[words[0]].load()()
