"""A model folder as one of MLflow's logged models."""

import json
import warnings
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from bearinglab.domain.diagnosis import THRESHOLD
from bearinglab.model.file_names import DESCRIPTION
from bearinglab.support.environment import temporary_variables
from bearinglab.tracking.requirements import wheel, wheel_path
from bearinglab.tracking.store import Store

NAME = "model"  # by which MLflow resolves runs:/RUN_ID/model
# MLflow imports it by name when a model is loaded. It judges signals, so it lies above this layer.
LOADER = "bearinglab.diagnosis.serving"
EXAMPLE_RPM = 1800.0  # if training stated no speed
EXAMPLE_BEARING = "6205"


def log_model(store: Store, run_id: str, folder: Path, requirements: list[str]) -> None:
    """Make the model an output of the run, with the run's params."""
    from mlflow.entities import LoggedModelOutput
    from mlflow.models import Model

    client = store.client
    params = client.get_run(run_id).data.params
    logged = client.create_logged_model(store.experiment_id, NAME, run_id, params=params)
    with TemporaryDirectory() as scratch:
        known_as = {"run_id": run_id, "model_id": logged.model_id, "model_uuid": logged.model_id}
        _save(folder, Path(scratch), Model(**known_as), requirements)
        client.log_model_artifacts(logged.model_id, scratch)
    client.finalize_logged_model(logged.model_id, "READY")
    client.log_outputs(run_id, [LoggedModelOutput(logged.model_id, step=0)])


def _save(folder: Path, target: Path, model: Any, requirements: list[str]) -> None:
    import mlflow.pyfunc

    description = json.loads((folder / DESCRIPTION).read_bytes())
    # MLflow would take a uv.lock in the working folder for the model's, and install from that.
    with (
        temporary_variables({"MLFLOW_UV_AUTO_DETECT": "false"}),
        warnings.catch_warnings(action="ignore"),
    ):
        mlflow.pyfunc.save_model(
            target,
            loader_module=LOADER,
            data_path=str(folder),
            mlflow_model=model,
            signature=_signature(description),
            input_example=_example(description),
            pip_requirements=requirements,  # MLflow would spend seconds on a guess
            metadata={key: description[key] for key in ("rate_hz", "window_samples", "classes")},
        )
    (target / wheel_path()).parent.mkdir()
    (target / wheel_path()).write_bytes(wheel())


def _signature(description: Mapping[str, Any]) -> Any:
    from mlflow.models import ModelSignature
    from mlflow.types import ColSpec, ParamSchema, ParamSpec, Schema, TensorSpec

    windows = TensorSpec(np.dtype(float), (-1, description["window_samples"]))
    classes = [ColSpec("double", name, required=False) for name in description["classes"]]
    params = [
        ParamSpec("shaft_rpm", "double", 0.0),
        ParamSpec("orders", "string", ""),
        ParamSpec("threshold", "double", THRESHOLD),
        ParamSpec("details", "boolean", False),
    ]
    return ModelSignature(Schema([windows]), Schema(classes), ParamSchema(params))


def _example(description: Mapping[str, Any]) -> tuple[np.ndarray, dict[str, object]]:
    """A window of noise, so that no recording travels with the model."""
    noise = np.random.default_rng(0).standard_normal((1, description["window_samples"]))
    rpm = max(description["seen"].get("speeds_rpm") or [EXAMPLE_RPM])
    return noise.round(2), {"shaft_rpm": float(rpm), "orders": EXAMPLE_BEARING}
