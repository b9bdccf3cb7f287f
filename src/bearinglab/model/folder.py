"""A model as a folder: model.json and pipeline.skops. Nothing is pickled."""

import json
import os
import zipfile
from dataclasses import asdict
from pathlib import Path
from pkgutil import resolve_name

from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.own_code import allow_own_modules
from bearinglab.domain.storage import write_text, written_whole
from bearinglab.model.fault_model import FaultModel
from bearinglab.model.novelty import Seen

FORMAT_VERSION = 1
DESCRIPTION, PIPELINE = "model.json", "pipeline.skops"
# Types only: a file that names a function, which a pipeline could call, is never trusted.
TRUSTED_PREFIXES = ("bearinglab.features.", "bearinglab.classifiers.", "sklearn.")


def save_model(model: FaultModel, folder: Path) -> None:
    import skops.io

    with written_whole(folder / PIPELINE) as scratch:
        parts = {"extractor": model.extractor, "classifier": model.classifier}
        skops.io.dump(parts, scratch, compression=zipfile.ZIP_DEFLATED, compresslevel=1)
    description = {
        "format_version": FORMAT_VERSION,
        "classes": model.classes,
        "window_samples": model.window_samples,
        "rate_hz": model.rate_hz,
        "seen": asdict(model.seen),
    }
    write_text(folder / DESCRIPTION, json.dumps(description, indent=2))


def load_model(folder: Path) -> FaultModel:
    """BEARINGLAB_TRUST lists classes of your own that the model may contain."""
    import skops.io

    trusted = os.environ.get("BEARINGLAB_TRUST", "").split(",")
    try:
        description = json.loads((folder / DESCRIPTION).read_text(encoding="utf-8"))
        version = description.pop("format_version")
        if version > FORMAT_VERSION:
            raise BearingLabError(
                f"{folder} is in model format {version}; this release reads up to "
                f"{FORMAT_VERSION}. Upgrade bearinglab."
            )
        description["seen"] = Seen(**description["seen"])
        types = skops.io.get_untrusted_types(file=folder / PIPELINE)
        foreign = [name for name in types if name not in trusted and not _is_known_class(name)]
        if foreign:
            raise BearingLabError(
                f"{folder} needs code from outside bearinglab and scikit-learn. If you trust it, "
                f"set BEARINGLAB_TRUST={','.join(foreign)}"
            )
        if set(types) & set(trusted):
            allow_own_modules()
        return FaultModel(**skops.io.load(folder / PIPELINE, trusted=types), **description)
    except BearingLabError:
        raise
    except (OSError, ValueError, KeyError, TypeError, ImportError, zipfile.BadZipFile) as error:
        raise BearingLabError(
            f"{folder} is not a readable bearinglab model ({error}). "
            "Use the model folder from a run's output."
        ) from error


def _is_known_class(name: str) -> bool:
    if not name.startswith(TRUSTED_PREFIXES):
        return False
    found = resolve_name(name)
    # The module check rules out classes that a trusted module merely imports.
    return isinstance(found, type) and found.__module__.startswith(TRUSTED_PREFIXES)
