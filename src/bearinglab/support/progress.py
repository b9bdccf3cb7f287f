"""Progress on standard error: only where asked for, only on a terminal or in a notebook.

BEARINGLAB_QUIET turns it off.
"""

import os
import sys
import threading
from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Self

from bearinglab.support.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

REFRESHES_PER_SECOND = 4


class _Display:
    """The bars of all threads, drawn as one block for as long as there is any."""

    def __init__(self) -> None:
        self.is_wanted = False
        self._lock = threading.RLock()
        self._bars: Progress | None = None

    def add(self, description: str, total: int | None, count: str) -> TaskID | None:
        has_viewer = sys.stderr.isatty() or "ipykernel" in sys.modules
        if not self.is_wanted or not has_viewer or os.environ.get("BEARINGLAB_QUIET"):
            return None
        with self._lock:
            self._bars = self._bars or _new_bars()
            task = self._bars.add_task(printable(description), total=total, count=count)
            self._bars.start()
            self._bars.console.show_cursor()  # a kill must not leave it hidden
            return task

    def update(self, task: TaskID, done: int, count: str) -> None:
        with self._lock:
            if self._bars and task in self._bars.task_ids:
                self._bars.update(task, completed=done, count=count)

    def remove(self, task: TaskID) -> None:
        with self._lock:
            if self._bars and task in self._bars.task_ids:
                if len(self._bars.task_ids) == 1:
                    self._bars.stop()
                self._bars.remove_task(task)
                self._bars.refresh()

    def clear(self) -> None:
        """An error can leave the bar of an unfinished loop behind."""
        with self._lock:
            for task in self._bars.task_ids if self._bars else ():
                self.remove(task)
            self._bars = None


_display = _Display()


class Bar:
    """One line of progress. Iterate over it, or call `update` inside a `with` block."""

    def __init__(
        self, description: str, unit: str, items: Iterable[Any], total: int | None
    ) -> None:
        self.n = 0
        """How many steps are done."""
        self._unit, self._items, self._total = unit, items, total
        self._task = _display.add(description, total, self._count())

    def update(self, steps: int = 1) -> None:
        self.n += steps
        if self._task is not None:
            _display.update(self._task, self.n, self._count())

    def close(self) -> None:
        if self._task is not None:
            _display.remove(self._task)
            self._task = None

    def __iter__(self) -> Iterator[Any]:
        with self:
            for item in self._items:
                yield item
                self.update()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _count(self) -> str:
        if not self._unit:
            return ""
        of_total = "" if self._total is None else f"/{self._total:,}"
        return f"{self.n:,}{of_total} {self._unit}"


def progress(
    description: str, unit: str, items: Iterable[Any] | None = None, total: int | None = None
) -> Bar:
    """A bar that counts `items`, or the steps given to its `update`.

    >>> sum(progress("Adding", "numbers", [1, 2, 3]))
    6
    """
    if total is None and isinstance(items, Sized):
        total = len(items)
    return Bar(description, unit, () if items is None else items, total)


@contextmanager
def working(description: str) -> Iterator[None]:
    """A running clock, for work that has no steps to count. Bars show below it."""
    with progress(description, unit=""):
        yield


@contextmanager
def showing_progress(wanted: bool = True) -> Iterator[None]:
    """Outside such a block nothing is drawn. `wanted=False` leaves things as they are."""
    before = _display.is_wanted
    _display.is_wanted = before or wanted
    try:
        yield
    finally:
        _display.is_wanted = before
        if not before:
            _display.clear()


def print_over_clock(text: str) -> None:
    """For a sweep's jobs, whose clock runs in another process."""
    erase = "\r\x1b[K" if sys.stdout.isatty() else ""
    print(f"{erase}{printable(text)}\n", file=_unescaped(sys.stdout), flush=True)


def _new_bars() -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    return Progress(
        TextColumn("{task.description}", markup=False),
        TimeElapsedColumn(),
        BarColumn(bar_width=24),
        TextColumn("{task.fields[count]}", markup=False),
        console=Console(file=_unescaped(sys.stderr)),
        transient=True,
        refresh_per_second=REFRESHES_PER_SECOND,
        redirect_stdout=False,
        redirect_stderr=False,
    )


def _unescaped(stream: Any) -> Any:
    """The command line spells out control characters, but bars need theirs to work."""
    return getattr(stream, "unescaped", stream)
