"""Where a point's baseline starts anew because the user says so."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from bearinglab.datasets.times import parse_time
from bearinglab.domain.errors import BearingLabError
from bearinglab.monitoring.series import Series


@dataclass(frozen=True)
class Restart:
    """A repair: `when` is a time or the first file after it, `where` a machine or a point.

    Examples
    --------
    >>> Restart.parse("pump 3 = 2024-03-01 14:00")
    Restart(where='pump 3', when='2024-03-01 14:00')
    """

    where: str
    when: str

    @classmethod
    def parse(cls, given: str | date | os.PathLike[str]) -> Restart:
        where, _, when = str(given).rpartition("=")
        return cls(where.strip(), when.strip())

    def positions(self, every: Sequence[Series]) -> dict[int, int]:
        """By the position of each series that it concerns: its first recording afterwards."""
        chosen = {i: each for i, each in enumerate(every) if self._concerns(each)}
        if not chosen:
            names = ", ".join(list(dict.fromkeys(each.point for each in every))[:10])
            raise BearingLabError(
                f"The restart names {self.where!r}, which is no machine or point here. "
                f"Use a name from the table, such as: {names}."
            )
        if by_file := {i: at for i, each in chosen.items() if (at := self._file(each)) is not None}:
            self._require_one_machine([chosen[i] for i in by_file])
            return by_file
        self._require_one_machine(list(chosen.values()))
        try:
            time = parse_time(self.when)
        except BearingLabError as error:
            raise BearingLabError(
                f"The restart {self.when!r} names no recording that could be used. {error}"
            ) from error
        if untimed := [each for each in chosen.values() if not all(r.time for r in each.rows)]:
            raise BearingLabError(
                f"The recordings of {untimed[0].point} have no times, so it cannot restart at "
                f"{self.when}. Give the name of the first file after the repair."
            )
        return {
            i: sum(row.time < time for row in each.rows if row.time) for i, each in chosen.items()
        }

    def _concerns(self, series: Series) -> bool:
        names = (series.machine, series.point, f"{series.machine}/{series.point}")
        where = self.where.casefold()
        return not where or any(
            f"{name.casefold()}/".startswith(f"{where}/") for name in names if name
        )

    def _file(self, series: Series) -> int | None:
        ending = os.sep + os.path.normpath(self.when).lstrip(os.sep)
        paths = (os.path.abspath(row.entry.path) for row in series.rows)  # noqa: PTH100 (faster)
        return next((at for at, path in enumerate(paths) if path.endswith(ending)), None)

    def _require_one_machine(self, chosen: Sequence[Series]) -> None:
        """One machine's repair must not wipe out the alarms of the others."""
        if not self.where and len({each.machine for each in chosen}) > 1:
            raise BearingLabError(
                f"The restart {self.when!r} would apply to several machines. Say which was "
                f"repaired, as in '{chosen[0].machine or chosen[0].point}={self.when}'."
            )
