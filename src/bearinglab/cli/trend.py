"""`bearinglab trend`."""

import argparse
import json
import sys
from contextlib import ExitStack
from pathlib import Path

from bearinglab.cli.signal_options import add_signal_options, add_zone_options, signal_options
from bearinglab.datasets.files_folder import holds_history
from bearinglab.domain.errors import BearingLabError
from bearinglab.monitoring.api import trend_of
from bearinglab.monitoring.results import Trends
from bearinglab.monitoring.wording import as_text, problem_summary

ALARM_EXIT_CODE = 3  # 1 is for errors and 2 for a wrong command line
ERRORS_SHOWN = 5
FAILING = {"alert": ("alert", "danger"), "danger": ("danger",)}


def trend(arguments: list[str]) -> None:
    options = _parser().parse_intermixed_args(arguments)
    signal = signal_options(options)
    if options.report and options.report.suffix.lower() not in (".html", ".htm"):
        raise BearingLabError(
            f"--report would write a page to {options.report}. Give a name in .html."
        )
    with ExitStack() as stack:
        if options.csv or options.report:
            from bearinglab.support.outputs import reserved_file
        if options.csv:
            csv = stack.enter_context(reserved_file(options.csv, "--csv", holds_history))
        if options.report:
            from bearinglab.reports.pages import is_page

            page = stack.enter_context(reserved_file(options.report, "--report", is_page))
        trends = trend_of(options.paths, signal, options.restart, options.machine_class)
        _print(trends, options.json)
        if options.csv and trends:
            from bearinglab.reports.tables import write_csv

            with csv.writing() as scratch:
                write_csv(trends.history, scratch / options.csv.name)
        if options.report and trends:
            from bearinglab.monitoring.report import write_trend_report
            from bearinglab.reports.condition.content import About

            about = About(sources=options.paths, arguments=arguments, notices=trends.notices)
            with page.writing() as scratch:
                write_trend_report(trends, scratch / options.report.name, about)
            print(f"Report: {options.report}", file=sys.stderr)
    _exit(trends, options.fail_on)


def _exit(trends: Trends, fail_on: str | None) -> None:
    """An alarm wins over errors, so that an unreadable file hides none."""
    errors = [problem_summary(trends.problems)] if trends.problems else []
    if fail_on:
        # Silence about a zone that was asked for would pass for health.
        errors += [
            f"{each.point} has no zone. {each.levels['note']}"
            for each in trends
            if each.levels["zone_limits"] and not each.zone
        ][:ERRORS_SHOWN]
        if any(each.severity in FAILING[fail_on] for each in trends):
            if errors:
                print("Error:", "\n".join(errors), file=sys.stderr)
            sys.exit(ALARM_EXIT_CODE)
    if errors:
        raise BearingLabError("\n".join(errors))


def _print(trends: Trends, as_json: bool) -> None:
    if as_json:
        print(json.dumps([each.as_dict() for each in trends], indent=2))
    elif trends:
        print(as_text(trends))
    for notice in trends.notices:
        print(notice, file=sys.stderr)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "bearinglab trend",
        description="Watch each measuring point over time, against its own earlier recordings. "
        "This needs no labels, speed or bearing; given the last two, it names the damaged part.",
    )
    parser.add_argument(
        "paths", nargs="+", metavar="SOURCE", help="a folder, a manifest*.csv or recordings"
    )
    add_signal_options(parser)
    add_zone_options(parser)
    parser.add_argument(
        "--restart",
        action="append",
        default=[],
        metavar="[POINT=]WHEN",
        help="learn a new baseline for a point or machine from this time or file on, as after "
        "a repair; may be repeated",
    )
    parser.add_argument(
        "--fail-on",
        choices=FAILING,
        help=f"exit with {ALARM_EXIT_CODE} if a point has this status or a worse one; "
        "zone C and damage in the baseline count as alert, and zone D as danger",
    )
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")
    parser.add_argument(
        "--csv", type=Path, metavar="FILE", help="also save one row per recording and point"
    )
    parser.add_argument(
        "--report",
        type=Path,
        nargs="?",
        const=Path("trend.html"),
        metavar="FILE",
        help="also write a page with the charts; default: %(const)s",
    )
    return parser
