"""What a session leaves beside its log: a manifest, the model's predictions and the model."""

import re
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from bearinglab.datasets.files import manifest_table
from bearinglab.domain.errors import BearingLabError
from bearinglab.labelling.assessment import Assessment
from bearinglab.labelling.collection import Collection
from bearinglab.labelling.ledger import Ledger
from bearinglab.labelling.log import LOG_NAME
from bearinglab.labelling.session import Session
from bearinglab.model.folder import DESCRIPTION, PIPELINE, save_model
from bearinglab.reports.tables import write_csv
from bearinglab.support.outputs import Outputs

MANIFEST, PREDICTIONS, MODEL = "labels.csv", "predictions.csv", "model"
RECORD = ".exported.json"
SPARE_NAMES = 5
HEADERS = re.compile(
    r"file,channel,rate_hz,rpm,label,bearing_id,bearing_type,load,note"
    r'|recording,status,label,note(,predicted,probability(,unlike)?(,p_[^,]*|,"p_.*?")+)?'
)


@dataclass(frozen=True)
class Exported:
    manifest: Path
    predictions: Path
    model: Path | None
    why_no_model: str = ""

    def lines(self, arguments: Sequence[str] = ("FILE",)) -> dict[str, str]:
        """`arguments` are what `diagnose` must be told about files like the labelled ones."""
        files = {"Labels": str(self.manifest), "Predictions": str(self.predictions)}
        if (self.manifest.name, self.predictions.name) != (MANIFEST, PREDICTIONS):
            files["Note"] = (
                "An earlier export is open in another program, or was changed there, so it stays "
                "as it is. Close it or move it away, and export again."
            )
        if self.model is None:
            return files | {"No model": self.why_no_model}
        command = shlex.join(["bearinglab", "diagnose", *arguments, "--model", str(self.model)])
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
    collection, outputs = session.collection, _outputs(folder)
    with session.lock:
        events = session.ledger.event_count
        assessment, answers = session.assessment(), dict(session.answers)
        notes = ["\n".join(session.ledger.notes(digest)) for digest in collection.digests]
    statuses = _statuses(collection, answers, notes)
    why_no_model = ""
    # No part of an earlier model may stay beside these labels, even after a kill.
    outputs.remove([f"{MODEL}/"])
    labels = _manifest(collection, assessment.labels, notes, folder)
    manifest = _write_table(labels, outputs, MANIFEST)
    outputs.note(events=events)
    try:
        statuses = statuses.assign(**_predictions(assessment))
        with outputs.writing() as scratch:
            save_model(assessment.model(), scratch / MODEL)
    except BearingLabError as error:
        why_no_model = str(error)
    predictions = _write_table(statuses, outputs, PREDICTIONS)
    return Exported(manifest, predictions, None if why_no_model else folder / MODEL, why_no_model)


def _write_table(table: pd.DataFrame, outputs: Outputs, name: str) -> Path:
    """Under a spare name if a spreadsheet has locked the file, or saved over it."""
    spares = [name.replace(".", f".new-{number}.") for number in range(1, SPARE_NAMES + 1)]
    refusals = []
    for candidate in [name, *spares]:
        try:
            outputs.check([candidate])
            with outputs.writing() as scratch:
                write_csv(table, scratch / candidate, for_excel=True)
        except (PermissionError, BearingLabError) as error:
            refusals.append(error)
            continue
        for outdated in (each for each in spares if each != candidate):
            with suppress(PermissionError, BearingLabError):
                outputs.remove([outdated])
        return outputs.folder / candidate
    raise refusals[0]


def _outputs(folder: Path) -> Outputs:
    return Outputs(folder, folder / RECORD, "--work-dir", _looks_exported)


def _looks_exported(path: Path) -> bool:
    """Release 0.1.0 kept no record of its exports, and a record can be lost."""
    if path.name in (DESCRIPTION, PIPELINE):
        return True
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return bool(HEADERS.fullmatch(file.readline().rstrip("\n")))


def _manifest(
    collection: Collection, labels: Mapping[int, str], notes: list[str], folder: Path
) -> pd.DataFrame:
    labelled, infos = sorted(labels), collection.windows.recordings
    entries = [
        replace(collection.entries[i], label=labels[i], shaft_rpm=infos[i].shaft_rpm)
        for i in labelled
    ]
    return manifest_table(entries, folder).assign(note=np.array(notes, object)[labelled])


def _statuses(
    collection: Collection, answers: Mapping[int, str | None], notes: list[str]
) -> pd.DataFrame:
    infos = collection.windows.recordings
    statuses = [
        "open" if i not in answers else "labelled" if answers[i] else "skipped"
        for i in range(len(infos))
    ]
    return pd.DataFrame(
        {
            "recording": [info.name for info in infos],
            "status": statuses,
            "label": [answers.get(i) or "" for i in range(len(infos))],
            "note": notes,
        }
    )


def _predictions(assessment: Assessment) -> dict[str, np.ndarray]:
    if not assessment.has_model:
        raise BearingLabError("A model needs labels of two classes or more.")
    probabilities = assessment.probabilities
    return {
        "predicted": np.array(assessment.classes, object)[probabilities.argmax(axis=1)],
        "probability": probabilities.max(axis=1).round(4),
        "unlike": assessment.unlike,
    } | {f"p_{name}": probabilities[:, i].round(4) for i, name in enumerate(assessment.classes)}
