"""Verdicts on recordings, from their fault lines or from a trained model."""
