"""Finding the runs to compare: results in memory, folders, run ids and sweeps."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from bearinglab.domain.errors import BearingLabError
from bearinglab.experiments.comparison import stored_folds
from bearinglab.experiments.comparison.ranking import Entry, read_entries, result_entries
from bearinglab.experiments.results.run_result import RunResult
from bearinglab.experiments.results.written_files import WrittenFiles
from bearinglab.tracking.search import (
    download,
    existing_store,
    finished_run,
    is_finished,
    sweep_runs,
)

Source = RunResult | Path | str


def gather(runs: Sequence[Source], sweep: str | None, metric: str) -> tuple[list[Entry], list[str]]:
    """The entries, and the names of runs left out. With no runs and no sweep, the latest sweep."""
    entries: list[Entry] = []
    left_out, run_ids = [], []
    for run in runs:
        if isinstance(run, RunResult):
            entries += result_entries(run, metric)
        elif not isinstance(run, str | Path):
            raise BearingLabError(
                f"Cannot compare a {type(run).__name__}. Give results, folders or run ids."
            )
        elif isinstance(run, str) and not Path(run).is_dir():
            run_ids.append(run)
        else:
            for folder, is_latest in _run_folders(Path(run)).items():
                if is_latest:
                    entries += read_entries(folder, metric)
                else:
                    left_out.append(f"{folder} (from an earlier command)")
    if run_ids or sweep or not runs:
        store = existing_store()
        found = [finished_run(store, run_id) for run_id in run_ids]
        found += sweep_runs(store, sweep) if sweep or not runs else []
        with TemporaryDirectory() as scratch:
            for run in found:
                if not is_finished(run):
                    left_out.append(f"{run.info.run_name} ({run.info.status})")
                    continue
                wanted = ("summary.json", "curves.csv", "scores.csv", *stored_folds.FILES)
                folder = download(store, run.info.run_id, Path(scratch, run.info.run_id), wanted)
                entries += read_entries(folder, metric)
    if not entries:
        raise BearingLabError("None of these runs finished. `bearinglab ui` shows why.")
    return list({(entry.run_id, entry.name): entry for entry in entries}.values()), left_out


def _run_folders(folder: Path) -> dict[Path, bool]:
    """The run's folder or a sweep's numbered ones, and whether the latest command wrote each."""
    summaries = [*folder.glob("summary.json"), *sorted(folder.glob("[0-9]*/summary.json"))]
    written = {path.parent: WrittenFiles.read(path.parent) for path in summaries}
    if not written:
        return {folder: True}
    latest = max(written.values(), key=lambda each: each.started)
    return {path: each.sweep == latest.sweep for path, each in written.items()}
