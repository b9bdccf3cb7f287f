"""Results for each physical bearing, since a mean over windows hides the ones always missed."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from bearinglab.evaluation.intervals import Estimate
from bearinglab.evaluation.leakage import Leakage
from bearinglab.evaluation.metrics import confusion_matrix
from bearinglab.evaluation.over_bearings import Scorer, bearings_tested, over_bearings
from bearinglab.experiments.definition import Job


def bearing_intervals(
    job: Job, outputs: Sequence[np.ndarray], scorer: Scorer
) -> dict[str, Estimate]:
    """Intervals over bearings, unless the split tests only on bearings that it trains on."""
    if not Leakage.measure(job.windows, job.folds).has_unseen_bearings:
        return {}
    return over_bearings(job.windows, job.folds, job.distinct, outputs, scorer)


def over_bearings_heading(job: Job) -> str:
    """Names a report's row of `bearing_intervals`."""
    return f"interval over {len(bearings_tested(job.windows, job.folds))} bearings"


def pooled_confusion(job: Job, predicted: Sequence[np.ndarray]) -> np.ndarray:
    """The confusion matrix of each repeat's test probabilities, with each fold counted once."""
    total = np.zeros((len(job.windows.classes),) * 2)
    for fold, weight, probabilities in zip(job.folds, job.distinct.weights, predicted, strict=True):
        total += weight * confusion_matrix(job.windows.label[fold.test], probabilities)
    return total


def per_bearing(job: Job, predicted: Sequence[np.ndarray]) -> pd.DataFrame:
    """`predicted` has each repeat's probabilities on its test side."""
    windows = job.windows
    answers = np.zeros((len(windows.recordings), len(windows.classes)))
    times_tested = np.zeros(len(windows.recordings), dtype=int)
    for fold, weight, probabilities in zip(job.folds, job.distinct.weights, predicted, strict=True):
        np.add.at(answers, (windows.recording[fold.test], probabilities.argmax(axis=1)), weight)
        np.add.at(times_tested, windows.recording[fold.test], 1)
    recordings = defaultdict(list)
    for position, info in enumerate(windows.recordings):
        if times_tested[position] and info.label:
            recordings[info.counted_bearing, info.label].append(position)
    rows = []
    for (bearing, label), own in sorted(recordings.items()):
        counts = answers[own].sum(axis=0)
        rows.append(
            {
                "bearing": bearing,
                "label": label,
                "windows_tested": times_tested[own].sum(),
                "accuracy": counts[windows.classes.index(label)] / counts.sum(),
                "commonest_answer": windows.classes[counts.argmax()],
            }
        )
    return pd.DataFrame(rows)
