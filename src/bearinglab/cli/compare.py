"""`bearinglab compare`."""

import argparse
from pathlib import Path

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
    with working("Comparing"):
        from bearinglab.api import comparing

        comparison = comparing.compare(
            *options.runs,
            sweep=options.sweep,
            metric=options.metric,
            target=options.target,
            output_dir=options.output_dir,
        )
    print(comparison)
