"""The files that a run leaves in `output_dir`."""

import json
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bearinglab.experiments.definition import Job, Outcome
from bearinglab.experiments.provenance import Provenance
from bearinglab.experiments.results.written_files import CONFIG_HEADER, TUNED, run_outputs
from bearinglab.model.fault_model import FaultModel
from bearinglab.model.folder import save_model
from bearinglab.reports.tables import write_csv
from bearinglab.support.outputs import files_under
from bearinglab.support.storage import write_text
from bearinglab.support.text import encodable

SUMMARY_VERSION = 1
ALWAYS_WRITTEN = ("config.yaml", "summary.json", "metrics.json")
# What the bundled protocols can write. Any other name is checked when it is written.
RUN_FILES = (
    *("curves.csv", "curves.partial.csv", "mean_curves.csv", "queries.csv", "predictions.csv"),
    *("scores.csv", "final_scores.csv", "folds.csv", "bearings.csv", "leakage.csv", "model/"),
    *("learning_curve.png", "scores.png", "confusion_matrix.png"),
)
TUNING_FILES = ("trials.csv", "score_against_size.png", TUNED)


def check_folder(folder: Path, names: Iterable[str] = RUN_FILES) -> None:
    """Refuse a folder in which a run that writes `names` would cost the user a file."""
    run_outputs(folder).check([*_outdated(folder), *names])


@contextmanager
def reserved_folder(folder: Path, names: Iterable[str] = RUN_FILES) -> Iterator[None]:
    """`check_folder`, and keep other runs out until the block ends."""
    with run_outputs(folder).reserved([*_outdated(folder), *names]):
        yield


def start_folder(folder: Path, provenance: Provenance, names: Iterable[str] = RUN_FILES) -> Path:
    """Write config.yaml, and remove an earlier run's files, which would pass for this one's."""
    outputs = run_outputs(folder)
    outputs.remove([*_outdated(folder), *filter(_is_result, names)])
    outputs.note(sweep=provenance.sweep, started=time.time())
    with outputs.writing() as scratch:
        write_text(scratch / "config.yaml", CONFIG_HEADER + provenance.config_yaml)
    return folder / "config.yaml"


def write_results(
    folder: Path, outcome: Outcome, summary: Mapping[str, Any], texts: Mapping[str, str]
) -> list[Path]:
    """Returns the files at the top of `output_dir`. `texts` are further files, by name."""
    with run_outputs(folder).writing() as scratch:
        for name, table in outcome.tables.items():
            write_csv(table, scratch / f"{name}.csv")
        for name, text in texts.items():
            write_text(scratch / name, text)
        if isinstance(outcome.model, FaultModel):
            save_model(outcome.model, scratch / "model")
        _write_summary(scratch, summary)
        names = files_under(scratch)
    return [folder / name for name in names if "/" not in name]


def write_figures(folder: Path, outcome: Outcome) -> list[Path]:
    """Apart from the results, so that a figure that cannot be drawn does not cost them."""
    from bearinglab.reports.figures import try_to_save

    with run_outputs(folder).writing() as scratch:
        for name, figure in outcome.figures.items():
            if problem := try_to_save(figure, scratch / f"{name}.png"):
                outcome.report += f"\n{problem}"
        return [folder / name for name in files_under(scratch)]


def is_whole(folder: Path) -> bool:
    """Whether `folder` holds a run's summary and every file that the summary lists."""
    try:
        names = json.loads((folder / "summary.json").read_bytes())["files"]
    except FileNotFoundError, ValueError, KeyError:
        return False
    return all((folder / name).is_file() for name in names)


def _outdated(folder: Path) -> list[str]:
    return [*ALWAYS_WRITTEN, *filter(_is_result, run_outputs(folder).record().files)]


def _is_result(name: str) -> bool:
    # A search's configs stay: the next run in the folder may be reading them.
    return not name.startswith("conf/")


def _write_summary(folder: Path, summary: Mapping[str, Any]) -> None:
    # Without the run id and the last digits, a rerun leaves this file unchanged for DVC.
    stable = {name: round(value, 6) for name, value in summary["metrics"].items()}
    write_text(folder / "metrics.json", json.dumps(stable, indent=2) + "\n")
    with_files = {**summary, "files": files_under(folder)}
    write_text(folder / "summary.json", json.dumps(with_files, indent=2) + "\n")


def summary_of(
    job: Job, provenance: Provenance, run_id: str, metrics: Mapping[str, float]
) -> dict[str, Any]:
    """The content of summary.json, but for its list of files."""
    return {
        "format_version": SUMMARY_VERSION,
        "run_id": run_id,
        "name": encodable(job.experiment.name),
        "dataset": job.dataset_name,
        "dataset_digest": job.survey.digest,
        "split_digest": job.split_digest,
        "windows": len(job.windows),
        "leakage": job.leakage.shares,
        "leakage_note": str(job.leakage),
        "settings": dict(provenance.params),
        "metrics": metrics,
    }
