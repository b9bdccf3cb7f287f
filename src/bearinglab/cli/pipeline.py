"""`bearinglab pipeline`."""

import argparse
from pathlib import Path

from bearinglab.experiments.pipeline import write_base, write_changed, write_scores

WRITERS = {"changed": write_changed, "scores": write_scores, "base": write_base}


def pipeline(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "bearinglab pipeline", description="Write a file of the DVC pipeline into results/."
    )
    parser.add_argument(
        "file",
        choices=WRITERS,
        help="changed: the settings that depart from the base; scores: the main scores; "
        "base: the resolved configs of today, as the new base",
    )
    WRITERS[parser.parse_args(arguments).file](Path("results"))
