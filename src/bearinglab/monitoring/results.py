"""What a trend finds, as objects and as tables."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from bearinglab.datasets.files import Entry
from bearinglab.domain.levels import ALERT, DANGER, ZONE_ALARMS
from bearinglab.ingest.reading import Problem
from bearinglab.monitoring.measured import Measured
from bearinglab.reports.notebook import NO_FORMULAS
from bearinglab.support.text import encodable

if TYPE_CHECKING:
    import pandas as pd

LEVEL_COLUMNS = ("rms", "peak", "crest", "kurtosis", "envelope", "velocity_mm_s")
HISTORY_COLUMNS = (
    *("machine", "point", "channel", "file", "time", "status", "level_db", "alert_db", "danger_db"),
    *(*LEVEL_COLUMNS, "units", "new_baseline", "flags"),
)
SHOWN_COLUMNS = ["machine", "point", "channel", "status", "fault", "source", "zone", "reason"]


@dataclass(frozen=True, eq=False)
class History:
    """One point's recordings, oldest first. Each was judged from itself and earlier ones."""

    rows: list[Measured]
    statuses: list[str]
    """As a point's status, or `stopped`."""
    level_db: np.ndarray
    """Over the baseline; NaN while learning or stopped."""
    alert_db: np.ndarray
    danger_db: np.ndarray
    """The limits, on the same axis."""
    restarts: list[int]
    """The positions at which a new baseline begins."""

    @property
    def files(self) -> list[str]:
        return [row.file for row in self.rows]

    @property
    def times(self) -> list[datetime | None]:
        return [row.time for row in self.rows]

    @property
    def levels(self) -> dict[str, np.ndarray]:
        """Each of `LEVEL_COLUMNS`, with NaN where it is not known."""
        return {
            name: np.array([row.levels[name] for row in self.rows], float) for name in LEVEL_COLUMNS
        }

    def entry(self, position: int) -> Entry:
        """Its `read()` gives that recording again."""
        return self.rows[position].own_entry()


@dataclass(frozen=True, kw_only=True)
class PointTrend:
    """The condition of one point and channel. The fields are those of `trend --json`.

    Examples
    --------
    >>> from bearinglab import trend
    >>> np.save("fan.npy", np.random.default_rng(0).standard_normal(4096))
    >>> (fan,) = trend("fan.npy", rate_hz=12000)
    >>> fan.status, fan.history.files
    ('learning', ['fan.npy'])
    """

    point: str
    channel: str | None
    status: str
    """At the latest recording with the machine running: `learning`, `normal`, `alert`, `danger`."""
    first_alarm: str | None
    """The file at which it first reached `alert` or `danger`."""
    fault: str
    """The damaged part, as a `Diagnosis` gives its `verdict`."""
    source: str | None
    """Another point, whose damage this one only hears."""
    old_damage: str | None
    """A part that is clearly damaged although nothing has risen, since the baseline holds it."""
    machine: str | None
    first_alarm_time: datetime | None
    onset: str | None
    """The file at which the rise began, as seen afterwards."""
    onset_time: datetime | None
    latest: str
    latest_time: datetime | None
    n_recordings: int
    indicator: str | None
    """What rose, in words."""
    level_db: float | None
    """Over the baseline."""
    growth_db_per_day: float | None
    growth_db_per_recording: float | None
    levels: dict[str, Any]
    """The fields of `Levels`, at the latest recording."""
    zone: str | None
    units: str | None
    reason: str
    flags: list[str]
    latest_entry: Entry = field(repr=False, compare=False)
    history: History = field(repr=False, compare=False)

    @property
    def severity(self) -> str:
        """The status, or worse where the baseline itself is rough or holds damage."""
        found = (self.status, self.zone and ZONE_ALARMS[self.zone], self.old_damage and ALERT)
        return next((alarm for alarm in (DANGER, ALERT) if alarm in found), self.status)

    def as_dict(self) -> dict[str, Any]:
        """What `trend --json` prints for it."""
        values = {each.name: getattr(self, each.name) for each in fields(self) if each.repr}
        return {
            name: value.isoformat() if isinstance(value, datetime) else value
            for name, value in values.items()
        }


class Trends(list[PointTrend]):
    """A list of `PointTrend`, the most urgent first, which a notebook shows as a table.

    Parameters
    ----------
    points
        One for each point and channel.
    problems
        The files and channels that could not be used.
    notices
        What else was left out, and why.
    source
        The path that was asked for.
    options
        The options that were given.

    Examples
    --------
    >>> Trends().table.columns[:6].tolist()
    ['point', 'channel', 'status', 'first_alarm', 'fault', 'source']
    """

    def __init__(
        self,
        points: Iterable[PointTrend] = (),
        problems: Iterable[Problem] = (),
        notices: Iterable[str] = (),
        source: str = "",
        options: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(points)
        self.problems, self.notices = list(problems), list(notices)
        self.source, self.options = source, dict(options or {})

    @property
    def table(self) -> pd.DataFrame:
        """One row for each point and channel."""
        import pandas as pd

        names = [each.name for each in fields(PointTrend) if each.repr and each.name != "levels"]
        rows = [vars(each) | each.levels | {"flags": "; ".join(each.flags)} for each in self]
        return pd.DataFrame(rows, columns=[*names, *LEVEL_COLUMNS])

    @property
    def history(self) -> pd.DataFrame:
        """One row for each recording and point, as `trend --csv` saves it."""
        import pandas as pd

        parts = [pd.DataFrame(_history_columns(each), columns=HISTORY_COLUMNS) for each in self]
        return pd.concat(parts or [pd.DataFrame(columns=HISTORY_COLUMNS)], ignore_index=True)

    def _repr_html_(self) -> str:
        cells = self.table[SHOWN_COLUMNS].astype(object).fillna("")
        table = cells.loc[:, cells.ne("").any()].to_html(max_rows=60)
        notes = [*map(str, self.problems[:10]), *self.notices]
        paragraphs = "".join(f"<p>{escape(encodable(text))}</p>" for text in notes)
        return f'<div class="{NO_FORMULAS}">{table}{paragraphs}</div>'


def _history_columns(point: PointTrend) -> dict[str, Any]:
    history = point.history
    return {
        "machine": point.machine,
        "point": point.point,
        "channel": point.channel,
        "file": list(map(encodable, history.files)),
        "time": history.times,
        "status": history.statuses,
        "level_db": history.level_db,
        "alert_db": history.alert_db,
        "danger_db": history.danger_db,
        **history.levels,
        "units": [row.units for row in history.rows],
        "new_baseline": np.isin(np.arange(len(history.rows)), history.restarts),
        "flags": ["; ".join(row.flags) for row in history.rows],
    }
