"""A run's scores as tables, and its files."""
