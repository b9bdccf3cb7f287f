"""Spreading work on files over every core, in bounded memory."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from bearinglab.datasets.files import Entry
from bearinglab.domain.errors import BearingLabError

BYTES_IN_FLIGHT = 200 * 2**20
BYTES_WORTH_THREADS = 2**17  # on smaller files, threads mostly wait for the interpreter's lock
FILES_WORTH_PROCESSES = 500  # each process spends a second or two on its imports
SEARCHES_WORTH_PROCESSES = 100  # a search for lines takes several times as long as reading does
FILES_PER_ROUND = 2000  # no more results than these wait for a slow caller
BYTES_WORTH_A_FORK = 2**23  # about a fifth of a second of reading and measuring
BYTES_PER_OPENING = 2**16  # what a file costs however small it is, as if it were bytes
MOST_FORKS = 8  # a container may see many more cores than it can use
FILES_PER_TASK = 4
PARENT_POLL_S = 0.2


def map_files[T](
    work: Callable[[Entry], T],
    entries: Sequence[Entry],
    *,
    may_fork: bool = False,
    searches: bool = False,
) -> Iterator[T]:
    """`work` of each entry, in their order.

    Forks start at once and share no interpreter lock. They suit work that uses no thread pool
    of its own, such as OpenMP's, which would hang in them. `searches` says that the work searches
    for lines, in which threads gain nothing.
    """
    largest = max((e.path.stat().st_size for e in entries if e.path.is_file()), default=0)
    fitting = 1 + BYTES_IN_FLIGHT // (largest + 1)
    if may_fork and sys.platform == "linux" and threading.active_count() == 1:
        cores = min(len(os.sched_getaffinity(0)), MOST_FORKS)
        worthwhile = len(entries) * (largest + BYTES_PER_OPENING) // BYTES_WORTH_A_FORK
        if (forks := min(cores, fitting, worthwhile, len(entries))) > 1:
            return _in_forks(work, entries, forks)
    is_many = len(entries) >= (SEARCHES_WORTH_PROCESSES if searches else FILES_WORTH_PROCESSES)
    workers = 1
    if is_many or (len(entries) > 1 and largest > BYTES_WORTH_THREADS):
        from joblib import cpu_count  # unlike os.cpu_count, it minds a container's share

        workers = min(cpu_count(), fitting)
    if workers == 1:
        return map(work, entries)
    return (_in_processes if is_many else _in_threads)(work, entries, workers)


def _in_threads[T](
    work: Callable[[Entry], T], entries: Sequence[Entry], workers: int
) -> Iterator[T]:
    threads = ThreadPoolExecutor(workers)
    try:
        yield from threads.map(work, entries)
    finally:
        threads.shutdown(cancel_futures=True)  # Ctrl-C must not wait for the whole batch


def _in_forks[T](work: Callable[[Entry], T], entries: Sequence[Entry], workers: int) -> Iterator[T]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    from threadpoolctl import threadpool_limits

    forks = ProcessPoolExecutor(workers, get_context("fork"), _follow_parent, (os.getpid(),))
    files_per_task = min(FILES_PER_TASK, len(entries) // workers)
    # The forks inherit the limit. Without it, their BLAS threads spin on each other's cores.
    with threadpool_limits(1):
        first = work(entries[0])  # so that the forks need not each import the reader
        # Not in the generator: the forks must start before a progress bar's thread does.
        rest = forks.map(work, entries[1:], chunksize=files_per_task)

    def results() -> Iterator[T]:
        try:
            yield first
            yield from rest
        except BrokenProcessPool as error:
            raise BearingLabError(
                "A process that was reading files was killed. Free some memory and try again."
            ) from error
        finally:
            forks.shutdown(cancel_futures=True)

    return results()


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even by SIGKILL."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(PARENT_POLL_S)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()


def _in_processes[T](
    work: Callable[[Entry], T], entries: Sequence[Entry], workers: int
) -> Iterator[T]:
    for first in range(0, len(entries), FILES_PER_ROUND):
        # A worker that is used again may stand in another working folder.
        batch = [replace(e, path=e.path.absolute()) for e in entries[first:][:FILES_PER_ROUND]]
        yield from map_in_processes(work, batch, workers)


def map_in_processes[Item, T](
    work: Callable[[Item], T], items: Iterable[Item], workers: int
) -> Iterator[T]:
    """`work` of each item, in their order, by processes that end when this one does."""
    from joblib import Parallel, delayed

    from bearinglab.support.process import tie_workers_to_this_process

    tie_workers_to_this_process()
    parallel = Parallel(workers, return_as="generator", max_nbytes=None)
    return parallel(delayed(work)(item) for item in items)
