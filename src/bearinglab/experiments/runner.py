"""Run one experiment and keep its record, in `output_dir` and in MLflow."""

import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from threadpoolctl import threadpool_limits

from bearinglab.domain.errors import BearingLabError
from bearinglab.experiments.definition import Experiment, Job, Outcome
from bearinglab.experiments.provenance import Provenance
from bearinglab.experiments.results.output import (
    RUN_FILES,
    is_whole,
    reserved_folder,
    start_folder,
    write_results,
)
from bearinglab.experiments.results.written_files import run_outputs
from bearinglab.tracking.registry import download_model
from bearinglab.tracking.run import TrackedRun, tracked_run
from bearinglab.tracking.search import download, reuse_finished
from bearinglab.tracking.store import Store, TrackingError, open_store


def run_job(job: Job, provenance: Provenance) -> str:
    """Returns the report for the terminal."""
    experiment = job.experiment
    fingerprint = provenance.fingerprint(job.survey.digest)
    store = open_store()
    with reserved_folder(experiment.output_dir):
        if experiment.skip_finished and (
            done := _reuse(store, fingerprint, experiment, provenance)
        ):
            return f"{experiment.name}: skipped, as run {done} had the same config, code and data."
        config = start_folder(experiment.output_dir, provenance)
        # The job's own threads fill the cores; BLAS threads on top would only fight them.
        with (
            threadpool_limits(1),
            _tracked(store, job, provenance, {"fingerprint": fingerprint}, config) as run,
        ):
            outcome = experiment.protocol.run(job, run.log_steps)
            keep(job, outcome, run)
    return report(job, outcome, run.id)


@contextmanager
def recorded(
    store: Store,
    job: Job,
    provenance: Provenance,
    tags: Mapping[str, str],
    names: Iterable[str] = RUN_FILES,
) -> Iterator[TrackedRun]:
    """An MLflow run, with `output_dir` locked and cleared for the files in `names`."""
    with reserved_folder(job.experiment.output_dir, names):
        config = start_folder(job.experiment.output_dir, provenance, names)
        with _tracked(store, job, provenance, tags, config) as run:
            yield run


@contextmanager
def _tracked(
    store: Store, job: Job, provenance: Provenance, tags: Mapping[str, str], config: Path
) -> Iterator[TrackedRun]:
    """An MLflow run that carries the job's settings, data and leakage."""
    folder = job.experiment.output_dir
    data_tags = {
        "dataset_digest": job.survey.digest,
        "leakage": job.leakage.level,
        "mlflow.note.content": str(job.leakage),
    } | {f"shares_{name}": str(share > 0) for name, share in job.leakage.shares.items()}
    try:
        with tracked_run(
            store, job.experiment.name, provenance.tags() | data_tags | dict(tags)
        ) as run:
            run.log_params(_params(provenance))
            run.log_dataset(job.dataset_name, job.survey.digest)
            run.log_file(config)
            yield run
    except TrackingError as error:
        if not (folder / "summary.json").exists():
            raise
        raise TrackingError(f"{error} The results are safe in {folder}.") from error


def keep(
    job: Job, outcome: Outcome, run: TrackedRun, texts: Mapping[str, str] | None = None
) -> None:
    """Local files come first, so that a failing store cannot cost the results."""
    folder = job.experiment.output_dir
    paths = write_results(job, outcome, run.id, run.latest, texts or {})
    if outcome.model:
        run.log_model(folder / "model")
    for path in paths:
        run.log_file(path)


def record_failure(name: str, provenance: Provenance, error: Exception) -> None:
    """Leave a FAILED run for a sweep's job that could not even start."""
    with suppress(Exception), tracked_run(open_store(), name, provenance.tags()) as run:
        run.log_params(_params(provenance))
        raise error


def report(job: Job, outcome: Outcome, run_id: str) -> str:
    windows = job.windows
    flags = [f"{info.name} {flag}." for info in windows.recordings for flag in info.flags]
    if len(flags) > 5:
        flags[5:] = [f"{len(flags) - 5} more such doubts are not shown."]
    return "\n".join(
        [
            f"{job.title}: {len(windows)} windows from {len(windows.recordings)} recordings",
            "",
            outcome.report,
            "",
            str(job.leakage),
            *flags,
            f"Files: {job.experiment.output_dir}",
            f"MLflow run {run_id}. To see it: bearinglab ui",
        ]
    )


def _params(provenance: Provenance) -> Mapping[str, object]:
    # The UI groups runs by params, not by tags.
    return (
        {**provenance.params, "sweep": provenance.sweep} if provenance.sweep else provenance.params
    )


def _reuse(
    store: Store, fingerprint: str, experiment: Experiment, provenance: Provenance
) -> str | None:
    """Fill `output_dir` from a finished run, if the store still has all its files."""
    if not (run_id := reuse_finished(store, fingerprint, None)):
        return None
    with TemporaryDirectory() as downloads:
        files = download(store, run_id, Path(downloads, "files"))
        with suppress(BearingLabError):  # some runs have no model
            shutil.copytree(download_model(store, run_id, Path(downloads)), files / "model")
        if not is_whole(files):
            return None
        start_folder(experiment.output_dir, provenance)
        with run_outputs(experiment.output_dir).writing() as scratch:
            shutil.copytree(files, scratch, dirs_exist_ok=True)
    reuse_finished(store, fingerprint, provenance.sweep)  # only now does it count for the sweep
    return run_id
