"""Writing the report as one file that needs nothing else."""

import base64
import hashlib
import shlex
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from markupsafe import Markup

from bearinglab.reports.condition.content import SEVERITIES, About, Row, time_text
from bearinglab.reports.condition.evidence import evidence_of
from bearinglab.reports.condition.machines import merged, rows_to_plot
from bearinglab.reports.pages import write_page
from bearinglab.reports.plots import PLOTS_FOLDER
from bearinglab.support.progress import progress

HERE = Path(__file__).parent
FIRST_ROWS = 100  # of a table, on screen; laying out thousands would take seconds


def write_report(rows: Sequence[Row], path: Path, about: About, *, title: str, unit: str) -> None:
    """Write the page. `unit` is what a row stands for: `recording` or `point`."""
    machines = merged(rows)
    plotted = rows_to_plot(machines)
    evidence = [evidence_of(row) for row in progress("Drawing", f"{unit}s", plotted)]
    numbers = {row: number for number, row in enumerate(plotted, 1)}
    statuses = {row.status for row in rows}
    library = _joined(PLOTS_FOLDER / "uplot/uPlot.iife.min.js")
    script = _joined(PLOTS_FOLDER / "plot.js", HERE / "report.js")
    write_page(
        "condition",
        path,
        title=title,
        unit=unit,
        about=about,
        options=shlex.join(about.options),
        written=f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}",
        version=version("bearinglab"),
        period=_period(rows),
        machines=machines,
        tally=Counter(machine.worst.status for machine in machines),
        severities={name: each for name, each in SEVERITIES.items() if name in statuses},
        has_since=any(machine.since for machine in machines),
        rows=sorted(rows, key=lambda row: row.urgency),
        has_times=any(row.time for row in rows),
        numbers=numbers,
        evidence=evidence,
        unplotted=[row for row in rows if row not in numbers and (row.read or row.chart)],
        time_text=time_text,
        first_rows=FIRST_ROWS,
        style=_joined(
            PLOTS_FOLDER / "uplot/uPlot.min.css", PLOTS_FOLDER / "plot.css", HERE / "report.css"
        ),
        licence=_joined(PLOTS_FOLDER / "uplot/LICENSE"),
        library=library,
        script=script,
        script_hashes=Markup(" ").join(map(_policy_hash, (library, script))),
    )


def _period(rows: Sequence[Row]) -> str:
    times = [row.time for row in rows if row.time]
    times += [row.chart.times[0] for row in rows if row.chart and row.chart.times]
    return " to ".join(dict.fromkeys(map(time_text, (min(times), max(times))))) if times else ""


def _joined(*paths: Path) -> Markup:
    """The package's own files, which go into the page unescaped."""
    return Markup("\n".join(path.read_text(encoding="utf-8") for path in paths))


def _policy_hash(script: str) -> Markup:
    """Lets the browser run this script, and no other."""
    return Markup(f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'")
