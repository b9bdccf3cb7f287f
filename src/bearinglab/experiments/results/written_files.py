"""Which files in a folder are a run's or a comparison's."""

import json
from dataclasses import dataclass
from pathlib import Path

from bearinglab.support.outputs import Outputs, Record, starts_with

RECORD = "written.json"
CONFIG_HEADER = "# Resolved by bearinglab\n"
TUNED, TUNED_HEADER = "conf/experiment/tuned.yaml", "# @package _global_\ndefaults:\n"
# DVC restores these beside summary.json, and without the record.
RESTORED_BY_DVC = (
    *("summary.json", "metrics.json", "curves.csv", "mean_curves.csv", "scores.csv"),
    *("model/model.json", "model/pipeline.skops"),
)


@dataclass(frozen=True)
class WrittenFiles:
    """Which sweep last wrote to a folder, and when."""

    sweep: str | None
    started: float

    @classmethod
    def read(cls, folder: Path) -> WrittenFiles:
        """No sweep, at time 0, for a folder without a record."""
        notes = Record.read(folder / RECORD).notes
        return cls(notes.get("sweep"), notes.get("started", 0))


def run_outputs(folder: Path) -> Outputs:
    """The files of `run` and `tune` in `folder`."""

    def looks_ours(path: Path) -> bool:
        name = path.relative_to(folder).as_posix()
        if name == "config.yaml":
            return starts_with(path, CONFIG_HEADER)
        if name.startswith("conf/"):  # release 0.1.0 left a search's configs off the record
            tuned = folder / TUNED
            is_unlisted = tuned.is_file() and TUNED not in Record.read(folder / RECORD).files
            return is_unlisted and starts_with(tuned, TUNED_HEADER) and _ran_here(folder)
        return name in RESTORED_BY_DVC and _is_summary(folder / "summary.json")

    return Outputs(folder, folder / RECORD, "output_dir", looks_ours)


def comparison_outputs(folder: Path) -> Outputs:
    """The files of `compare` in `folder`."""

    def looks_ours(path: Path) -> bool:
        if path.suffix == ".html":
            from bearinglab.reports.pages import is_page

            return is_page(path)
        header = path.read_bytes().partition(b"\n")[0]
        return header.startswith(b"group,rank,name,") and header.endswith(b",run_id")

    return Outputs(folder, folder / ".comparison.json", "--output-dir", looks_ours)


def _ran_here(folder: Path) -> bool:
    return (folder / RECORD).exists() or _is_summary(folder / "summary.json")


def _is_summary(path: Path) -> bool:
    try:
        return {"format_version", "run_id", "split_digest"} <= set(json.loads(path.read_bytes()))
    except OSError, ValueError, TypeError:
        return False
