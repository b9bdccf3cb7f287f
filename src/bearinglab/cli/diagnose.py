"""`bearinglab diagnose`."""

import argparse
import sys
from contextlib import ExitStack
from pathlib import Path

from bearinglab.cli.signal_options import add_signal_options, add_zone_options, signal_options
from bearinglab.domain.diagnosis import THRESHOLD, Diagnosis, is_verdict_table
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.finding import FAULT, SUSPECT
from bearinglab.domain.levels import ALERT, DANGER, ZoneLimits
from bearinglab.support.outputs import reserved_file
from bearinglab.support.progress import working
from bearinglab.support.settings import ShareOrZero, check

ERRORS_SHOWN = 3
LEVEL_REACHED = 3  # the exit code; 1 is for errors and 2 for wrong usage
IF_FILES_DIFFER = "If files need different options, draft a table with `bearinglab manifest`."


def diagnose(arguments: list[str]) -> None:
    options = _parser().parse_intermixed_args(arguments)
    signal = signal_options(options)
    check("--threshold", options.threshold, ShareOrZero)
    limits = ZoneLimits.of(options.machine_class)
    if options.report and options.report.suffix.lower() not in (".html", ".htm"):
        raise BearingLabError(
            f"--report would write a page to {options.report}. Give a name in .html."
        )
    from bearinglab.diagnosis import api, results, text
    from bearinglab.ingest.listing import find_entries

    with ExitStack() as stack:
        # In `diagnose --csv *.csv`, the shell makes the first recording the place for the results.
        if options.csv:
            csv = stack.enter_context(reserved_file(options.csv, "--csv", is_verdict_table))
        if options.report:
            from bearinglab.reports.pages import is_page

            page = stack.enter_context(reserved_file(options.report, "--report", is_page))
        listing = find_entries(options.paths, signal)
        with working("Judging"):
            model = api.open_model(options.model) if options.model else None
            judged = api.diagnose_entries(listing.entries, model, options.threshold, limits)
            entries, found = [entry for entry, _ in judged], [result for _, result in judged]
            if options.baseline:
                from bearinglab.monitoring.baseline_diagnoses import with_baseline

                found = with_baseline(judged, options.baseline, signal)

        if options.json:
            print(results.as_json(found))
        elif any(each.levels for each in found):
            print(text.as_text(found))
        for notice in listing.notices():
            print(notice, file=sys.stderr)
        if options.csv:
            with csv.writing() as scratch:
                results.save_csv(found, scratch / options.csv.name)
        if options.report:
            from bearinglab.reports.condition.content import About
            from bearinglab.reports.condition.diagnoses import write_diagnosis_report

            about = About(options.paths, arguments, options.model, listing.notices())
            with page.writing() as scratch:
                write_diagnosis_report(found, entries, scratch / options.report.name, about)
            print(f"Report: {options.report}", file=sys.stderr)
    _exit(found, options.fail_on)


def _exit(found: list[Diagnosis], fail_on: list[str]) -> None:
    """A level that is reached wins over errors, so that one bad file hides no alarm."""
    from bearinglab.diagnosis.gate import reaching, unchecked

    errors = [each.error for each in found if each.error]
    lines = errors[:ERRORS_SHOWN]
    if errors and len(found) > 1:
        count = f"{len(errors)} of {len(found)} recordings could not be judged."
        lines.insert(0, f"{count} {IF_FILES_DIFFER}")
    lines += unchecked(found, fail_on)[:ERRORS_SHOWN]
    if reached := reaching(found, fail_on):
        count = f"{len(reached)} of {len(found)} recordings reached {' or '.join(fail_on)}."
        print(*lines, count, sep="\n", file=sys.stderr)
        sys.exit(LEVEL_REACHED)
    if lines:
        raise BearingLabError("\n".join(lines))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "bearinglab diagnose",
        description="Say which fault each recording shows. Without --model this needs no training. "
        "It is surest with the speed and the bearing, and can do without.",
    )
    parser.add_argument(
        "paths", nargs="+", metavar="FILE", help="a recording, a folder or a manifest*.csv"
    )
    add_signal_options(parser)
    add_zone_options(parser)
    parser.add_argument(
        "--baseline", type=Path, metavar="FOLDER", help="known-good recordings to compare with"
    )
    parser.add_argument(
        "--fail-on",
        choices=(SUSPECT, FAULT, ALERT, DANGER),
        action="append",
        default=[],
        help=f"exit with {LEVEL_REACHED} at this level or worse; alert and danger come from zones "
        "or --baseline; may be given twice",
    )
    parser.add_argument("--model", help="a model folder, a run id or a registered NAME[/VERSION]")
    parser.add_argument(
        "--threshold",
        type=float,
        default=THRESHOLD,
        help="a model is 'uncertain' at or below this probability; default: %(default)s",
    )
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="also save the results as CSV")
    parser.add_argument(
        "--report",
        type=Path,
        nargs="?",
        const=Path("diagnosis.html"),
        metavar="FILE",
        help="also write a page with the plots; default: %(const)s",
    )
    return parser
