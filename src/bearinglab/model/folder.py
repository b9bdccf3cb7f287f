"""A model as a folder: model.json and pipeline.skops. Nothing is pickled.

Two files cannot be replaced in one step. So pipeline.skops, which is written first, holds a copy
of its model.json and the digest of the one before: a kill at any moment leaves one whole model.
"""

import json
import zipfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.health import healthy_classes
from bearinglab.features.base import Extractor
from bearinglab.model.fault_model import FaultModel
from bearinglab.model.file_names import DESCRIPTION, PIPELINE
from bearinglab.model.novelty import TrainingRange
from bearinglab.support.storage import file_sha256, write_text, written_whole

FORMAT_VERSION = 2


def save_model(model: FaultModel, folder: Path) -> None:
    """Replace the model in `folder`, or create it."""
    import skops.io

    description = {
        "format_version": FORMAT_VERSION,
        "classes": model.classes,
        "healthy": model.healthy,
        "measures_speed": model.measures_speed,
        "window_samples": model.window_samples,
        "rate_hz": model.rate_hz,
        "seen": asdict(model.seen),
    }
    text, path = json.dumps(description, indent=2), folder / DESCRIPTION
    parts = {
        "extractor": model.extractor,
        "classifier": model.classifier,
        "description": text,
        "replaces": file_sha256(path) if path.is_file() else None,
    }
    with written_whole(folder / PIPELINE) as scratch:
        skops.io.dump(parts, scratch, compression=zipfile.ZIP_DEFLATED, compresslevel=1)
    write_text(path, text)


def load_model(folder: Path) -> FaultModel:
    """BEARINGLAB_TRUST lists classes of your own that the model may contain."""
    from bearinglab.model.trust import UntrustedTypesError, load_checked

    reading = DESCRIPTION
    try:
        description = json.loads((folder / DESCRIPTION).read_text(encoding="utf-8"))
        version = description["format_version"]
        if version <= FORMAT_VERSION:
            reading = PIPELINE
            parts = load_checked((folder / PIPELINE).read_bytes())
            return _assembled(parts, _description_of(parts, description, folder))
    except UntrustedTypesError as error:
        raise BearingLabError(f"{folder} {error}") from error
    except Exception as error:  # damaged bytes can make zipfile, NumPy and skops raise anything
        cause = str(error).rstrip(".") or type(error).__name__
        raise BearingLabError(
            f"{folder} is not a readable bearinglab model ({reading}: {cause}). "
            "Use the model folder from a run's output, or train the model again."
        ) from error
    raise BearingLabError(
        f"{folder} is in model format {version}; this release reads up to "
        f"{FORMAT_VERSION}. Upgrade bearinglab."
    )


def _description_of(parts: dict[str, Any], beside: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The description that belongs to these parts, in the current format."""
    if "description" not in parts and beside["format_version"] == 1:
        return beside | {"healthy": healthy_classes(beside["classes"])}
    own: dict[str, Any] = json.loads(parts.get("description", "{}"))
    if own != beside and parts.get("replaces") != file_sha256(folder / DESCRIPTION):
        raise ValueError(f"{DESCRIPTION} was edited, or belongs to another model")
    return own


def _assembled(parts: dict[str, Any], description: dict[str, Any]) -> FaultModel:
    extractor, classifier = parts["extractor"], parts["classifier"]
    if not (isinstance(extractor, Extractor) and hasattr(classifier, "predict_proba")):
        raise ValueError("it holds no extractor and classifier")
    classes, seen = description["classes"], TrainingRange(**description["seen"])
    # Format 1 has no copy to compare, so this is all that can show a pair of two models.
    if not set(seen.codes) <= set(classifier.classes_) <= set(range(len(classes))):
        raise ValueError(f"its classes are not those of {DESCRIPTION}")
    length, rate_hz = description["window_samples"], description["rate_hz"]
    healthy, measures_speed = description["healthy"], description.get("measures_speed", False)
    return FaultModel(
        extractor, classifier, classes, length, rate_hz, seen, healthy, measures_speed
    )
