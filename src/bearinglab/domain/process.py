"""Telling whether the process that began some work is still there."""

import socket

import psutil


def this_process() -> str:
    return _identity(psutil.Process())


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


def _identity(process: psutil.Process) -> str:
    # Process ids are reused, so the start time is part of the identity. Counting it from boot
    # keeps it steady when the clock is set.
    started = round(process.create_time() - psutil.boot_time(), 1)
    return f"{socket.gethostname()}/{process.pid}/{started}"
