"""Keeping BLAS to one thread while jobs run, since their own threads fill the cores."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import threadpool_limits

# The limit is the whole process's, so of jobs that overlap only the last may lift it.
_lock, _limit = threading.Lock(), ExitStack()
_n_jobs = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    global _n_jobs
    with _lock:
        if not _n_jobs:
            _limit.enter_context(threadpool_limits(1, user_api="blas"))
        _n_jobs += 1
    try:
        yield
    finally:
        with _lock:
            _n_jobs -= 1
            if not _n_jobs:
                _limit.close()
