"""`bearinglab diagnose`."""

import argparse
import json
import sys
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

from bearinglab.cli.signal_options import add_signal_options, signal_options
from bearinglab.domain.diagnosis import THRESHOLD, is_verdict_table
from bearinglab.domain.errors import BearingLabError
from bearinglab.support.outputs import reserved_file
from bearinglab.support.progress import working
from bearinglab.support.settings import ShareOrZero, check

ERRORS_SHOWN = 3
IF_FILES_DIFFER = "If files need different options, draft a table with `bearinglab manifest`."


def diagnose(arguments: list[str]) -> None:
    options = _parser().parse_intermixed_args(arguments)
    signal = signal_options(options)
    check("--threshold", options.threshold, ShareOrZero)
    if options.report and options.report.suffix.lower() not in (".html", ".htm"):
        raise BearingLabError(
            f"--report would write a page to {options.report}. Give a name in .html."
        )
    from bearinglab.diagnosis import api, results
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
            judged = api.diagnose_entries(listing.entries, model, options.threshold)
        entries, found = [entry for entry, _ in judged], [result for _, result in judged]

        if options.json:
            print(json.dumps([asdict(each) for each in found], indent=2, default=str))
        elif any(each.verdict for each in found):
            print(results.as_text(found))
        for notice in listing.notices():
            print(notice, file=sys.stderr)
        if options.csv:
            with csv.writing() as scratch:
                results.save_csv(found, scratch / options.csv.name)
        if options.report:
            with page.writing() as scratch:
                results.save_report(found, entries, scratch / options.report.name)
            print(f"Report: {options.report}", file=sys.stderr)
    if errors := [each.error for each in found if each.error]:
        if len(found) == 1:
            raise BearingLabError(errors[0])
        count = f"{len(errors)} of {len(found)} recordings could not be judged. {IF_FILES_DIFFER}"
        raise BearingLabError("\n".join([count, *errors[:ERRORS_SHOWN]]))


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
