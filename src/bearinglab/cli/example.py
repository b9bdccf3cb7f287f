"""`bearinglab example`."""

import argparse
import re
import shlex

from bearinglab.datasets import example_plant

NEXT_STEPS = """\
Wrote a simulated plant to {folder}: 4 machines, recorded weekly at both ends for 20 weeks.
Three damaged bearings are replaced early on. Later, damage grows in one other. Find it:

  bearinglab diagnose {folder} --report
  bearinglab trend {folder} --report
  bearinglab label {folder}

The answers are in {truth}, on which you can also run an experiment:

  bearinglab run dataset=files {override}"""


def example(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "bearinglab example",
        description="Write a small simulated plant, with a manifest, to try the commands on.",
    )
    parser.add_argument(
        "folder",
        nargs="?",
        default="recordings",
        metavar="FOLDER",
        help="a new or empty folder; default: %(default)s",
    )
    folder = example_plant.example(parser.parse_args(arguments).folder)
    truth = (folder / example_plant.TRUTH).as_posix()
    # Hydra reads an override by rules of its own, so an unusual path needs two pairs of quotes.
    is_plain = re.fullmatch(r"[\w./-]+", truth, re.ASCII)
    value = truth if is_plain else '"' + truth.replace('"', '\\"') + '"'
    override = shlex.quote(f"dataset.path={value}")
    steps = NEXT_STEPS.format(folder=shlex.quote(str(folder)), truth=truth, override=override)
    print(steps)
