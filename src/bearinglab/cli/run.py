"""`bearinglab run`, `multirun` and `features`."""

import traceback
from typing import TYPE_CHECKING

from omegaconf import DictConfig

from bearinglab.config.hydra_app import launch, sweep_name
from bearinglab.domain.errors import BearingLabError
from bearinglab.support.progress import print_over_clock, working

if TYPE_CHECKING:
    from bearinglab.experiments.definition import Job


def run(arguments: list[str]) -> None:
    if sweep := launch("run", _run_job, "config", arguments):
        print(f"To rank these runs: bearinglab compare --sweep {sweep}")


def multirun(arguments: list[str]) -> None:
    run(["--multirun", *arguments])


def features(arguments: list[str]) -> None:
    launch("features", _extract_features, "config", arguments)


def _run_job(config: DictConfig) -> None:
    if sweep_name():
        _run_sweep_job(config)
        return
    with working("Running"):
        from bearinglab.config.build import build_provenance
        from bearinglab.experiments.runner import run_job

        report = run_job(_job(config), build_provenance(config))
    print(report)


def _job(config: DictConfig) -> "Job":
    from bearinglab.config.build import build_experiment
    from bearinglab.experiments.definition import Job
    from bearinglab.experiments.results.output import check_folder

    experiment = build_experiment(config)
    check_folder(experiment.output_dir)  # before the data is read, which can take long
    return Job(experiment)


def _run_sweep_job(config: DictConfig) -> None:
    from bearinglab.config.build import build_provenance, run_name
    from bearinglab.experiments.runner import record_failure, run_job

    provenance, job = build_provenance(config), None
    try:
        job = _job(config)
        report = run_job(job, provenance)
    except Exception as error:
        if job is None:
            record_failure(run_name(config), provenance, error)
        reason = error if isinstance(error, BearingLabError | OSError) else traceback.format_exc()
        print_over_clock(f"{run_name(config)}: FAILED. {reason}")
        # Hydra lets the other jobs finish before it raises this.
        raise BearingLabError(
            f"At least one job failed: {run_name(config)}. {error}\n"
            f"To rank the others: bearinglab compare --sweep {sweep_name()}"
        ) from error
    print_over_clock(report)


def _extract_features(config: DictConfig) -> None:
    with working("Extracting"):
        from bearinglab.config.build import build_experiment
        from bearinglab.experiments.definition import Job

        job = Job(build_experiment(config), only_features=True)
        extractors = job.experiment.protocol.extractors(job)
        shapes = [(type(each).__name__, *job.table(each).shape) for each in extractors]
    for name, rows, columns in shapes:
        print(f"{name}: {rows} windows, {columns} features")
