"""A run that a second process writes to MLflow.

Importing MLflow and opening its store take as long as a small experiment does. Both hold the
interpreter's lock, so only another process can do them meanwhile.
"""

import gc
import signal
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing import get_context
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from bearinglab.support.process import usable_cores
from bearinglab.tracking.run import tracked_run
from bearinglab.tracking.session import mlflow_session
from bearinglab.tracking.store import TrackingError, database_path, open_store

SLOW_IMPORTS = ("mlflow.store.tracking.sqlalchemy_store", "mlflow.pyfunc")
ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM)
OPEN, END, RAISE = "open", "end", "raise"


class _WorkFailed(Exception):
    """Stands for an error whose own class the writing process may not be able to import."""


class RunAside:
    """Has the methods of `TrackedRun` that an experiment calls. Few of them wait."""

    def __init__(self) -> None:
        self.latest: dict[str, float] = {}
        self.shows: Callable[[str], bool] = lambda name: True
        context = get_context("spawn")
        self._pipe, other_end = context.Pipe()
        self._writer = context.Process(target=_write_run, args=(other_end,))
        # It inherits this deafness, and hears from this process how the run has ended.
        handlers = {number: signal.signal(number, signal.SIG_IGN) for number in ENDING_SIGNALS}
        try:
            self._writer.start()
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
        other_end.close()
        self._replies: list[str | None] = []  # one each on opening, starting and ending
        self._failure: TrackingError | None = None
        self._is_writing = False

    @property
    def id(self) -> str:
        """Empty if the store has failed, so that the results can still be saved."""
        with suppress(TrackingError):
            return str(self._reply(1))
        return ""

    def open(self) -> None:
        """Raises if an existing store cannot be used. A new one is created during the work."""
        database = database_path()
        self._is_writing = True
        self._send(OPEN)
        if not database or database.exists():
            self._reply(0)

    @contextmanager
    def running(self, name: str, tags: Mapping[str, str]) -> Iterator[None]:
        self._send(name, dict(tags))
        try:
            yield
        except BaseException as error:
            kind = _WorkFailed if isinstance(error, Exception) else KeyboardInterrupt
            self._send(RAISE, kind(str(error) or repr(error)))
            raise
        self._send(END)
        self._reply(2)
        self._is_writing = False

    def log_params(self, params: Mapping[str, object]) -> None:
        self._send("log_params", {name: str(value) for name, value in params.items()})

    def log_steps(self, steps: Mapping[int, Mapping[str, float]]) -> None:
        shown = {}
        for step, metrics in steps.items():
            self.latest.update(metrics)
            shown[step] = {name: value for name, value in metrics.items() if self.shows(name)}
        self._send("log_steps", shown)

    def log_tag(self, name: str, value: str) -> None:
        self._send("log_tag", name, value)

    def log_dataset(self, name: str, digest: str) -> None:
        self._send("log_dataset", name, digest)

    def log_file(self, path: Path) -> None:
        self._send("log_file", path.absolute())

    def log_model(self, folder: Path) -> None:
        from bearinglab.tracking.requirements import requirements

        # Finding them needs libraries that only this process has imported.
        self._send("log_model", folder.absolute(), requirements(folder))

    def close(self) -> None:
        self._pipe.close()
        if not self._is_writing:
            self._writer.kill()
        self._writer.join()

    def _send(self, *message: object) -> None:
        with suppress(ConnectionError):  # the next reply that is missing reports it
            self._pipe.send(message)

    def _reply(self, number: int) -> str | None:
        while len(self._replies) <= number:
            if self._failure:
                raise self._failure
            try:
                reply = self._pipe.recv()
            except EOFError, ConnectionError:
                reply = TrackingError("The process that writes to MLflow has ended. Try again.")
            if isinstance(reply, TrackingError):
                self._failure = reply
            else:
                self._replies.append(reply)
        return self._replies[number]


@contextmanager
def run_aside() -> Iterator[RunAside | None]:
    """None where a second process would gain nothing."""
    if "mlflow" in sys.modules or usable_cores() < 2:
        yield None
        return
    run = RunAside()
    try:
        yield run
    finally:
        run.close()


def _write_run(pipe: Connection) -> None:
    gc.disable()  # the imports' objects all last, so scanning them is wasted
    with mlflow_session():
        for module in SLOW_IMPORTS:
            import_module(module)
    gc.freeze()
    gc.enable()
    with suppress(EOFError, ConnectionError, KeyboardInterrupt, _WorkFailed):
        try:
            _follow_messages(pipe)
        except TrackingError as error:
            pipe.send(error)
            while True:  # ending now could lose that reply
                pipe.recv()


def _follow_messages(pipe: Connection) -> None:
    pipe.recv()
    store = open_store()
    pipe.send(None)
    with tracked_run(store, *pipe.recv()) as run:
        pipe.send(run.id)
        for method, *arguments in iter(lambda: _next_call(pipe), (END,)):
            getattr(run, method)(*arguments)
    pipe.send(None)


def _next_call(pipe: Connection) -> Any:
    """Raises if the work has failed, which gives the run its status."""
    try:
        message = pipe.recv()
    except EOFError, ConnectionError:
        raise KeyboardInterrupt("The command was killed.") from None
    if message[0] == RAISE:
        raise message[1]
    return message
