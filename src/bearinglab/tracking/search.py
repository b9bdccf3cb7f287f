"""Finding runs and their files again."""

import re
from pathlib import Path
from typing import Any

from bearinglab.domain.errors import BearingLabError
from bearinglab.tracking.paging import all_pages
from bearinglab.tracking.session import mlflow_session
from bearinglab.tracking.store import Store, database_path, open_store, store_errors


def existing_store() -> Store:
    database = database_path()
    if database and not database.exists():
        raise BearingLabError(
            f"There are no runs here: {database} does not exist. "
            "Go to the folder where you ran them, or set MLFLOW_TRACKING_URI."
        )
    return open_store()


def runs_with(store: Store, tag: str, pattern: str) -> list[Any]:
    """Runs whose `tag` is LIKE `pattern`, newest first."""
    if not re.fullmatch(r"[\w%-]+", pattern):  # anything else would be read as query syntax
        return []
    with store_errors():
        query = f"tags.{tag} LIKE '{pattern}'"
        return all_pages(store.client.search_runs, [store.experiment_id], query)


def is_finished(run: Any) -> bool:
    return bool(run.info.status == "FINISHED")


def latest_sweep(store: Store) -> str | None:
    """The name of the sweep that began last, if there is any."""
    names = (name for run in runs_with(store, "sweep", "%") for name in _sweeps_of(run))
    return max(names, default=None)


def sweep_runs(store: Store, sweep: str | None) -> list[Any]:
    """The runs of a sweep, those that it reused included. None means the latest sweep."""
    runs = runs_with(store, "sweep", "%")
    members = {run.info.run_id: _sweeps_of(run) for run in runs}
    known = sorted({name for names in members.values() for name in names})
    if not known:
        raise BearingLabError(
            "No sweep has been run here. Start one with `bearinglab multirun`, "
            "or give run ids or output folders."
        )
    if sweep and sweep not in known:
        raise BearingLabError(
            f"There is no sweep named {sweep} here. The latest are: {', '.join(known[-3:])}."
        )
    return [run for run in runs if (sweep or known[-1]) in members[run.info.run_id]]


def reuse_finished(store: Store, fingerprint: str, sweep: str | None) -> str | None:
    """The id of a finished run with this fingerprint, which then also counts toward `sweep`."""
    run = next(filter(is_finished, runs_with(store, "fingerprint", fingerprint)), None)
    if run and sweep:
        sweeps = [*_sweeps_of(run), sweep][-100:]
        with store_errors():
            store.client.set_tag(run.info.run_id, "sweep", sweeps[0])
            store.client.set_tag(run.info.run_id, "reused_in", " ".join(sweeps[1:]))
    return run and str(run.info.run_id)


def finished_run(store: Store, run_id: str) -> Any:
    from mlflow.exceptions import MlflowException

    try:
        with mlflow_session():
            run = store.client.get_run(run_id)
    except MlflowException as error:
        raise BearingLabError(
            f"{run_id} is neither a folder nor a run id. `bearinglab ui` shows the ids."
        ) from error
    if not is_finished(run):
        raise BearingLabError(f"Run {run_id} is {run.info.status}. Choose one that finished.")
    return run


def download(store: Store, run_id: str, folder: Path, suffixes: tuple[str, ...] = ("",)) -> Path:
    """Copy the run's top-level files with these endings into `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    with store_errors():
        for artifact in store.client.list_artifacts(run_id):
            if not artifact.is_dir and artifact.path.endswith(suffixes):
                store.client.download_artifacts(run_id, artifact.path, str(folder))
    return folder


def _sweeps_of(run: Any) -> list[str]:
    return f"{run.data.tags.get('sweep', '')} {run.data.tags.get('reused_in', '')}".split()
