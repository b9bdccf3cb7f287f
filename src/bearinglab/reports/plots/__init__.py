"""The browser's plots, shared by the labelling page and the condition report."""

from pathlib import Path

PLOTS_FOLDER = Path(__file__).parent
