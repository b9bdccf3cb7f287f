"""`bearinglab run` and `bearinglab multirun`."""

from omegaconf import DictConfig

from bearinglab.cli.hydra_app import launch


def run(arguments: list[str]) -> None:
    launch("run", _run_job, "config", arguments)


def multirun(arguments: list[str]) -> None:
    run(["--multirun", *arguments])


def _run_job(config: DictConfig) -> None:
    from bearinglab.cli.build import build_experiment, build_provenance
    from bearinglab.experiments.runner import run_experiment

    print(run_experiment(build_experiment(config), build_provenance(config)))
