"""Progress bars on standard error. BEARINGLAB_QUIET turns them off."""

import os
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm


def progress(
    description: str, unit: str, items: Iterable[Any] | None = None, total: int | None = None
) -> tqdm:
    return tqdm(
        items,
        desc=description,
        unit=f" {unit}",
        total=total,
        leave=False,
        mininterval=0.1 if sys.stderr.isatty() else 5,
        disable=bool(os.environ.get("BEARINGLAB_QUIET")),
    )


@contextmanager
def working(description: str) -> Iterator[None]:
    """A running clock on a terminal, for work that has no steps to count. Bars show below it."""
    if os.environ.get("BEARINGLAB_QUIET") or not sys.stderr.isatty():
        yield
        return
    done = threading.Event()

    def tick() -> None:
        while not done.wait(0.5):
            clock.refresh()

    with tqdm(desc=description, bar_format="{desc} {elapsed}", leave=False) as clock:
        ticking = threading.Thread(target=tick, daemon=True)
        ticking.start()
        try:
            yield
        finally:
            done.set()
            ticking.join()


def print_over_clock(text: str) -> None:
    """For a sweep's jobs, whose clock runs in another process."""
    erase = "\r\x1b[K" if sys.stdout.isatty() else ""
    print(f"{erase}{text}\n", flush=True)
