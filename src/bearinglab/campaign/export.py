"""What a session leaves beside its log: a manifest, the model's predictions and the model."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from bearinglab.campaign.assessment import Assessment
from bearinglab.campaign.log import LOG_NAME
from bearinglab.campaign.session import Session
from bearinglab.datasets.files import manifest_table
from bearinglab.domain.errors import BearingLabError
from bearinglab.model.folder import DESCRIPTION, PIPELINE, save_model
from bearinglab.reports.tables import write_csv

MANIFEST, PREDICTIONS, MODEL = "labels.csv", "predictions.csv", "model"


@dataclass(frozen=True)
class Exported:
    manifest: Path
    predictions: Path
    model: Path | None
    why_no_model: str = ""

    def lines(self, flags: Sequence[str] = ()) -> dict[str, str]:
        """`flags` are what `diagnose` must be told about files like the labelled ones."""
        files = {"Labels": str(self.manifest), "Predictions": str(self.predictions)}
        if self.model is None:
            return files | {"No model": self.why_no_model}
        command = shlex.join(["bearinglab", "diagnose", "FILE", *flags, "--model", str(self.model)])
        return files | {"Model": str(self.model), "To use it": command}


def require_own_folder(folder: Path, manifest: Path | None) -> None:
    """An export must replace nothing but an earlier export."""
    for path in (folder / name for name in (MANIFEST, PREDICTIONS, MODEL)):
        is_source = manifest is not None and path.resolve() == manifest.resolve()
        if path.exists() and (is_source or not (folder / LOG_NAME).exists()):
            raise BearingLabError(
                f"An export would overwrite {path}. Move that away, or choose another --work-dir."
            )


def export(session: Session, folder: Path) -> Exported:
    collection = session.collection
    with session.lock:
        assessment, answers = session.assessment(), dict(session.answers)
        notes = np.array(["\n".join(session.ledger.notes(d)) for d in collection.digests], object)
    labelled, infos = sorted(assessment.labels), collection.windows.recordings
    entries = [
        replace(collection.entries[i], label=answers[i], shaft_rpm=infos[i].shaft_rpm)
        for i in labelled
    ]
    write_csv(manifest_table(entries, folder).assign(note=notes[labelled]), folder / MANIFEST)

    statuses = [
        "open" if i not in answers else "labelled" if answers[i] else "skipped"
        for i in range(len(infos))
    ]
    table = pd.DataFrame(
        {
            "recording": [info.name for info in infos],
            "status": statuses,
            "label": [answers.get(i) or "" for i in range(len(infos))],
            "note": notes,
        }
    )
    exported = Exported(folder / MANIFEST, folder / PREDICTIONS, folder / MODEL)
    try:
        table = table.assign(**_predictions(assessment))
        save_model(assessment.model(), folder / MODEL)
    except BearingLabError as error:
        for name in (DESCRIPTION, PIPELINE):  # an earlier model would not match these labels
            (folder / MODEL / name).unlink(missing_ok=True)
        exported = replace(exported, model=None, why_no_model=str(error))
    write_csv(table, exported.predictions)
    return exported


def _predictions(assessment: Assessment) -> dict[str, np.ndarray]:
    if not assessment.has_model:
        raise BearingLabError("A model needs labels of two classes or more.")
    probabilities = assessment.probabilities
    return {
        "predicted": np.array(assessment.classes, object)[probabilities.argmax(axis=1)],
        "probability": probabilities.max(axis=1).round(4),
    } | {f"p_{name}": probabilities[:, i].round(4) for i, name in enumerate(assessment.classes)}
