"""Several diagnoses, as a list that is also a table."""

from collections.abc import Iterable
from dataclasses import asdict, fields
from html import escape
from typing import TYPE_CHECKING

from bearinglab.datasets.files_folder import Listing
from bearinglab.domain.diagnosis import Diagnosis
from bearinglab.support.text import encodable

if TYPE_CHECKING:
    import pandas as pd

SHOWN_COLUMNS = ["file", "channel", "verdict", "probability", "reason", "flags", "error"]


class Diagnoses(list[Diagnosis]):
    """A list of `Diagnosis`, which a notebook shows as a table.

    Parameters
    ----------
    results : one for each recording
    passed_over : the paths in a folder that were not taken for recordings

    Examples
    --------
    >>> Diagnoses([Diagnosis("pump.wav", "outer", scores={"outer": 21.5})]).table.score_outer[0]
    np.float64(21.5)
    """

    def __init__(self, results: Iterable[Diagnosis] = (), passed_over: Iterable[str] = ()) -> None:
        super().__init__(results)
        self.passed_over = list(passed_over)

    @property
    def table(self) -> "pd.DataFrame":
        """One row for each diagnosis, with the columns of `diagnose --csv`."""
        import pandas as pd

        rows = [
            asdict(each)
            | {"ranking": " > ".join(each.ranking), "flags": "; ".join(each.flags)}
            | {"file": encodable(each.file), "error": each.error and encodable(each.error)}
            | {f"score_{name}": score for name, score in sorted(each.scores.items())}
            for each in self
        ]
        columns = None if rows else [field.name for field in fields(Diagnosis)]
        return pd.DataFrame(rows, columns=columns).drop(columns="scores")

    def _repr_html_(self) -> str:
        cells = self.table[SHOWN_COLUMNS].astype(object).fillna("")
        filled = cells.loc[:, cells.ne("").any()]
        notices = (f"<p>{escape(text)}</p>" for text in Listing([], self.passed_over).notices())
        return "".join([filled.to_html(max_rows=60), *notices])
