"""Verdicts on recordings, from their fault lines or from a trained model."""

from bearinglab.diagnosis.api import diagnose, diagnose_signal, open_model
from bearinglab.domain.diagnosis import Diagnosis

__all__ = ["Diagnosis", "diagnose", "diagnose_signal", "open_model"]
