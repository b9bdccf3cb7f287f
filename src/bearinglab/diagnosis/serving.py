"""A model as MLflow serves it: each row is judged as `diagnose` would judge it."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bearinglab.diagnosis.by_model import Answer, ask_model
from bearinglab.domain.diagnosis import THRESHOLD, Diagnosis
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Conditions, Recording
from bearinglab.ingest.reading import checked
from bearinglab.model.fault_model import FaultModel
from bearinglab.model.folder import load_model
from bearinglab.support.settings import ShareOrZero, check
from bearinglab.tracking.pyfunc import conditions_in
from bearinglab.tracking.session import mlflow_session

DETAILS = ["verdict", "status", "faults", "rpm", "rpm_source", "reason", "error"]


class ServedModel:
    """Takes one row of raw samples per window; gives one column of probabilities per class."""

    def __init__(self, model: FaultModel) -> None:
        self.model = model

    def predict(self, model_input: Any, params: dict[str, Any] | None = None) -> pd.DataFrame:
        """A row whose class is objected to is empty. With the param `details`, it says why."""
        given, model = params or {}, self.model
        threshold, details = given.get("threshold", THRESHOLD), given.get("details", False)
        check("The param threshold", threshold, ShareOrZero)
        windows, conditions = np.asarray(model_input, dtype=float), conditions_in(given, model)
        model.require_shape(windows)
        if conditions.shaft_rpm or not conditions.orders:  # else each row's speed is measured
            model.extractor.check(model.window_samples, conditions)

        table = np.full((len(windows), len(model.classes)), np.nan)
        results = []
        for row, samples in enumerate(windows):
            try:
                answer = self._answer(f"Row {row}", samples, conditions, threshold)
            except BearingLabError as error:
                results.append(Diagnosis("", None, error=str(error)))
                continue
            results.append(answer.diagnosis(threshold))
            if details or not answer.objection:
                table[row] = answer.probabilities
        frame = pd.DataFrame(table, columns=model.classes)
        if np.isnan(table).any():
            frame = frame.astype("Float64")  # whose gaps become null; NaN is not valid JSON
        return _details(results).join(frame.add_prefix("p_")) if details else frame

    def _answer(
        self, name: str, samples: np.ndarray, conditions: Conditions, threshold: float
    ) -> Answer:
        recording = Recording(name=name, samples=samples, **vars(conditions))
        return ask_model(checked(recording), self.model, threshold)


def _details(results: list[Diagnosis]) -> pd.DataFrame:
    rows = [[getattr(each, name) for name in DETAILS] for each in results]
    return pd.DataFrame(rows, columns=DETAILS, dtype=object)


def _load_pyfunc(data_path: str) -> ServedModel:
    """MLflow's entry point. Stored models name this module, so it must not move."""
    with mlflow_session():  # which ends the telemetry of the process that serves the model
        return ServedModel(load_model(Path(data_path)))
