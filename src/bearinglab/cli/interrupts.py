"""Making Ctrl-C and SIGTERM both end a command with KeyboardInterrupt."""

import signal
import sys
import threading
from typing import Any


def stop_on_signals() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.unraisablehook = _interrupt_again


def _interrupt_again(unraisable: Any) -> None:
    """Python drops what a finaliser raises, and SQLAlchemy runs one for every logged metric."""
    if unraisable.exc_type is not KeyboardInterrupt:
        sys.__unraisablehook__(unraisable)
        return
    # Raised at once, it would land in this hook and be dropped as well.
    timer = threading.Timer(0.02, signal.raise_signal, [signal.SIGTERM])
    timer.daemon = True
    timer.start()
