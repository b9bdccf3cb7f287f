"""A model folder as an MLflow pyfunc model."""

import warnings
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from bearinglab.domain.bearing import FaultOrders
from bearinglab.domain.diagnosis import THRESHOLD
from bearinglab.domain.recording import Conditions
from bearinglab.model.fault_model import FaultModel
from bearinglab.model.folder import load_model
from bearinglab.tracking.session import mlflow_session
from bearinglab.tracking.store import Store

# MLflow imports it by name when a model is loaded. It judges signals, so it lies above this layer.
LOADER = "bearinglab.diagnosis.serving"


def log_model(store: Store, run_id: str, folder: Path) -> None:
    """Store the model under the run's artifacts, as `runs:/<run id>/model`."""
    import mlflow.pyfunc
    from mlflow.models import ModelSignature
    from mlflow.types import ParamSchema, ParamSpec

    params = [
        ParamSpec("shaft_rpm", "double", 0.0),
        ParamSpec("orders", "string", ""),
        ParamSpec("threshold", "double", THRESHOLD),
        ParamSpec("details", "boolean", False),
    ]
    # MLflow warns of a model without an input example, which would be a user's recording.
    with TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        mlflow.pyfunc.save_model(
            Path(scratch) / "model",
            loader_module=LOADER,
            data_path=str(folder),
            signature=ModelSignature(params=ParamSchema(params)),
            # Left to itself, MLflow spends seconds working these out.
            pip_requirements=[f"{name}=={version(name)}" for name in ("mlflow", "scikit-learn")],
        )
        store.client.log_artifacts(run_id, scratch)


def conditions_in(params: dict[str, Any], model: FaultModel) -> Conditions:
    """A request's params. MLflow fills in 0 and "" for those that are left out."""
    orders = FaultOrders.parse(params["orders"]) if params.get("orders") else None
    return Conditions(model.rate_hz, params.get("shaft_rpm") or None, orders)


class WindowClassifier:
    """Serves the models that release 0.1.0 stored, which keep their probabilities for every row."""

    def __init__(self, folder: Path) -> None:
        self.model = load_model(folder)

    def predict(self, model_input: Any, params: dict[str, Any] | None = None) -> pd.DataFrame:
        """Features of fault orders also need the params `shaft_rpm` and `orders`."""
        given = conditions_in(params or {}, self.model)
        probabilities = self.model.predict_proba(
            np.asarray(model_input, dtype=float), shaft_rpm=given.shaft_rpm, orders=given.orders
        )
        return pd.DataFrame(probabilities, columns=self.model.classes)


def _load_pyfunc(data_path: str) -> WindowClassifier:
    """MLflow's entry point. Stored models name this module, so it must not move."""
    with mlflow_session():  # which ends the telemetry of the process that serves the model
        return WindowClassifier(Path(data_path))
