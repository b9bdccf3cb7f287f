"""A comparison as terminal text, a CSV file and an HTML page."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from bearinglab.domain.errors import BearingLabError
from bearinglab.evaluation.intervals import Estimate
from bearinglab.experiments.comparison import stored_folds
from bearinglab.experiments.comparison.ranking import (
    Entry,
    comparable_groups,
    measures,
    ranks,
    read_entries,
)
from bearinglab.experiments.results.written_files import WrittenFiles, comparison_outputs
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

CURVES_SHOWN, BARS_SHOWN = 8, 20
FOLDS_UNKNOWN = (
    "These runs did not record which repeats used the same fold, so the means are over repeats "
    "and there are no intervals. To get them, run any one of them again and compare it too."
)


def compare(
    runs: Sequence[str], *, sweep: str | None, metric: str, target: float, output_dir: Path
) -> str:
    """`runs` are run ids or output folders; with neither them nor a sweep, the latest sweep."""
    entries, left_out = _gather(runs, sweep, metric)
    sections, records = [], []
    groups = comparable_groups(_named_apart(entries))
    for number, group in enumerate(groups, start=1):
        found = [measures(entry, group[0], target) for entry in group]
        title = f"Group {number}{_distinction(group[0], entries)}: {group[0].description}"
        title += f" {group[0].stored_folds or FOLDS_UNKNOWN}"
        sections.append(_section(title, group, found, metric, target))
        for rank, entry, values in zip(ranks(group), group, found, strict=True):
            record: dict[str, Any] = {"group": number, "rank": rank, "name": entry.name}
            for name, estimate in values.items():
                record |= {key: round(value, 6) for key, value in estimate.metrics(name).items()}
            folds = entry.stored_folds.count if entry.stored_folds else None
            records.append(record | {"run_id": entry.run_id, "folds": folds})
    notes = [f"Left out: {name}" for name in left_out]
    if len(sections) > 1:
        notes.append("The groups differ in data, splits or label counts, so each is ranked alone.")
    table = pd.DataFrame(records).replace([math.inf, -math.inf], math.nan)
    with comparison_outputs(output_dir).writing() as scratch:
        write_csv(table, scratch / "comparison.csv")
        content = {"sections": sections, "notes": notes, "metric": metric, "target": target}
        write_page("comparison", scratch / "comparison.html", **content)
    page = output_dir / "comparison.html"
    tables = [f"{s['title']}\n{text_table(s['header'], s['rows'])}\n" for s in sections]
    return "\n".join([*tables, *notes, f"Report: {page}"])


def _gather(runs: Sequence[str], sweep: str | None, metric: str) -> tuple[list[Entry], list[str]]:
    run_ids = [run for run in runs if not Path(run).is_dir()]
    entries, left_out = [], []
    for given in (Path(run) for run in runs if run not in run_ids):
        for folder, is_latest in _run_folders(given).items():
            if is_latest:
                entries += read_entries(folder, metric)
            else:
                left_out.append(f"{folder} (from an earlier command)")
    if run_ids or sweep or not runs:
        store = existing_store()
        found = [finished_run(store, run_id) for run_id in run_ids]
        found += sweep_runs(store, sweep) if sweep or not runs else []
        with TemporaryDirectory() as scratch:
            for run in found:
                if not is_finished(run):
                    left_out.append(f"{run.info.run_name} ({run.info.status})")
                    continue
                wanted = ("summary.json", "curves.csv", "scores.csv", *stored_folds.FILES)
                folder = download(store, run.info.run_id, Path(scratch, run.info.run_id), wanted)
                entries += read_entries(folder, metric)
    if not entries:
        raise BearingLabError("None of these runs finished. `bearinglab ui` shows why.")
    return list({(entry.run_id, entry.name): entry for entry in entries}.values()), left_out


def _run_folders(folder: Path) -> dict[Path, bool]:
    """The run's folder or a sweep's numbered ones, and whether the latest command wrote each."""
    summaries = [*folder.glob("summary.json"), *sorted(folder.glob("[0-9]*/summary.json"))]
    written = {path.parent: WrittenFiles.read(path.parent) for path in summaries}
    if not written:
        return {folder: True}
    latest = max(written.values(), key=lambda each: each.started)
    return {path: each.sweep == latest.sweep for path, each in written.items()}


def _named_apart(entries: list[Entry]) -> list[Entry]:
    uses = Counter(entry.name for entry in entries)
    return [
        replace(entry, name=f"{entry.name} ({entry.run_id[:8]})") if uses[entry.name] > 1 else entry
        for entry in entries
    ]


def _distinction(entry: Entry, entries: list[Entry]) -> str:
    """What sets this entry's group apart from the others."""

    def traits(each: Entry) -> list[str]:
        labels = each.labels
        counts = f"{labels[0]} to {labels[-1]} labels in {len(labels) - 1} steps" if labels else ""
        return [f"data {each.data[0][:6]}", f"splits {each.data[1][:6]}", counts or "no curve"]

    by_trait = zip(traits(entry), *map(traits, entries), strict=True)
    differing = [values[0] for values in by_trait if len(set(values)) > 1]
    return f" ({', '.join(differing)})" if differing else ""


def _section(
    title: str, group: list[Entry], found: list[dict[str, Estimate]], metric: str, target: float
) -> dict[str, Any]:
    headings = {"area": "area", "labels": f"labels to {target:g}", "final": f"final {metric}"}
    rows = [
        [rank, entry.name, *(_cell(*measure, entry is group[0]) for measure in values.items())]
        for rank, entry, values in zip(ranks(group), group, found, strict=True)
    ]
    if group[0].labels:
        curves = {
            entry.name: dict(
                zip(entry.labels, map(entry.folds.estimate, entry.scores.T), strict=True)
            )
            for entry in group[:CURVES_SHOWN]
        }
        figure = figures.learning_curves({metric: curves}, "", "")
    else:
        finals = {
            entry.name: each["final"]
            for entry, each in zip(group[:BARS_SHOWN], found, strict=False)
        }
        figure = figures.score_bars(finals, metric, "", "")
    return {
        "title": title,
        "header": ["rank", "run", *(headings.get(name, "vs best") for name in found[0])],
        "rows": rows,
        "figure": figure,
    }


def _cell(name: str, value: Estimate, is_first: bool) -> str:
    is_difference = name.endswith("_vs_best")
    if is_difference and (is_first or not math.isfinite(value.mean)):
        return ""
    if math.isinf(value.mean):
        return "not reached"
    text = format(value, f"{'+' if is_difference else ''}.{0 if 'labels' in name else 3}f")
    # On some of the plausible mean curves, the target is never reached.
    return re.sub("[+-]?inf", "unknown" if is_difference else "not reached", text)
