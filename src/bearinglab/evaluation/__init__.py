"""Splits, leakage checks and metrics."""
