"""Run one experiment and keep its record, in `output_dir` and in MLflow."""

import json
from pathlib import Path

from bearinglab.domain.storage import write_text
from bearinglab.experiments.definition import Experiment, Job, Outcome
from bearinglab.experiments.provenance import Provenance
from bearinglab.model.folder import save_model
from bearinglab.reports.tables import write_csv
from bearinglab.tracking.run import TrackedRun, tracked_run
from bearinglab.tracking.store import open_store

SUMMARY_VERSION = 1


def run_experiment(experiment: Experiment, provenance: Provenance) -> str:
    """Returns the report for the terminal."""
    job = Job(experiment)
    folder = experiment.output_dir
    write_text(folder / "config.yaml", provenance.config_yaml)
    tags = provenance.tags() | _data_tags(job)
    with tracked_run(open_store(), experiment.name, tags) as run:
        run.log_params(provenance.params)
        run.log_file(folder / "config.yaml")
        outcome = experiment.protocol.run(job, run.log_steps)
        for path in _write_results(job, outcome, run):
            run.log_file(path)
        if outcome.model:
            save_model(outcome.model, folder / "model")
            run.log_model(folder / "model")
    return _report(job, outcome, run)


def _data_tags(job: Job) -> dict[str, str]:
    return {
        "dataset_digest": job.survey.digest,
        "leakage": job.leakage.level,
        "mlflow.note.content": str(job.leakage),
    } | {f"shares_{name}": str(share > 0) for name, share in job.leakage.shares.items()}


def _write_results(job: Job, outcome: Outcome, run: TrackedRun) -> list[Path]:
    from bearinglab.reports.figures import save_figure

    folder = job.experiment.output_dir
    summary = {
        "format_version": SUMMARY_VERSION,
        "run_id": run.id,
        "name": job.experiment.name,
        "dataset_digest": job.survey.digest,
        "windows": len(job.windows),
        "leakage": job.leakage.shares,
        "metrics": run.latest,
    }
    paths = [folder / "summary.json"]
    write_text(paths[0], json.dumps(summary, indent=2) + "\n")
    for name, table in outcome.tables.items():
        paths.append(folder / f"{name}.csv")
        write_csv(table, paths[-1])
    for name, figure in outcome.figures.items():
        paths.append(folder / f"{name}.png")
        save_figure(figure, paths[-1])
    return paths


def _report(job: Job, outcome: Outcome, run: TrackedRun) -> str:
    windows = job.windows
    flags = [f"{info.name} {flag}." for info in windows.recordings for flag in info.flags]
    if len(flags) > 5:
        flags[5:] = [f"{len(flags) - 5} more such doubts are not shown."]
    return "\n".join(
        [
            f"{job.title}: {len(windows)} windows from {len(windows.recordings)} recordings, "
            f"mean [95% interval] of {len(job.folds)} repeats",
            "",
            outcome.report,
            "",
            str(job.leakage),
            *flags,
            f"Files: {job.experiment.output_dir}",
            f"MLflow run {run.id}. To see it: bearinglab ui",
        ]
    )
