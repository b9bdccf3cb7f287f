"""What a session leaves beside its log: a manifest, the model's predictions and the model."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from bearinglab.datasets.files import manifest_table
from bearinglab.domain.errors import BearingLabError
from bearinglab.labelling.assessment import Assessment
from bearinglab.labelling.ledger import Ledger
from bearinglab.labelling.log import LOG_NAME
from bearinglab.labelling.session import Session
from bearinglab.model.folder import DESCRIPTION, PIPELINE, save_model
from bearinglab.reports.tables import write_csv
from bearinglab.support.outputs import Outputs

MANIFEST, PREDICTIONS, MODEL = "labels.csv", "predictions.csv", "model"
RECORD = ".exported.json"
RELEASED_HEADERS = re.compile(
    r"file,channel,rate_hz,rpm,label,bearing_id,bearing_type,load,note"
    r'|recording,status,label,note(,predicted,probability(,p_[^,]*|,"p_.*?")+)?'
)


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
    """An export must replace nothing but an earlier, unchanged export from the same log."""
    for path in (folder / name for name in (MANIFEST, PREDICTIONS, MODEL)):
        is_source = manifest is not None and path.resolve() == manifest.resolve()
        if path.exists() and (is_source or not (folder / LOG_NAME).exists()):
            raise BearingLabError(
                f"An export would overwrite {path}. Move that away, or choose another --work-dir."
            )
    _outputs(folder).check([MANIFEST, PREDICTIONS, f"{MODEL}/"])


def require_current_log(folder: Path, ledger: Ledger) -> None:
    """A log that was put back from an old backup knows less than the export beside it."""
    exported = _outputs(folder).record().notes.get("events", 0)
    if ledger.event_count < exported and (folder / MANIFEST).exists():
        raise BearingLabError(
            f"{folder / LOG_NAME} is older than {MANIFEST} beside it, so an export would lose "
            f"labels. Restore the newer log, or move {MANIFEST} away."
        )


def export(session: Session, folder: Path) -> Exported:
    """Write the labels, the predictions and, if there can be one, the model."""
    outputs, events = _outputs(folder), session.ledger.event_count
    with outputs.writing() as scratch:
        why_no_model = _write(session, folder, scratch)
        # No part of an earlier model may stay beside these labels, even after a kill.
        outputs.remove([f"{MODEL}/"])
    outputs.note(events=events)
    model = None if why_no_model else folder / MODEL
    return Exported(folder / MANIFEST, folder / PREDICTIONS, model, why_no_model)


def _outputs(folder: Path) -> Outputs:
    return Outputs(folder, folder / RECORD, "--work-dir", _looks_exported)


def _looks_exported(path: Path) -> bool:
    """Release 0.1.0 kept no record of its exports."""
    if path.name in (DESCRIPTION, PIPELINE):
        return True
    with path.open(encoding="utf-8", errors="replace") as file:
        return bool(RELEASED_HEADERS.fullmatch(file.readline().rstrip("\n")))


def _write(session: Session, folder: Path, scratch: Path) -> str:
    """Writes to `scratch` what belongs in `folder`. Returns why there is no model, if so."""
    collection = session.collection
    with session.lock:
        assessment, answers = session.assessment(), dict(session.answers)
        notes = np.array(["\n".join(session.ledger.notes(d)) for d in collection.digests], object)
    labelled, infos = sorted(assessment.labels), collection.windows.recordings
    entries = [
        replace(collection.entries[i], label=answers[i], shaft_rpm=infos[i].shaft_rpm)
        for i in labelled
    ]
    write_csv(manifest_table(entries, folder).assign(note=notes[labelled]), scratch / MANIFEST)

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
    why_no_model = ""
    try:
        table = table.assign(**_predictions(assessment))
        save_model(assessment.model(), scratch / MODEL)
    except BearingLabError as error:
        why_no_model = str(error)
    write_csv(table, scratch / PREDICTIONS)
    return why_no_model


def _predictions(assessment: Assessment) -> dict[str, np.ndarray]:
    if not assessment.has_model:
        raise BearingLabError("A model needs labels of two classes or more.")
    probabilities = assessment.probabilities
    return {
        "predicted": np.array(assessment.classes, object)[probabilities.argmax(axis=1)],
        "probability": probabilities.max(axis=1).round(4),
    } | {f"p_{name}": probabilities[:, i].round(4) for i, name in enumerate(assessment.classes)}
