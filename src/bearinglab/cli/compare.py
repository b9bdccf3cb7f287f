"""`bearinglab compare`."""

import argparse
from pathlib import Path

from bearinglab.domain.errors import require_number
from bearinglab.support.progress import working


def compare(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "bearinglab compare", description="Rank runs. Without arguments: those of the latest sweep."
    )
    parser.add_argument("runs", nargs="*", metavar="RUN", help="a run id or an output folder")
    parser.add_argument("--sweep", help="a sweep's name, as multirun prints it")
    parser.add_argument("--metric", default="accuracy", help="default: %(default)s")
    parser.add_argument(
        "--target", type=float, default=0.9, help="score to count labels to; default: %(default)s"
    )
    parser.add_argument(
        "--output-dir", type=Path, default="outputs/comparison", help="default: %(default)s"
    )
    options = parser.parse_args(arguments)
    require_number("--target (a fraction)", options.target, high=1.000001)
    with working("Comparing"):
        from bearinglab.experiments.comparison import report as comparison_report
        from bearinglab.experiments.results.written_files import (
            COMPARISON_FILES,
            comparison_outputs,
        )

        with comparison_outputs(options.output_dir).reserved(COMPARISON_FILES):
            report = comparison_report.compare(**vars(options))
    print(report)
