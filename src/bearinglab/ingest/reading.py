"""The one pass that reads and checks recordings. Each caller decides what a problem means."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from bearinglab.datasets.files import Entry
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Recording
from bearinglab.dsp.quality import DEAD, quality_flags
from bearinglab.ingest.parallel import map_files
from bearinglab.support.progress import progress


@dataclass(frozen=True)
class Problem:
    """A file, or a channel of one, that cannot be used. `message` gives the cause and remedy."""

    entry: Entry
    message: str

    def __str__(self) -> str:
        return f"Row {self.entry.row}: {self.message}" if self.entry.row else self.message


@dataclass(frozen=True)
class CheckedFile[T]:
    """What the caller's function made of a recording. `entry.read()` gives that one again."""

    entry: Entry
    result: T


def read_all[T](
    entries: Sequence[Entry],
    use: Callable[[Recording], T],
    *,
    split_channels: bool = False,
    parallel: bool = True,
    searches: bool = False,
    description: str = "Reading",
) -> Iterator[CheckedFile[T] | Problem]:
    """Read and check each entry, and yield in order what `use` makes of it, or its problem.

    Only the results are kept, so memory does not grow with the number of files.

    Parameters
    ----------
    entries : from `find_entries` or `Files.entries`
    use : gets each recording, with its quality flags. Its `BearingLabError` becomes a problem
    split_channels : give `use` one channel at a time, even where an entry asks for several
    parallel : use every core. `use` may then run in another process, so it must return its result
    searches : `use` searches for lines, so fewer files are worth other processes
    description : for the progress bar

    Examples
    --------
    >>> from pathlib import Path
    >>> import numpy as np
    >>> np.save("a.npy", np.sin(np.arange(2000)))
    >>> entries = [Entry(Path(name), name, rate_hz=1000) for name in ("a.npy", "gone.npy")]
    >>> first, second = read_all(entries, lambda recording: recording.seconds)
    >>> first.result, isinstance(second, Problem)
    (2.0, True)
    """
    for outcomes in read_by_entry(
        entries,
        use,
        split_channels=split_channels,
        parallel=parallel,
        searches=searches,
        description=description,
    ):
        yield from outcomes


def read_by_entry[T](
    entries: Sequence[Entry],
    use: Callable[[Recording], T],
    *,
    split_channels: bool = False,
    parallel: bool = True,
    searches: bool = False,
    description: str = "Reading",
    may_fork: bool = False,
) -> Iterator[list[CheckedFile[T] | Problem]]:
    """As `read_all`, with one list of outcomes for each entry. For `may_fork`, see `map_files`."""
    read = partial(_read_one, use=use, split_channels=split_channels)
    on_every_core = partial(map_files, may_fork=may_fork, searches=searches)
    batches = on_every_core(read, entries) if parallel else map(read, entries)
    yield from progress(description, "files", batches, len(entries))


def partition[T](
    outcomes: Iterable[CheckedFile[T] | Problem],
) -> tuple[list[CheckedFile[T]], list[Problem]]:
    """What could be used, and what could not."""
    every = list(outcomes)
    usable = [each for each in every if isinstance(each, CheckedFile)]
    return usable, [each for each in every if isinstance(each, Problem)]


def flagged(recording: Recording) -> Recording:
    """With its quality flags, each once. Where it has several channels, a flag names its own."""
    if recording.samples.ndim == 1:
        found = list(quality_flags(recording.samples, rate_hz=recording.rate_hz))
    else:
        found = [
            f"{flag} (channel {channel.channels[0]})"
            for channel in recording.each_channel()
            for flag in quality_flags(channel.samples, rate_hz=channel.rate_hz)
        ]
    flags = tuple(dict.fromkeys([*recording.flags, *found]))
    return recording if flags == recording.flags else replace(recording, flags=flags)


def checked(recording: Recording) -> Recording:
    """As `flagged`, without its dead channels. Raises if none is left."""
    recording = flagged(recording)
    if not any(flag.startswith(DEAD) for flag in recording.flags):
        return recording
    alive = [i for i, signal in enumerate(recording.signals) if signal.min() < signal.max()]
    if not alive:
        raise BearingLabError(
            f"{recording.name} {DEAD}. Check the sensor, or choose another channel."
        )
    names = [each.channels[0] for each in recording.each_channel()]
    channels = tuple(names[i] for i in alive)
    return replace(recording, samples=recording.samples[:, alive], channels=channels)


def _read_one[T](
    entry: Entry, use: Callable[[Recording], T], split_channels: bool
) -> list[CheckedFile[T] | Problem]:
    try:
        found = entry.read_each() if split_channels or entry.wants_each else [(entry, entry.read())]
    except (BearingLabError, OSError) as error:
        return [Problem(entry, str(error))]
    outcomes: list[CheckedFile[T] | Problem] = []
    for its_entry, recording in found:
        try:
            outcomes.append(CheckedFile(its_entry, use(checked(recording))))
        except BearingLabError as error:
            outcomes.append(Problem(its_entry, str(error)))
    return outcomes
