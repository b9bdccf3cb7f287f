"""Ending a command on Ctrl-C or SIGTERM."""

import gc
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

REPEAT_AFTER_S = 0.05


def stop_on_signals() -> None:
    """Make SIGTERM raise KeyboardInterrupt, as Ctrl-C does, and let neither get lost."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.unraisablehook is sys.__unraisablehook__:
        sys.unraisablehook = _repeat_dropped_interrupt


def _repeat_dropped_interrupt(dropped: sys.UnraisableHookArgs) -> None:
    """Python drops an interrupt that lands in a finaliser, and a scheduler sends only one."""
    if dropped.exc_type is not KeyboardInterrupt:
        sys.__unraisablehook__(dropped)
        return
    # Raised here, it would be dropped again.
    later = threading.Timer(REPEAT_AFTER_S, signal.raise_signal, [signal.SIGTERM])
    later.daemon = True
    later.start()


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
