"""Timing a command as a user at a terminal meets it."""

import os
import pty
import re
import select
import subprocess
import sys
import termios
import time
from contextlib import suppress
from typing import NamedTuple

import psutil
import requests
from measure import BEARINGLAB


class Watched(NamedTuple):
    seconds: float
    peak_mb: float
    silence_s: float
    output: str


def watch(*arguments, server=False):
    """A `server` is timed until the address that it prints answers."""
    reader, writer = pty.openpty()
    termios.tcsetwinsize(writer, (24, 100))
    command = [BEARINGLAB, *map(str, arguments)]
    start = heard = now = time.perf_counter()
    child = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=writer, stderr=writer)
    output, peak, silence = b"", 0, 0.0
    while child.poll() is None and not (server and _answers(output)):
        ready = select.select([reader], [], [], 0.03)[0]
        now = time.perf_counter()
        silence = max(silence, now - heard)
        if ready:
            output, heard = output + os.read(reader, 2**16), now
        with suppress(psutil.Error):
            family = [child, *child.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
    if child.poll() is None:
        child.terminate()
        child.wait()
    elif child.returncode:
        sys.exit(f"{command} failed:\n{output.decode()[-2000:]}")
    os.close(reader)
    os.close(writer)
    return Watched(now - start, peak / 2**20, silence, output.decode())


def cells(runs):
    """For three sizes: seconds, peak MB and the longest silence."""
    return [
        " / ".join(f"{run.seconds:.1f}" for run in runs),
        " / ".join(f"{run.peak_mb:.0f}" for run in runs),
        f"{max(run.silence_s for run in runs):.1f}",
    ]


def _answers(output):
    with suppress(requests.RequestException):
        found = re.search(rb"http://127.0.0.1:\d+/", output)
        return found and requests.get(found[0].decode(), timeout=5).ok
    return False
