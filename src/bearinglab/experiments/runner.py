"""Run one experiment, and keep its record where that is asked for: a folder, and MLflow."""

import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from bearinglab.domain.errors import BearingLabError
from bearinglab.experiments.blas import one_blas_thread
from bearinglab.experiments.definition import Job, Outcome
from bearinglab.experiments.provenance import Provenance
from bearinglab.experiments.results.output import (
    RUN_FILES,
    is_whole,
    reserved_folder,
    start_folder,
    summary_of,
    write_figures,
    write_results,
)
from bearinglab.experiments.results.run_result import RunResult
from bearinglab.experiments.results.shown_metrics import is_shown
from bearinglab.experiments.results.written_files import run_outputs
from bearinglab.experiments.untracked import Run, UntrackedRun
from bearinglab.model.fault_model import FaultModel
from bearinglab.tracking.aside import RunAside
from bearinglab.tracking.registry import download_model
from bearinglab.tracking.run import TrackedRun, tracked_run
from bearinglab.tracking.search import download, reuse_finished
from bearinglab.tracking.store import Store, TrackingError, open_store

MOST_FLAGS_SHOWN = 5


def run_job(
    job: Job, provenance: Provenance, *, track: bool, aside: RunAside | None = None
) -> RunResult:
    """Files are written if the experiment has an `output_dir`, which `track` requires.

    `aside` tracks the run in place of this process.
    """
    experiment, folder = job.experiment, job.experiment.output_dir
    if experiment.skip_finished and not track:
        raise BearingLabError("skip_finished looks for the run in MLflow. Add track=True.")
    tags = {"fingerprint": provenance.fingerprint(job.survey.digest)} if track else {}
    if experiment.skip_finished:
        aside = None  # the search for a finished run needs the store in this process
    if aside:
        aside.open()
    store = open_store() if track and not aside else None
    with reserved_folder(folder) if folder else nullcontext():
        if (
            experiment.skip_finished
            and store
            and folder
            and (done := _reuse(store, tags["fingerprint"], folder, provenance))
        ):
            text = f"{experiment.name}: skipped, as run {done} had the same config, code and data."
            return RunResult.reused(folder, text)
        run = aside or (TrackedRun(store) if store else UntrackedRun())
        with one_blas_thread(), _started(run, job, provenance, tags, RUN_FILES):
            outcome = experiment.protocol.run(job, run.log_steps)
            keep(job, provenance, outcome, run)
    return result_of(job, provenance, outcome, run)


@contextmanager
def recorded(
    run: Run,
    job: Job,
    provenance: Provenance,
    tags: Mapping[str, str],
    names: Iterable[str] = RUN_FILES,
) -> Iterator[None]:
    """Start and end `run`, with any `output_dir` locked and cleared for the files in `names`."""
    folder = job.experiment.output_dir
    with (
        reserved_folder(folder, names) if folder else nullcontext(),
        _started(run, job, provenance, tags, names),
    ):
        yield


@contextmanager
def _started(
    run: Run,
    job: Job,
    provenance: Provenance,
    tags: Mapping[str, str],
    names: Iterable[str],
) -> Iterator[None]:
    """A tracked run gets the job's settings, data and leakage."""
    folder = job.experiment.output_dir
    config = start_folder(folder, provenance, names) if folder else None
    if isinstance(run, UntrackedRun):
        yield
        return
    assert folder and config
    data_tags = {
        "dataset_digest": job.survey.digest,
        "leakage": job.leakage.level,
        "mlflow.note.content": str(job.leakage),
    } | {f"shares_{name}": str(share > 0) for name, share in job.leakage.shares.items()}
    try:
        title = provenance.title or job.experiment.name
        with run.running(title, provenance.tags() | data_tags | dict(tags)):
            run.shows = partial(is_shown, n_classes=len(job.windows.classes))
            run.log_params(_params(provenance))
            run.log_dataset(job.dataset_name, job.survey.digest)
            run.log_file(config)
            yield
    except TrackingError as error:
        if not (folder / "summary.json").exists():
            raise
        raise TrackingError(f"{error} The results are safe in {folder}.") from error


def keep(
    job: Job,
    provenance: Provenance,
    outcome: Outcome,
    run: Run,
    texts: Mapping[str, str] | None = None,
) -> None:
    """Local results come first, so that a failing store cannot cost the results."""
    if not (folder := job.experiment.output_dir):
        return
    summary = summary_of(job, provenance, run.id, run.latest)
    paths = write_results(folder, outcome, summary, texts or {})
    if isinstance(outcome.model, FaultModel):
        run.log_model(folder / "model")
    for path in paths:
        run.log_file(path)
    for path in write_figures(folder, outcome):  # while another process may be logging the rest
        run.log_file(path)


def record_failure(name: str, provenance: Provenance, error: Exception) -> None:
    """Leave a FAILED run for a sweep's job that could not even start."""
    title = provenance.title or name
    with suppress(Exception), tracked_run(open_store(), title, provenance.tags()) as run:
        run.log_params(_params(provenance))
        raise error


def result_of(job: Job, provenance: Provenance, outcome: Outcome, run: Run) -> RunResult:
    windows, folder = job.windows, job.experiment.output_dir
    run_id = None if isinstance(run, UntrackedRun) else run.id
    flags = [f"{info.name} {flag}." for info in windows.recordings for flag in info.flags]
    if (n_hidden := len(flags) - MOST_FLAGS_SHOWN) > 0:
        flags[MOST_FLAGS_SHOWN:] = [f"{n_hidden} more such doubts are not shown."]
    title = f"{job.title}: {len(windows)} windows from {len(windows.recordings)} recordings"
    lines = [title, "", outcome.report, "", str(job.leakage), *job.survey.notices, *flags]
    if folder:
        lines.append(f"Files: {folder}")
    if run_id:
        lines.append(f"MLflow run {run_id}. To see it: bearinglab ui")
    return RunResult(
        report="\n".join(lines),
        summary=summary_of(job, provenance, run.id, run.latest),
        tables=outcome.tables,
        drawings=outcome.figures,
        fitted=outcome.model,
        output_dir=folder,
        run_id=run_id,
    )


def _params(provenance: Provenance) -> Mapping[str, object]:
    # The UI groups runs by params, not by tags.
    return (
        {**provenance.params, "sweep": provenance.sweep} if provenance.sweep else provenance.params
    )


def _reuse(store: Store, fingerprint: str, folder: Path, provenance: Provenance) -> str | None:
    """Fill `folder` from a finished run, if the store still has all its files."""
    if not (run_id := reuse_finished(store, fingerprint, None)):
        return None
    with TemporaryDirectory() as downloads:
        files = download(store, run_id, Path(downloads, "files"))
        with suppress(BearingLabError):  # some runs have no model
            shutil.copytree(download_model(store, run_id, Path(downloads)), files / "model")
        if not is_whole(files):
            return None
        start_folder(folder, provenance)
        with run_outputs(folder).writing() as scratch:
            shutil.copytree(files, scratch, dirs_exist_ok=True)
    reuse_finished(store, fingerprint, provenance.sweep)  # only now does it count for the sweep
    return run_id
