"""From verdicts to counts. docs/scoreboard.md defines each measure."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from bearinglab.datasets.simulated_rig import SIMULATED
from bearinglab.domain.bearing import HEALTHY
from bearinglab.domain.finding import FAULT, PART_NAMES, SUSPECT
from bearinglab.experiments.scoreboard.disturbances import AS_RECORDED, NAMES, TWO_FAULTS

RACES = ("inner", "outer")
ALL_REAL = "all real rigs"
MEASURES = (
    *("race_found", "race_kept", "ball_first", "cage_found", "both_named", "right_first"),
    *("wrong_part", "false_fault", "false_suspect", "same_finding"),
)


@dataclass(frozen=True)
class Verdict:
    """What was said about one recording under one disturbance."""

    rig: str
    recording: str
    disturbance: str
    variant: str
    label: str
    status: str
    faults: str
    """The parts that were named, joined by `+` as in `label`."""
    first: str
    """The first in the ranking."""
    rpm: float | None
    reason: str

    @property
    def named(self) -> set[str]:
        return set(self.faults.split("+")) & set(PART_NAMES)

    @property
    def is_right(self) -> bool:
        """Every damaged part is named, and no other."""
        return self.named == set(self.label.split("+"))


def outcomes(verdict: Verdict, baseline: Verdict) -> dict[str, bool]:
    """Each measure that applies to this verdict. `baseline` is the undisturbed one."""
    damaged, found = set(verdict.label.split("+")), {}
    if verdict.label == HEALTHY:
        found["false_fault"] = verdict.status == FAULT or bool(verdict.named)
        found["false_suspect"] = verdict.status == SUSPECT
    else:
        found["wrong_part"] = bool(verdict.named - damaged)
        found["right_first"] = verdict.first in damaged
    if verdict.label in RACES:
        found["race_found"] = verdict.is_right
        if verdict is not baseline and baseline.is_right:
            found["race_kept"] = verdict.is_right
    elif verdict.label == "ball":
        found["ball_first"] = verdict.status in (FAULT, SUSPECT) and verdict.first == "ball"
    elif verdict.label == "cage":
        found["cage_found"] = verdict.is_right
    elif len(damaged) > 1:
        found["both_named"] = damaged <= verdict.named
    if verdict.disturbance not in (AS_RECORDED, TWO_FAULTS):
        found["same_finding"] = (verdict.status, verdict.named) == (baseline.status, baseline.named)
    return found


def verdict_table(verdicts: Sequence[Verdict]) -> pd.DataFrame:
    """One row per verdict, and one column per measure, empty where that does not apply."""
    baselines = {(v.rig, v.recording): v for v in verdicts if v.disturbance == AS_RECORDED}
    marks = [outcomes(each, baselines[each.rig, each.recording]) for each in verdicts]
    measured = pd.DataFrame(marks, columns=list(MEASURES)).astype("boolean")
    return pd.DataFrame(map(vars, verdicts)).join(measured)


def score_table(verdicts: pd.DataFrame) -> pd.DataFrame:
    """Per disturbance, rig and measure: `count` of `total`, and their `share`."""
    real = verdicts[~verdicts["rig"].str.startswith(SIMULATED)]
    if real["rig"].nunique() > 1:
        verdicts = pd.concat([verdicts, real.assign(rig=ALL_REAL)])
    rows = [
        (name, rig, measure, int(group[measure].sum()), int(total))
        for name in NAMES
        for rig, group in verdicts[verdicts["disturbance"] == name].groupby("rig", sort=False)
        for measure in MEASURES
        if (total := group[measure].count())
    ]
    table = pd.DataFrame(rows, columns=["disturbance", "rig", "measure", "count", "total"])
    return table.assign(share=table["count"] / table["total"])
