"""`bearinglab score`."""

import argparse
from pathlib import Path

from bearinglab.domain.diagnosis import THRESHOLD
from bearinglab.experiments.scoreboard.disturbances import NAMES
from bearinglab.support.progress import working

SIMULATED_MACHINES = 10


def score(arguments: list[str]) -> None:
    options = _parser().parse_intermixed_args(arguments)
    with working("Scoring"):
        from bearinglab.experiments.scoreboard import scoring

        board = scoring.score(
            *options.manifests,
            simulated=SIMULATED_MACHINES if options.simulated else 0,
            disturbances=[name.strip() for name in options.disturbances.split(",")],
            model=options.model,
            threshold=options.threshold,
            seed=options.seed,
            output_dir=options.output_dir,
            track=True,
        )
    print(f"{board}\n\nFiles: {options.output_dir}")
    print(f"MLflow run {board.run_id}. To see it: bearinglab ui")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "bearinglab score",
        description="Score the verdicts of diagnose against labels, per rig and per disturbance.",
    )
    parser.add_argument("manifests", nargs="*", metavar="MANIFEST", help="labelled recordings")
    parser.add_argument("--simulated", action="store_true", help="also score the simulated rig")
    parser.add_argument(
        "--disturbances",
        default=", ".join(NAMES),
        metavar="A,B",
        help="as_recorded is always scored; default: %(default)s",
    )
    parser.add_argument("--model", help="a model folder, a run id or a registered NAME[/VERSION]")
    parser.add_argument(
        "--threshold", type=float, default=THRESHOLD, help="as for diagnose; default: %(default)s"
    )
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")
    parser.add_argument(
        "--output-dir", type=Path, default="outputs/scoreboard", help="default: %(default)s"
    )
    return parser
