"""Several diagnoses, as a list that is also a table."""

from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING, Any

from bearinglab.datasets.files_folder import Listing
from bearinglab.domain.diagnosis import Diagnosis
from bearinglab.support.text import encodable

if TYPE_CHECKING:
    import pandas as pd

SHOWN_COLUMNS = ["file", "channel", "status", "verdict", "probability", "rms", "zone", "alarm"]
SHOWN_COLUMNS += ["reason", "flags", "error"]
LEVEL_COLUMNS = ("rms", "peak", "crest", "kurtosis", "envelope", "units", "velocity_mm_s", "zone")


class Diagnoses(list[Diagnosis]):
    """A list of `Diagnosis`, which a notebook shows as a table.

    Parameters
    ----------
    results
        One for each recording.
    passed_over
        The paths in a folder that were not taken for recordings.

    Examples
    --------
    >>> Diagnoses([Diagnosis("pump.wav", "outer", scores={"outer": 21.5})]).table.score_outer[0]
    np.float64(21.5)
    """

    def __init__(self, results: Iterable[Diagnosis] = (), passed_over: Iterable[str] = ()) -> None:
        super().__init__(results)
        self.passed_over = list(passed_over)

    @property
    def table(self) -> pd.DataFrame:
        """One row for each diagnosis, with the columns of `diagnose --csv`."""
        import pandas as pd

        if not self:
            return pd.DataFrame(columns=list(_row(Diagnosis("", None))))
        return pd.DataFrame(map(_row, self))

    def _repr_html_(self) -> str:
        cells = self.table[SHOWN_COLUMNS].astype(object).fillna("")
        filled = cells.loc[:, cells.ne("").any()]
        notices = (f"<p>{escape(text)}</p>" for text in Listing([], self.passed_over).notices())
        return "".join([filled.to_html(max_rows=60), *notices])


def _row(result: Diagnosis) -> dict[str, object]:
    """Lists become text, and numbers get a column each."""
    row: dict[str, Any] = vars(result) | {
        "file": encodable(result.file),
        "error": result.error and encodable(result.error),
        "ranking": " > ".join(result.ranking),
        "flags": "; ".join(result.flags),
        "faults": "; ".join(result.faults),
        "hints": "; ".join(hint.kind for hint in result.hints),
    }
    row["rpm_low"], row["rpm_high"] = row.pop("rpm_range") or (None, None)
    row |= {f"score_{name}": score for name, score in sorted(row.pop("scores").items())}
    row |= {f"depth_{part}": depth for part, depth in sorted(row.pop("depths").items())}
    levels = row.pop("levels")
    row |= {name: getattr(levels, name, None) for name in LEVEL_COLUMNS}
    row["levels_note"] = levels and levels.note
    baseline = row.pop("baseline")
    for name in ("status", "level_db", "reason"):
        row[f"baseline_{name}"] = getattr(baseline, name, None)
    deepest = next((each for each in row.pop("families") if each.source != "shaft"), None)
    for name in ("source", "frequency_hz", "order", "harmonics", "sidebands", "depth"):
        row[f"lines_{name}"] = getattr(deepest, name, None)
    return row
