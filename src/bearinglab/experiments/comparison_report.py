"""A comparison as terminal text, a CSV file and an HTML page."""

import math
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from bearinglab.domain.errors import BearingLabError
from bearinglab.evaluation.intervals import Estimate
from bearinglab.experiments.comparison import Entry, comparable_groups, measures, read_entries
from bearinglab.reports import figures
from bearinglab.reports.pages import write_page
from bearinglab.reports.tables import text_table, write_csv
from bearinglab.tracking.search import (
    download,
    existing_store,
    finished_run,
    is_finished,
    sweep_runs,
)

CURVES_SHOWN = 8


def compare(
    runs: Sequence[str], *, sweep: str | None, metric: str, target: float, output_dir: Path
) -> str:
    """`runs` are run ids or output folders; with neither them nor a sweep, the latest sweep."""
    entries, left_out = _gather(runs, sweep, metric)
    sections, records = [], []
    for number, group in enumerate(comparable_groups(entries), start=1):
        found = [measures(entry, group[0], target) for entry in group]
        sections.append(_section(number, group, found, metric, target))
        for rank, (entry, values) in enumerate(zip(group, found, strict=True), start=1):
            record: dict[str, Any] = {"group": number, "rank": rank, "name": entry.name}
            for name, estimate in values.items():
                record |= {key: round(value, 6) for key, value in estimate.metrics(name).items()}
            records.append(record | {"run_id": entry.run_id})
    notes = [f"Left out: {name}" for name in left_out]
    if len(sections) > 1:
        notes.append("The groups differ in data, splits or label counts, so each is ranked alone.")
    write_csv(pd.DataFrame(records), output_dir / "comparison.csv")
    page = output_dir / "comparison.html"
    write_page("comparison", page, sections=sections, notes=notes, metric=metric, target=target)
    tables = [f"{s['title']}\n{text_table(s['header'], s['rows'])}\n" for s in sections]
    return "\n".join([*tables, *notes, f"Report: {page}"])


def _gather(runs: Sequence[str], sweep: str | None, metric: str) -> tuple[list[Entry], list[str]]:
    given = [Path(run) for run in runs if Path(run).is_dir()]
    # A sweep's folder holds one numbered folder per job.
    folders = [
        job.parent
        for folder in given
        for job in sorted(folder.glob("[0-9]*/summary.json")) or [folder / "summary.json"]
    ]
    run_ids, left_out = [run for run in runs if not Path(run).is_dir()], []
    entries = [entry for folder in folders for entry in read_entries(folder, metric)]
    if run_ids or sweep or not runs:
        store = existing_store()
        found = [finished_run(store, run_id) for run_id in run_ids]
        found += sweep_runs(store, sweep) if sweep or not runs else []
        with TemporaryDirectory() as scratch:
            for run in found:
                if not is_finished(run):
                    left_out.append(f"{run.info.run_name} ({run.info.status})")
                    continue
                wanted = ("summary.json", "curves.csv", "scores.csv")
                folder = download(store, run.info.run_id, Path(scratch, run.info.run_id), wanted)
                entries += read_entries(folder, metric)
    if not entries:
        raise BearingLabError("None of these runs finished. `bearinglab ui` shows why.")
    return list({(entry.run_id, entry.name): entry for entry in entries}.values()), left_out


def _section(
    number: int, group: list[Entry], found: list[dict[str, Estimate]], metric: str, target: float
) -> dict[str, Any]:
    headings = {"area": "area", "labels": f"labels to {target:g}", "final": f"final {metric}"}
    rows = [
        [rank, entry.name, *(_cell(name, value, rank) for name, value in values.items())]
        for rank, (entry, values) in enumerate(zip(group, found, strict=True), start=1)
    ]
    if group[0].labels:
        curves = {
            entry.name: dict(zip(entry.labels, map(Estimate.of, entry.scores.T), strict=True))
            for entry in group[:CURVES_SHOWN]
        }
        figure = figures.learning_curves({metric: curves}, "", "")
    else:
        finals = {entry.name: each["final"] for entry, each in zip(group, found, strict=True)}
        figure = figures.score_bars(finals, metric, "", "")
    return {
        "title": f"Group {number}: {group[0].description}",
        "header": ["rank", "run", *(headings.get(name, "vs best") for name in found[0])],
        "rows": rows,
        "figure": figure,
    }


def _cell(name: str, value: Estimate, rank: int) -> str:
    is_difference = name.endswith("_vs_best")
    if is_difference and (rank == 1 or not math.isfinite(value.mean)):
        return ""
    if math.isinf(value.mean):
        return "not reached"
    return format(value, f"{'+' if is_difference else ''}.{0 if 'labels' in name else 3}f")
