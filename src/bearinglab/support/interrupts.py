"""Ending a command on Ctrl-C or SIGTERM."""

import gc
import signal
import traceback
from collections.abc import Iterator
from contextlib import contextmanager


def stop_on_signals() -> None:
    """Make SIGTERM raise KeyboardInterrupt, as Ctrl-C does."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def release_databases(error: BaseException) -> None:
    """After an interrupt, free any half-read query: its traceback would keep SQLite locked."""
    if isinstance(error, KeyboardInterrupt):
        traceback.clear_frames(error.__traceback__)
        gc.collect()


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
