"""What a served model takes from a request, and how those of release 0.1.0 are served."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bearinglab.domain.bearing import FaultOrders
from bearinglab.domain.recording import Conditions
from bearinglab.model.fault_model import FaultModel
from bearinglab.model.folder import load_model
from bearinglab.tracking.session import mlflow_session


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
