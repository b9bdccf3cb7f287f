"""Run one experiment and keep its record, in `output_dir` and in MLflow."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from threadpoolctl import threadpool_limits

from bearinglab.domain.errors import BearingLabError
from bearinglab.experiments.definition import Experiment, Job, Outcome
from bearinglab.experiments.output import start_folder, write_results
from bearinglab.experiments.provenance import Provenance
from bearinglab.experiments.written_files import claim
from bearinglab.model.folder import DESCRIPTION, PIPELINE, save_model
from bearinglab.tracking.registry import download_model
from bearinglab.tracking.run import TrackedRun, tracked_run
from bearinglab.tracking.search import download, reuse_finished
from bearinglab.tracking.store import Store, TrackingError, open_store


def run_job(job: Job, provenance: Provenance) -> str:
    """Returns the report for the terminal."""
    experiment, store = job.experiment, open_store()
    fingerprint = provenance.fingerprint(job.survey.digest)
    if experiment.skip_finished and (done := reuse_finished(store, fingerprint, provenance.sweep)):
        _restore(store, done, experiment, provenance)
        return f"{experiment.name}: skipped, as run {done} had the same config, code and data."
    # The job's own threads fill the cores; BLAS threads on top would only fight them.
    with (
        threadpool_limits(1),
        recorded(store, job, provenance, {"fingerprint": fingerprint}) as run,
    ):
        outcome = experiment.protocol.run(job, run.log_steps)
        keep(job, outcome, run)
    return report(job, outcome, run.id)


@contextmanager
def recorded(
    store: Store, job: Job, provenance: Provenance, tags: Mapping[str, str]
) -> Iterator[TrackedRun]:
    """An MLflow run that carries the job's settings, data and leakage."""
    folder = job.experiment.output_dir
    config = start_folder(folder, provenance)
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


def keep(job: Job, outcome: Outcome, run: TrackedRun) -> None:
    """Local files come first, so that a failing store cannot cost the results."""
    folder = job.experiment.output_dir
    paths = write_results(job, outcome, run.id, run.latest)
    if outcome.model:
        claim(folder, f"model/{DESCRIPTION}", f"model/{PIPELINE}")
        save_model(outcome.model, folder / "model")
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


def _restore(store: Store, run_id: str, experiment: Experiment, provenance: Provenance) -> None:
    with TemporaryDirectory() as scratch:
        files = download(store, run_id, Path(scratch, "files"))
        with suppress(BearingLabError):  # some runs have no model
            shutil.copytree(download_model(store, run_id, Path(scratch)), files / "model")
        start_folder(experiment.output_dir, provenance)
        names = [path.relative_to(files).as_posix() for path in files.rglob("*") if path.is_file()]
        claim(experiment.output_dir, *names)
        shutil.copytree(files, experiment.output_dir, dirs_exist_ok=True)
