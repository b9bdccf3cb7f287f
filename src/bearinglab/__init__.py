"""Diagnose rolling-bearing faults from vibration with few labels."""
