"""Timing callables and whole processes."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

BEARINGLAB = str(Path(sys.executable).parent / "bearinglab")


class Usage(NamedTuple):
    seconds: float
    peak_mb: float
    output: str


def best_seconds(contenders, budget_s=4.0):
    """Each contender's best time. They take turns, so that all meet the same machine."""
    for call in contenders.values():
        call()
    best = dict.fromkeys(contenders, float("inf"))
    deadline = time.perf_counter() + budget_s
    while time.perf_counter() < deadline:
        for name, call in contenders.items():
            # A quick call is repeated, or it would only ever run on caches that a peer left cold.
            turn_ends = time.perf_counter() + 0.03
            while (start := time.perf_counter()) < turn_ends:
                call()
                best[name] = min(best[name], time.perf_counter() - start)
    return best


def process(command, folder, **environment):
    """Wall time and peak resident memory of a command."""
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        child = subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            env=os.environ | {name: str(value) for name, value in environment.items()},
            stdout=log,
            stderr=log,
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        log.seek(0)
        output = log.read()
    if status:
        sys.exit(f"{command} failed:\n{output[-2000:]}")
    return Usage(seconds, usage.ru_maxrss / 1024, output)
