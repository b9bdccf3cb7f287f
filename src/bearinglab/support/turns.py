"""Threads that take turns, for work that consists of many tiny NumPy calls.

Each such call lets go of the interpreter's lock. Free threads then spend more time waking each
other than a second core saves. So one runs at a time, and gives way only for long compiled work.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps

_this_thread = threading.local()


def in_turns[**P, R](work: Callable[P, R]) -> Callable[P, R]:
    """`work`, which only one thread at a time carries out, apart from its `giving_way` parts."""
    turn = threading.Lock()

    @wraps(work)
    def waiting(*arguments: P.args, **options: P.kwargs) -> R:
        with turn:
            _this_thread.turn = turn
            try:
                return work(*arguments, **options)
            finally:
                _this_thread.turn = None

    return waiting


@contextmanager
def giving_way() -> Iterator[None]:
    """Let another thread have its turn meanwhile. Outside `in_turns`, this does nothing."""
    if (turn := getattr(_this_thread, "turn", None)) is None:
        yield
        return
    turn.release()
    try:
        yield
    finally:
        turn.acquire()
