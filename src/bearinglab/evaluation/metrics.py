"""Scores from true class codes (n,) and predicted probabilities (n, n_classes)."""

from collections.abc import Sequence

import numpy as np

from bearinglab.domain.health import healthy_classes

CONFIDENT = 0.9
# 90 votes of 100 may add up to a hair above 0.9, which is not "more than 90%".
ROUNDING = 1e-6
CURVE_METRICS = ("accuracy", "confident_accuracy", "macro_f1")
LOWER_IS_BETTER = ("calibration_error", "false_alarm_rate")


def confusion_matrix(truth: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Counts with a row per true class and a column per predicted class."""
    n = probabilities.shape[1]
    return np.bincount(truth * n + probabilities.argmax(axis=1), minlength=n * n).reshape(n, n)


def curve_scores(truth: np.ndarray, probabilities: np.ndarray) -> dict[str, float]:
    """The `CURVE_METRICS`. Called thousands of times a run, where sklearn.metrics is too slow."""
    confusion = confusion_matrix(truth, probabilities)
    hits = confusion.diagonal()
    appearances = confusion.sum(axis=0) + confusion.sum(axis=1)
    present = appearances > 0
    confident = probabilities[np.arange(len(truth)), truth] > CONFIDENT + ROUNDING
    return {
        "accuracy": float(hits.sum() / len(truth)),
        "confident_accuracy": float(np.count_nonzero(confident) / len(truth)),
        "macro_f1": float((2 * hits[present] / appearances[present]).sum() / present.sum()),
    }


def full_scores(
    truth: np.ndarray,
    probabilities: np.ndarray,
    classes: Sequence[str],
    healthy: Sequence[str] | None = None,
) -> dict[str, float]:
    """Every metric that is defined: a false-alarm rate needs healthy windows, for one.

    `healthy` lists the classes that mean no fault; by default, those with the usual names.
    """
    confusion = confusion_matrix(truth, probabilities)
    sizes = confusion.sum(axis=1)
    scores = curve_scores(truth, probabilities) | {
        "balanced_accuracy": float(np.mean(confusion.diagonal()[sizes > 0] / sizes[sizes > 0])),
        "calibration_error": calibration_error(truth, probabilities),
    }
    if areas := aurocs(truth, probabilities):
        scores["macro_auroc"] = float(np.mean(list(areas.values())))
    is_healthy = np.isin(classes, healthy_classes(classes) if healthy is None else healthy)
    if sizes[is_healthy].sum():
        alarms = confusion[is_healthy][:, ~is_healthy].sum()
        scores["false_alarm_rate"] = float(alarms / sizes[is_healthy].sum())
    return scores


def aurocs(truth: np.ndarray, scores: np.ndarray) -> dict[int, float]:
    """Each class against the rest, for those that are neither absent nor alone."""
    present = np.unique(truth).tolist()
    return {c: _auroc(scores[:, c], truth == c) for c in present if len(present) > 1}


def _auroc(scores: np.ndarray, is_positive: np.ndarray) -> float:
    # Intervals over bearings need thousands of these, where sklearn.metrics is too slow.
    positives, negatives = scores[is_positive], np.sort(scores[~is_positive])
    below = negatives.searchsorted(positives, "left") + negatives.searchsorted(positives, "right")
    return float(below.mean() / (2 * len(negatives)))


def calibration_error(truth: np.ndarray, probabilities: np.ndarray, bins: int = 10) -> float:
    """The mean gap between confidence and accuracy, over equal bins of confidence."""
    confidence = probabilities.max(axis=1)
    gaps = confidence - (probabilities.argmax(axis=1) == truth)
    sums = np.bincount(np.minimum((confidence * bins).astype(int), bins - 1), gaps)
    return float(np.abs(sums).sum() / len(truth))
