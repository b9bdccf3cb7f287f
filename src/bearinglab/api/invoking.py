"""Carrying out an invocation, whether Python or the command line made it."""

from dataclasses import replace

from bearinglab.config.build import build_experiment, build_part, build_provenance
from bearinglab.config.invocation import Invocation, key_of
from bearinglab.experiments import runner
from bearinglab.experiments.definition import Job
from bearinglab.experiments.results.output import check_folder
from bearinglab.experiments.results.run_result import RunResult, TuneResult
from bearinglab.tracking.aside import RunAside


def run_invocation(call: Invocation, *, track: bool, aside: RunAside | None = None) -> RunResult:
    """A sweep's job that cannot even start leaves a failed run, so that `compare` names it."""
    try:
        experiment = build_experiment(call)
        if experiment.output_dir:
            check_folder(experiment.output_dir)  # before the data is read, which can take long
        job = Job(experiment)
    except Exception as error:
        if call.sweep:
            runner.record_failure(call.run_name, build_provenance(call), error)
        raise
    return runner.run_job(job, build_provenance(call, experiment), track=track, aside=aside)


def tune_invocation(call: Invocation, *, track: bool) -> TuneResult:
    """Without `track`, the study stays in memory unless an override names a place for it."""
    from bearinglab.config.tunable import TunableConfig
    from bearinglab.experiments.tuning import tuner

    search = build_part(call.config, "search")
    if not track and not {"search.storage", "search.study"} & set(map(key_of, call.overrides)):
        search = replace(search, storage=None)
    provenance = replace(build_provenance(call), sweep=None)  # workers are not runs to rank
    return tuner.tune(search, TunableConfig(call), provenance, track=track)


def extract_features(call: Invocation) -> list[tuple[str, int, int]]:
    """Fill the cache. Returns each extractor's name, and its numbers of windows and features."""
    job = Job(build_experiment(call), only_features=True)
    sizes = []
    for extractor in job.experiment.protocol.extractors(job):
        n_windows, n_features = job.table(extractor).shape
        sizes.append((type(extractor).__name__, n_windows, n_features))
    return sizes
