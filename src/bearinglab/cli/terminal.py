"""The command line's output: progress shows, and users' escape codes do not."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

from bearinglab.support.progress import showing_progress
from bearinglab.support.text import printable


class PlainStream:
    """Writes to `unescaped`, with control characters and undecodable bytes spelt out."""

    def __init__(self, unescaped: TextIO) -> None:
        self.unescaped = unescaped

    def write(self, text: str) -> int:
        """Returns the length of `text`, as a stream does."""
        self.unescaped.write(printable(text))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.unescaped, name)


@contextmanager
def plain_output() -> Iterator[None]:
    """Whatever the block prints, a library's warnings included, goes through a `PlainStream`."""
    output: Any = PlainStream(sys.stdout)
    errors: Any = PlainStream(sys.stderr)
    with redirect_stdout(output), redirect_stderr(errors), showing_progress():
        yield
