"""Telling whether the process that began some work is still there, and ending with it."""

import os
import socket
import threading
import time
from functools import partial

import psutil

PARENT_POLL_S = 0.2


def this_process() -> str:
    return _identity(psutil.Process())


def usable_cores() -> int:
    """Those that this process may run on."""
    return os.process_cpu_count() or 1


def has_died(process: str) -> bool:
    """True only if `process`, a value of `this_process`, ran on this machine and has ended."""
    host, _, rest = process.partition("/")
    if host != socket.gethostname():
        return False
    try:
        found = psutil.Process(int(rest.split("/")[0]))
        return found.status() == psutil.STATUS_ZOMBIE or _identity(found) != process
    except psutil.NoSuchProcess:
        return True


def tie_workers_to_this_process() -> None:
    """Make each process that joblib starts from now on end when this one does, even by SIGKILL.

    Hydra's launcher takes no initializer, so it is set on the backend that all callers get.
    """
    from joblib.parallel import LokyBackend, register_parallel_backend

    tied = partial(LokyBackend, initializer=_end_with, initargs=(this_process(),))
    register_parallel_backend("loky", tied)


def _end_with(parent: str) -> None:
    def watch() -> None:
        while not has_died(parent):
            time.sleep(PARENT_POLL_S)
        os._exit(1)  # as abrupt as the parent's end, which files and stores are built to survive

    threading.Thread(target=watch, daemon=True).start()


def _identity(process: psutil.Process) -> str:
    # Process ids are reused, so the start time is part of the identity. Counting it from boot
    # keeps it steady when the clock is set.
    started = round(process.create_time() - psutil.boot_time(), 1)
    return f"{socket.gethostname()}/{process.pid}/{started}"
