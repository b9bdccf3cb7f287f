"""`bearinglab run`, `multirun` and `features`."""

from omegaconf import DictConfig

from bearinglab.cli.hydra_app import launch, sweep_name
from bearinglab.domain.errors import BearingLabError


def run(arguments: list[str]) -> None:
    if sweep := launch("run", _run_job, "config", arguments):
        print(f"To rank these runs: bearinglab compare --sweep {sweep}")


def multirun(arguments: list[str]) -> None:
    run(["--multirun", *arguments])


def features(arguments: list[str]) -> None:
    launch("features", _extract_features, "config", arguments)


def _run_job(config: DictConfig) -> None:
    from bearinglab.cli.build import build_experiment, build_provenance, run_name
    from bearinglab.experiments.definition import Job
    from bearinglab.experiments.runner import record_failure, run_job

    provenance, job = build_provenance(config), None
    if not sweep_name():
        print(run_job(Job(build_experiment(config)), provenance))
        return
    try:
        job = Job(build_experiment(config))
        report = run_job(job, provenance)
    except Exception as error:
        if job is None:
            record_failure(run_name(config), provenance, error)
        print(f"{run_name(config)}: FAILED. {error}\n", flush=True)
        # Hydra lets the other jobs finish before it raises this.
        raise BearingLabError(
            f"At least one job failed: {run_name(config)}. {error}\n"
            f"To rank the others: bearinglab compare --sweep {sweep_name()}"
        ) from error
    print(report, end="\n\n", flush=True)


def _extract_features(config: DictConfig) -> None:
    from bearinglab.cli.build import build_experiment
    from bearinglab.experiments.definition import Job

    job = Job(build_experiment(config))
    for extractor in job.experiment.protocol.extractors(job):
        rows, columns = job.table(extractor).shape
        print(f"{type(extractor).__name__}: {rows} windows, {columns} features")
