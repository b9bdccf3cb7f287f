"""The files that a run leaves in `output_dir`."""

import json
from collections.abc import Mapping
from pathlib import Path

from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.storage import write_text
from bearinglab.experiments.definition import Job, Outcome
from bearinglab.experiments.provenance import Provenance
from bearinglab.experiments.written_files import WrittenFiles, claim
from bearinglab.reports.tables import write_csv

SUMMARY_VERSION = 1
CONFIG_HEADER = "# Resolved by bearinglab\n"


def start_folder(folder: Path, provenance: Provenance) -> Path:
    """Write config.yaml, and remove an earlier run's files, which would pass for this one's."""
    config = folder / "config.yaml"
    if config.exists() and not config.read_bytes().startswith(CONFIG_HEADER.strip().encode()):
        raise BearingLabError(f"{config} would be overwritten. Choose another output_dir.")
    WrittenFiles.read(folder).remove_from(folder)
    # A protocol that is interrupted writes this file itself.
    WrittenFiles(provenance.sweep, files=["curves.partial.csv"]).save(folder)
    write_text(config, CONFIG_HEADER + provenance.config_yaml)
    return config


def write_results(
    job: Job, outcome: Outcome, run_id: str, metrics: Mapping[str, float]
) -> list[Path]:
    from bearinglab.reports.figures import save_figure

    folder, paths = job.experiment.output_dir, []
    tables, figures = (f"{n}.csv" for n in outcome.tables), (f"{n}.png" for n in outcome.figures)
    claim(folder, "summary.json", "metrics.json", *tables, *figures)
    for name, table in outcome.tables.items():
        paths.append(folder / f"{name}.csv")
        write_csv(table, paths[-1])
    summary = {
        "format_version": SUMMARY_VERSION,
        "run_id": run_id,
        "name": job.experiment.name,
        "dataset": job.dataset_name,
        "dataset_digest": job.survey.digest,
        "split_digest": job.split_digest,
        "windows": len(job.windows),
        "leakage": job.leakage.shares,
        "leakage_note": str(job.leakage),
        "metrics": metrics,
    }
    # Without the run id and the last digits, a rerun leaves this file unchanged for DVC.
    stable = {name: round(value, 6) for name, value in metrics.items()}
    for name, content in {"summary": summary, "metrics": stable}.items():
        paths.append(folder / f"{name}.json")
        write_text(paths[-1], json.dumps(content, indent=2) + "\n")
    for name, figure in outcome.figures.items():
        paths.append(folder / f"{name}.png")
        save_figure(figure, paths[-1])
    return paths
