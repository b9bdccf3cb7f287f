"""Verdicts on recordings, from their fault lines or from a trained model."""

from bearinglab.diagnosis.api import diagnose, diagnose_signal, open_model
from bearinglab.diagnosis.diagnoses import Diagnoses
from bearinglab.domain.diagnosis import Diagnosis

__all__ = ["Diagnoses", "Diagnosis", "diagnose", "diagnose_signal", "open_model"]
