"""Diagnoses as a table, as CSV and as a page."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from bearinglab.datasets.files import Entry
from bearinglab.diagnosis.diagnoses import Diagnoses
from bearinglab.diagnosis.judging import urgency
from bearinglab.domain.diagnosis import Diagnosis
from bearinglab.domain.finding import FAULT, SUSPECT
from bearinglab.ingest.reading import checked
from bearinglab.reports.tables import write_csv
from bearinglab.support.progress import progress

MAX_FIGURES, MAX_NAMED = 40, 20


def as_json(results: Sequence[Diagnosis]) -> str:
    """Times are in ISO 8601. A number that is not finite becomes null, as JSON has no NaN."""
    plain = json.dumps([asdict(each) for each in results], default=datetime.isoformat)
    return json.dumps(json.loads(plain, parse_constant=lambda _: None), indent=2)


def save_csv(results: Sequence[Diagnosis], path: Path) -> None:
    write_csv(Diagnoses(results).table, path)


def save_report(results: Sequence[Diagnosis], entries: Sequence[Entry], path: Path) -> None:
    from bearinglab.reports.pages import write_page

    judged = [pair for pair in zip(results, entries, strict=True) if pair[0].verdict]
    shown = sorted(judged, key=lambda pair: urgency(pair[0]))[:MAX_FIGURES]
    rest = sorted(results, key=lambda each: bool(each.verdict))  # errors first
    drawn = {id(result) for result, _ in shown}
    header, rows = _cells([r for r, _ in shown] + [r for r in rest if id(r) not in drawn])
    write_page(
        "diagnosis",
        path,
        tally=_tally(results),
        header=header,
        rows=rows,
        # A generator, so that one recording and one figure are in memory at a time.
        sections=(_section(*pair) for pair in progress("Drawing", "recordings", shown)),
        n_drawn=len(shown),
        left_out=len(judged) - len(shown),
    )


def _section(result: Diagnosis, entry: Entry) -> dict[str, Any]:
    from bearinglab.reports.signal_figure import signal_figure
    from bearinglab.reports.views import signal_views

    recording = checked(entry.read())
    result = replace(result, file=entry.name)
    views = signal_views(recording, result)
    facts = [f"{len(recording.samples) / recording.rate_hz:.3g} s at {recording.rate_hz:g} Hz"]
    if result.rpm:
        facts.append(f"{result.rpm:.0f} rpm ({result.rpm_source})")
    if recording.orders:
        facts += [f"{name.upper()} {order:.4g}" for name, order in asdict(recording.orders).items()]
    return {"result": result, "facts": ", ".join(facts), "figure": signal_figure(views)}


def _outcome(result: Diagnosis) -> str:
    if result.status == FAULT or result.probability is not None:
        return str(result.verdict)
    return result.status.replace("_", " ")


def _faults(results: Sequence[Diagnosis]) -> list[str]:
    """Under a table too long to take in, the files that need a look."""
    files = defaultdict(list)
    for name, each in zip(_names(results), results, strict=True):
        if each.status in (FAULT, SUSPECT):
            files[_outcome(each)].append(name)
    return [
        f"{verdict}: {', '.join(names[:MAX_NAMED])}{', …' if names[MAX_NAMED:] else ''}"
        for verdict, names in sorted(files.items())
    ]


def _names(results: Sequence[Diagnosis]) -> list[str]:
    """A file with several answers is named with the channel of each."""
    counts = Counter(each.file for each in results)
    return [
        f"{each.file}:{each.channel}" if counts[each.file] > 1 and each.channel else each.file
        for each in results
    ]


def _cells(results: Sequence[Diagnosis]) -> tuple[list[str], list[list[str]]]:
    by_model = any(each.probability is not None for each in results)
    rows = []
    for name, each in zip(_names(results), results, strict=True):
        shares = [each.probability, each.agreement] if by_model else []
        doubts = [f"The signal {flag}." for flag in each.flags]
        rows.append(
            [
                name,
                each.status.replace("_", " "),
                ("" if by_model else "+".join(each.faults)) or each.verdict or "ERROR",
                f"{each.rpm:.0f}" if each.rpm else "",
                *("" if share is None else f"{share:.0%}" for share in shares),
                " ".join([each.error or each.reason, *doubts]),
            ]
        )
    shares_header = ["probability", "agreement"] if by_model else []
    return ["file", "status", "verdict", "rpm", *shares_header, "reason"], rows


def _tally(results: Sequence[Diagnosis]) -> str:
    counts = Counter(map(_outcome, results))
    return "Verdicts: " + ", ".join(f"{count} {name}" for name, count in counts.most_common()) + "."
