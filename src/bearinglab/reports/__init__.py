"""Figures, tables and pages from plain results."""
