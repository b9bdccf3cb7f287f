"""`bearinglab.load`: files, folders and manifests as recordings in memory."""

from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING

from bearinglab.datasets.files_folder import Listing
from bearinglab.datasets.signal_options import SignalOptions
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Recording
from bearinglab.ingest.listing import PathLike, find_entries
from bearinglab.ingest.reading import Problem, partition, read_all

if TYPE_CHECKING:
    import pandas as pd

MOST_SHOWN = 10
TABLE_FIELDS = ("rate_hz", "seconds", "units", "shaft_rpm", "machine", "point", "time", "label")


class Recordings(list[Recording]):
    """A list of recordings, which also knows what was left out. It can serve as a dataset.

    Attributes
    ----------
    problems
        One for each file or channel that cannot be used, with its `entry` and `message`.
    passed_over
        The paths in a folder that were not taken for recordings.

    Examples
    --------
    >>> found = Recordings([Recording(name="pump", samples=[0, 1, 0, -1], rate_hz=4)])
    >>> len(found.table), found.problems
    (1, [])
    """

    def __init__(
        self,
        recordings: Iterable[Recording] = (),
        problems: Iterable[Problem] = (),
        passed_over: Iterable[str] = (),
    ) -> None:
        super().__init__(recordings)
        self.problems, self.passed_over = list(problems), list(passed_over)

    def recordings(self) -> list[Recording]:
        """The same as a plain list, as a dataset gives them."""
        return list(self)

    def notices(self) -> list[str]:
        """What was left out, in words."""
        notices = [f"Left out: {problem}" for problem in self.problems[:MOST_SHOWN]]
        if more := self.problems[MOST_SHOWN:]:
            notices.append(f"{len(more)} more were left out; see `.problems`.")
        return notices + Listing([], self.passed_over).notices()

    @property
    def table(self) -> pd.DataFrame:
        """One row for each recording, without its samples."""
        import pandas as pd

        rows = [
            (
                each.name,
                ",".join(each.channels),
                *(getattr(each, name) for name in TABLE_FIELDS),
                "; ".join(each.flags),
            )
            for each in self
        ]
        return pd.DataFrame(rows, columns=["name", "channel", *TABLE_FIELDS, "flags"])

    def __repr__(self) -> str:
        return "\n".join([repr(self.table), *self.notices()])

    def _repr_html_(self) -> str:
        notices = (f"<p>{escape(notice)}</p>" for notice in self.notices())
        return "".join([self.table.to_html(max_rows=60, na_rep=""), *notices])


def load(
    paths: PathLike | Iterable[PathLike],
    *,
    rate_hz: float | None = None,
    rpm: float | None = None,
    bearing_type: str | int | None = None,
    channel: str | int | None = None,
    units: str | None = None,
    sensitivity: str | None = None,
    pattern: str | None = None,
    tacho: str | int | None = None,
    pulses_per_turn: float | None = None,
) -> Recordings:
    """Read and check recordings. A bad file does not stop the others.

    Parameters
    ----------
    paths
        A file, a folder or a manifest, or several.
    rate_hz
        The sampling rate, if it is not stated with the samples.
    rpm
        The shaft speed; a nameplate's will do.
    bearing_type
        A catalogued type, such as "6205", or fault orders as "bpfi=5.415,bpfo=3.585".
    channel
        A name or a position. By default each channel is a recording; "all" keeps a file's channels
        in one, of shape (n_samples, n_channels).
    units
        The units of the stored samples, such as "g" or "V".
    sensitivity
        The sensitivity of the sensor, such as "100 mV/g".
    pattern
        What file names mean, such as `{machine}_{rpm}_{time}`.
    tacho
        The name or position of a file's channel that measures the speed.
    pulses_per_turn
        How many pulses that channel gives per turn of the shaft.

    Returns
    -------
    Recordings
        A list of `Recording`, with `.table`, `.problems` and `.passed_over`. If nothing at all can
        be read, `BearingLabError` is raised.

    Examples
    --------
    >>> import numpy as np
    >>> np.save("fan_1480.npy", np.sin(np.arange(2000)))
    >>> found = load(["fan_1480.npy", "fan_990.npy"], rate_hz=1000, pattern="{machine}_{rpm}")
    >>> found[0].machine, found[0].shaft_rpm, [each.entry.name for each in found.problems]
    ('fan', 1480.0, ['fan_990.npy'])
    """
    options = SignalOptions(
        rate_hz, rpm, bearing_type, channel, units, sensitivity, pattern, tacho, pulses_per_turn
    )
    listing = find_entries(paths, options)
    usable, problems = partition(read_all(listing.entries, lambda recording: recording))
    if problems and not usable:
        shown = map(str, problems[:MOST_SHOWN])
        raise BearingLabError("\n  ".join(["No recording can be read:", *shown]))
    return Recordings((each.result for each in usable), problems, listing.passed_over)
