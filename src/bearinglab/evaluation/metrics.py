"""Scores from true class codes (n,) and predicted probabilities (n, n_classes)."""

import numpy as np

CONFIDENT = 0.9
# 90 votes of 100 may add up to a hair above 0.9, which is not "more than 90%".
ROUNDING = 1e-6
CURVE_METRICS = ("accuracy", "confident_accuracy", "macro_f1")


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
