"""Scoring verdicts against labels, per rig and per disturbance."""
