"""Finding the runs to compare: results in memory, folders, run ids and sweeps."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from bearinglab.domain.errors import BearingLabError, require_choice
from bearinglab.experiments.comparison.entries import Entry, named_apart, with_common_folds
from bearinglab.experiments.comparison.reading import FILES, FinishedRun
from bearinglab.experiments.comparison.stored_settings import with_option_names
from bearinglab.experiments.results.run_result import RunResult
from bearinglab.experiments.results.written_files import WrittenFiles
from bearinglab.tracking.search import (
    download,
    existing_store,
    finished_run,
    is_finished,
    latest_sweep,
    sweep_runs,
)

Source = RunResult | Path | str


@dataclass
class Gathered:
    """The entries to compare, the runs that give none and why, and where they all come from."""

    entries: list[Entry] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    origins: list[str] = field(default_factory=list)


def gather(sources: Sequence[Source], sweep: str | None, metric: str) -> Gathered:
    """With no sources and no sweep, the latest sweep."""
    found = Gathered()
    runs, run_ids = [], []
    for source in sources:
        if isinstance(source, RunResult):
            runs.append(FinishedRun.of_result(source))
        elif not isinstance(source, str | Path):
            raise BearingLabError(
                f"Cannot compare a {type(source).__name__}. Give results, folders or run ids."
            )
        elif isinstance(source, str) and not Path(source).is_dir():
            run_ids.append(source)
        else:
            runs += _from_folder(Path(source), found)
    if run_ids or sweep or not sources:
        runs += _from_store(run_ids, sweep, bool(sweep or not sources), found)
    if not runs:
        raise BearingLabError("None of these runs finished. `bearinglab ui` shows why.")
    _add_entries(list({run.summary["run_id"]: run for run in runs}.values()), metric, found)
    return found


def _add_entries(runs: list[FinishedRun], metric: str, found: Gathered) -> None:
    usable = [run for run in runs if not run.objection]
    if not usable:
        raise BearingLabError(f"Cannot compare {runs[0].name}: {runs[0].objection}.")
    newer = [run.settings for run in runs if "settings" in run.summary]
    for run in runs:
        if "settings" not in run.summary:
            run = replace(run, settings=with_option_names(run.settings, newer))
        entries = [] if run.objection else run.entries(metric)
        found.entries += entries
        if not entries:
            found.left_out.append(f"{run.name} ({run.objection or f'it has no {metric}'})")
    if not found.entries:
        names = {name for run in usable for name in run.metric_names()}
        require_choice("The metric", metric, sorted(names - {metric}))
    found.entries = with_common_folds(named_apart(found.entries))


def _from_folder(folder: Path, found: Gathered) -> list[FinishedRun]:
    """The run in a folder, or the jobs that the latest command wrote to its numbered folders."""
    jobs = {int(path.name): path for path in folder.glob("[0-9]*/") if path.name.isdecimal()}
    own = [folder] if (folder / "summary.json").exists() or not jobs else []
    paths = own + [jobs[number] for number in sorted(jobs)]
    written = {path: WrittenFiles.read(path) for path in paths}
    sweep = max(written.values(), key=lambda each: each.started).sweep
    if sweep and not own:
        found.origins.append(f"sweep {sweep} in {folder}")
        missing = sorted(set(range(max(jobs))) - set(jobs))
        found.left_out += [f"{folder / str(number)} (it has no folder)" for number in missing]
    runs = []
    for path, record in written.items():
        if record.sweep != sweep:
            found.left_out.append(f"{path} (from an earlier command)")
        elif path != folder and not (path / "summary.json").exists():
            found.left_out.append(f"{path} (not finished)")
        else:
            runs.append(FinishedRun.read(path))
    return runs


def _from_store(
    run_ids: list[str], sweep: str | None, with_sweep: bool, found: Gathered
) -> list[FinishedRun]:
    store = existing_store()
    tracked = [finished_run(store, run_id) for run_id in run_ids]
    if with_sweep:
        sweep = sweep or latest_sweep(store)
        tracked += reversed(sweep_runs(store, sweep))
        found.origins.append(f"sweep {sweep}")
    runs = []
    with TemporaryDirectory() as scratch:
        for run in tracked:
            info = run.info
            if not is_finished(run):
                found.left_out.append(f"{info.run_name} ({info.status})")
                continue
            folder = download(store, info.run_id, Path(scratch, info.run_id), FILES)
            if (folder / "summary.json").exists():
                runs.append(FinishedRun.read(folder))
            elif info.run_id in run_ids:
                raise BearingLabError(
                    f"Cannot compare {info.run_name}: it has no summary.json. A search's trials "
                    "have none, since they are scored only on validation folds. Choose a run."
                )
            else:
                found.left_out.append(f"{info.run_name} (its files are gone)")
    return runs
