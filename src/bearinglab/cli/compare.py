"""`bearinglab compare`."""

import argparse
from pathlib import Path

from bearinglab.support.progress import working


def compare(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "bearinglab compare",
        description="Pool runs into one table and test their differences. "
        "Without arguments: the runs of the latest sweep.",
    )
    parser.add_argument("runs", nargs="*", metavar="RUN", help="a run id or an output folder")
    parser.add_argument("--sweep", help="a sweep's name, as multirun prints it")
    parser.add_argument(
        "--rows", metavar="KEY", help="one key, or several with commas; default: the methods"
    )
    parser.add_argument("--columns", metavar="KEY", help="likewise; default: the tasks")
    parser.add_argument(
        "--baseline", metavar="VALUE", help="the row to test against; default: test all pairs"
    )
    parser.add_argument("--x", metavar="KEY", help="a numeric key for the figure's x axis")
    parser.add_argument(
        "--metric", default="accuracy", help="any that the runs logged; default: %(default)s"
    )
    parser.add_argument(
        "--target", type=float, default=0.9, help="score to count labels to; default: %(default)s"
    )
    parser.add_argument(
        "--output-dir", type=Path, default="outputs/comparison", help="default: %(default)s"
    )
    options = parser.parse_args(arguments)
    with working("Comparing"):
        from bearinglab.api import comparing

        comparison = comparing.compare(
            *options.runs,
            sweep=options.sweep,
            rows=options.rows,
            columns=options.columns,
            baseline=options.baseline,
            x=options.x,
            metric=options.metric,
            target=options.target,
            output_dir=options.output_dir,
        )
    print(comparison)
