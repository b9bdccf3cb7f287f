"""The distinct folds of a finished run, read from its output folder."""

from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from bearinglab.evaluation.distinct_folds import DistinctFolds

FILES = ("folds.csv", "config.yaml", "bearings.csv")
DRAWN_AT_RANDOM = ("ByBearing", "ByRecording", "RandomWindows", "ByFaultSize")


def read_folds(folder: Path, repeats: int, windows: int) -> DistinctFolds | None:
    """None if the folder does not tell which of its `repeats` used the same fold."""
    table, config, bearings = (folder / name for name in FILES)
    if table.exists():
        folds = DistinctFolds.from_table(pd.read_csv(table))
        if len(folds.fold_of_repeat) != repeats:
            raise ValueError(f"{table.name} does not list {repeats} repeats")
        return folds
    # Release 0.1.0 wrote no folds.csv. Two random draws overlap by the share that each tests.
    if not (config.exists() and bearings.exists()):
        return None
    split = yaml.safe_load(config.read_bytes())["split"]["_target_"]
    if split.rpartition(".")[2] not in DRAWN_AT_RANDOM:
        return None
    share = pd.read_csv(bearings)["windows_tested"].sum() / (repeats * windows)
    return DistinctFolds(np.arange(repeats), float(share), repeats - 1)
