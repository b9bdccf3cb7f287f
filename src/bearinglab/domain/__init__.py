"""Recordings, bearing geometry, errors and the few helpers that every layer shares."""
