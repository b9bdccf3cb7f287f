"""`bearinglab pipeline`."""

import argparse
from pathlib import Path

from bearinglab.experiments.pipeline import MAIN_SCORES, write_base, write_changed, write_scores

RESULTS = Path("results")


def pipeline(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "bearinglab pipeline", description="Write a file of the DVC pipeline into results/."
    )
    files = parser.add_subparsers(dest="file", required=True)
    files.add_parser("base", help="the resolved configs, as the base that changes are counted from")
    files.add_parser("changed", help="the settings that depart from the base")
    scores = files.add_parser("scores", help="a stage's main scores")
    scores.add_argument("stage", choices=MAIN_SCORES)
    given = parser.parse_args(arguments)
    if given.file == "base":
        write_base(RESULTS)
    elif given.file == "changed":
        write_changed(RESULTS)
    else:
        write_scores(RESULTS, given.stage)
