"""Spreading work on files over every core, in bounded memory."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

from bearinglab.datasets.files import Entry

T = TypeVar("T")
BYTES_IN_FLIGHT = 200 * 2**20
BYTES_WORTH_THREADS = 2**17  # on smaller files, threads mostly wait for the interpreter's lock
FILES_WORTH_PROCESSES = 500  # each process spends a second or two on its imports
FILES_PER_ROUND = 2000  # no more results than these wait for a slow caller


def map_files(work: Callable[[Entry], T], entries: Sequence[Entry]) -> Iterator[T]:
    """`work` of each entry, in their order."""
    largest = max((e.path.stat().st_size for e in entries if e.path.is_file()), default=0)
    is_many = len(entries) >= FILES_WORTH_PROCESSES
    workers = 1
    if is_many or (len(entries) > 1 and largest > BYTES_WORTH_THREADS):
        from joblib import cpu_count  # unlike os.cpu_count, it minds a container's share

        workers = min(cpu_count(), 1 + BYTES_IN_FLIGHT // (largest + 1))
    if workers == 1:
        return map(work, entries)
    return (_in_processes if is_many else _in_threads)(work, entries, workers)


def _in_threads(work: Callable[[Entry], T], entries: Sequence[Entry], workers: int) -> Iterator[T]:
    threads = ThreadPoolExecutor(workers)
    try:
        yield from threads.map(work, entries)
    finally:
        threads.shutdown(cancel_futures=True)  # Ctrl-C must not wait for the whole batch


def _in_processes(
    work: Callable[[Entry], T], entries: Sequence[Entry], workers: int
) -> Iterator[T]:
    from joblib import Parallel, delayed

    from bearinglab.support.process import tie_workers_to_this_process

    tie_workers_to_this_process()
    for first in range(0, len(entries), FILES_PER_ROUND):
        # A worker that is used again may stand in another working folder.
        batch = [replace(e, path=e.path.absolute()) for e in entries[first:][:FILES_PER_ROUND]]
        parallel = Parallel(workers, return_as="generator", max_nbytes=None)
        yield from parallel(delayed(work)(entry) for entry in batch)
