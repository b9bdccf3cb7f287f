"""Plumbing that every layer shares: safe writing, progress, processes."""
