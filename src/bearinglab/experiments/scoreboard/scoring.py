"""The scoreboard: from manifests to tables, files and an MLflow run."""

from __future__ import annotations  # or inspect.signature would look up unimported names

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from bearinglab.datasets.files import Files
from bearinglab.datasets.signal_options import SignalOptions
from bearinglab.datasets.simulated_rig import SimulatedRig
from bearinglab.diagnosis.api import open_model
from bearinglab.domain.bearing import HEALTHY
from bearinglab.domain.diagnosis import THRESHOLD
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.finding import PART_NAMES
from bearinglab.experiments.provenance import Provenance
from bearinglab.experiments.scoreboard.disturbances import NAMES
from bearinglab.experiments.scoreboard.measures import MEASURES, score_table, verdict_table
from bearinglab.experiments.scoreboard.trials import Case, Trials, with_baseline
from bearinglab.ingest.listing import PathLike
from bearinglab.reports.tables import write_csv
from bearinglab.support.outputs import Outputs
from bearinglab.support.settings import ShareOrZero, Whole, check
from bearinglab.tracking.run import TrackedRun, tracked_run
from bearinglab.tracking.store import open_store

if TYPE_CHECKING:
    from bearinglab.model.fault_model import FaultModel

FILES = ("scores.csv", "verdicts.csv")
LABELS = ", ".join([HEALTHY, *PART_NAMES])


@dataclass(frozen=True)
class Scoreboard:
    """What `score` returns. Printing it gives the command's tables.

    Examples
    --------
    >>> score(simulated=1, disturbances=["as_recorded"]).scores.columns.tolist()
    ['disturbance', 'rig', 'measure', 'count', 'total', 'share']
    """

    scores: pd.DataFrame
    """One row per disturbance, rig and measure."""
    verdicts: pd.DataFrame
    """One row per recording and disturbance."""
    unlabelled: int = 0
    """How many recordings were left out for want of a label."""
    run_id: str | None = None

    def __str__(self) -> str:
        scores = self.scores
        cells = scores.assign(cell=scores["count"].astype(str) + "/" + scores["total"].astype(str))
        blocks = []
        for name, rows in cells.groupby("disturbance", sort=False):
            wide = rows.pivot_table("cell", "rig", "measure", aggfunc="first", sort=False)
            wide = wide[[measure for measure in MEASURES if measure in wide]].fillna("")
            blocks.append(wide.rename_axis(index=None, columns=name).to_string())
        if self.unlabelled:
            blocks.append(f"Left out for want of a label: {self.unlabelled}.")
        return "\n\n".join(blocks)


def score(
    *manifests: PathLike,
    simulated: int = 0,
    disturbances: Sequence[str] = NAMES,
    model: FaultModel | PathLike | None = None,
    threshold: float = THRESHOLD,
    seed: int = 0,
    output_dir: PathLike | None = None,
    track: bool = False,
) -> Scoreboard:
    """Score the verdicts of `diagnose` against labels, per rig and per disturbance.

    Parameters
    ----------
    *manifests
        Manifests with labels. A row's rig is its `machine`, or else the manifest's name.
    simulated
        Add the simulated rig, with this many machines of each kind.
    disturbances
        The names of those to apply. `as_recorded` is always scored.
    model, threshold
        As for `diagnose`.
    seed
        Fixes the disturbances' draws and the simulated rig.
    output_dir
        Where to write `scores.csv` and `verdicts.csv`.
    track
        Log an MLflow run.

    Returns
    -------
    Scoreboard
        The counts, and every verdict.

    Examples
    --------
    >>> board = score(simulated=1, disturbances=["as_recorded"])
    >>> board.verdicts.query("label == 'outer'").faults.tolist()
    ['outer']
    """
    check("The threshold (a fraction)", threshold, ShareOrZero)
    check("The seed", seed, Whole)
    check("The number of simulated machines", simulated, Whole)
    names = with_baseline([disturbances] if isinstance(disturbances, str) else disturbances)
    if unknown := [name for name in names if name not in NAMES]:
        raise BearingLabError(f"{unknown[0]!r} is no disturbance. Choose from {', '.join(NAMES)}.")
    cases, unlabelled = _cases(manifests, SimulatedRig(simulated, seed))
    trials = Trials(names, open_model(model) if model else None, threshold, seed)

    with ExitStack() as stack:
        outputs = run = None
        if output_dir is not None:
            outputs = Outputs(Path(output_dir), Path(output_dir, ".score.json"), "--output-dir")
            stack.enter_context(outputs.reserved(FILES))
        if track:
            settings = {"manifests": ", ".join(map(str, manifests)), "simulated": simulated}
            settings |= {"disturbances": ", ".join(names), "seed": seed}
            settings |= {"model": model, "threshold": threshold}
            tags = Provenance(settings, config_yaml="").tags()
            run = stack.enter_context(tracked_run(open_store(), "scoreboard", tags))
            run.log_params(settings)
        verdicts = verdict_table(trials.verdicts(cases))
        board = Scoreboard(score_table(verdicts), verdicts, unlabelled, run.id if run else None)
        if outputs:  # first, so that a failing store cannot cost the results
            with outputs.writing() as scratch:
                for name, table in zip(FILES, (board.scores, board.verdicts), strict=True):
                    write_csv(table, scratch / name)
        if run:
            _log(run, board.scores, [outputs.folder / name for name in FILES] if outputs else [])
    return board


def _cases(manifests: Sequence[PathLike], rig: SimulatedRig) -> tuple[list[Case], int]:
    """The cases that have a label, and how many have none."""
    listed = [case for manifest in manifests for case in _listed(Path(manifest).expanduser())]
    cases = [case for case in listed if case.source.label]
    for (_, name), count in Counter((case.rig, case.source.name) for case in cases).items():
        if count > 1:
            raise BearingLabError(f"{name} is listed {count} times. Give each recording once.")
    simulated = [Case(each.rig, each) for each in rig.scenarios()]
    if not cases + simulated:
        raise BearingLabError(
            f"There is nothing to score. Give a manifest with labels ({LABELS}), or --simulated."
        )
    return cases + simulated, len(listed) - len(cases)


def _listed(manifest: Path) -> Iterator[Case]:
    place = manifest.absolute()
    rig = place.parent.name if place.stem.lower() == "manifest" else place.stem
    for entry in Files.with_options(manifest, SignalOptions()).entries():
        label = entry.label and entry.label.lower().replace(" ", "")
        if label and label != HEALTHY and not set(label.split("+")) <= set(PART_NAMES):
            raise BearingLabError(
                f"{manifest}: {entry.name} has the label {entry.label!r}, which no verdict can "
                f"match. Use {LABELS}, or parts joined by +."
            )
        name = str((manifest if manifest.is_dir() else manifest.parent) / entry.name)
        # A worker that is used again may stand in another working folder.
        located = replace(entry, path=entry.path.absolute(), name=name, label=label)
        yield Case(entry.machine or rig, located)


def _log(run: TrackedRun, scores: pd.DataFrame, files: Sequence[Path]) -> None:
    names = scores["disturbance"] + "/" + scores["rig"] + "/" + scores["measure"]
    run.log_steps({0: dict(zip(names, scores["share"], strict=True))})
    for path in files:
        run.log_file(path)
