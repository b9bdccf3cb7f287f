"""Progress bars on standard error. BEARINGLAB_QUIET turns them off."""

import os
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

from bearinglab.support.text import printable


def progress(
    description: str, unit: str, items: Iterable[Any] | None = None, total: int | None = None
) -> tqdm:
    return tqdm(
        items,
        desc=description,
        unit=f" {unit}",
        total=total,
        leave=False,
        file=_unescaped(sys.stderr),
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

    terminal = _unescaped(sys.stderr)
    with tqdm(desc=description, bar_format="{desc} {elapsed}", leave=False, file=terminal) as clock:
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
    print(f"{erase}{printable(text)}\n", file=_unescaped(sys.stdout), flush=True)


def _unescaped(stream: Any) -> Any:
    """The command line spells out control characters, but bars need theirs to work."""
    return getattr(stream, "unescaped", stream)
