"""Making Ctrl-C and SIGTERM both end a command with KeyboardInterrupt, at a safe moment."""

import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

RETRY_S = 0.02
PATIENCE_S = 10.0  # so that a database server that hangs cannot hold the command
# Parts of the names of modules that must not be cut short.
FRAGILE = (
    "sqlalchemy",  # would leave SQLite locked; this matches MLflow's stores too
    "optuna",
    "importlib_resources_config_source",  # Hydra would swallow the interrupt
    __name__,  # still busy with an earlier signal
)


def stop_on_signals() -> None:
    stopper = _Stopper()
    signal.signal(signal.SIGTERM, stopper)
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, stopper)
    sys.unraisablehook = _keep_interrupts


@contextmanager
def interrupts_unmasked() -> Iterator[None]:
    """A library's clean-up can fail on half-done work, and raise that in the interrupt's place."""
    try:
        yield
    except Exception as error:
        cause = error.__context__
        while cause is not None:
            if isinstance(cause, KeyboardInterrupt):
                raise KeyboardInterrupt from None
            cause = cause.__context__
        raise


class _Stopper:
    """Raises KeyboardInterrupt once no fragile call is under way."""

    def __init__(self) -> None:
        self.waiting_since: float | None = None

    def __call__(self, number: int, frame: FrameType | None) -> None:
        self.waiting_since = self.waiting_since or time.monotonic()
        if _is_bad_moment(frame) and time.monotonic() - self.waiting_since < PATIENCE_S:
            _signal_soon()
            return
        self.waiting_since = None
        raise KeyboardInterrupt


def _is_bad_moment(innermost: FrameType | None) -> bool:
    for frame, _ in traceback.walk_stack(innermost):
        module = frame.f_globals.get("__name__", "")
        if any(part in module for part in FRAGILE):
            return True
        if module.startswith("bearinglab"):
            break  # what lies further out is only Optuna waiting for a trial
    return False


def _keep_interrupts(unraisable: Any) -> None:
    """Python drops what a finaliser raises, and would drop it again if it were raised here."""
    if unraisable.exc_type is KeyboardInterrupt:
        _signal_soon()
    else:
        sys.__unraisablehook__(unraisable)


def _signal_soon() -> None:
    timer = threading.Timer(RETRY_S, signal.raise_signal, [signal.SIGTERM])
    timer.daemon = True
    timer.start()
