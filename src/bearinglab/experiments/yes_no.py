"""One yes/no question per fault, as in Vieira, Bauler, Rosa and Silva (arXiv 2509.22267)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bearinglab.classifiers.fitting import class_probabilities
from bearinglab.domain.bearing import HEALTHY_NAMES
from bearinglab.domain.rows import Rows
from bearinglab.evaluation.metrics import aurocs, full_scores
from bearinglab.evaluation.splits import Fold
from bearinglab.experiments.definition import Job
from bearinglab.experiments.holdout import Holdout, Tested, fitted


@dataclass(frozen=True)
class YesNo(Holdout):
    """`macro_auroc` is the mean over the faults; healthy only means no to each of them."""

    def test(self, job: Job, classifier: Any, table: np.ndarray, fold: Fold, repeat: int) -> Tested:
        windows, truth = job.windows, job.windows.label[fold.test]
        is_fault = np.array([name.lower() not in HEALTHY_NAMES for name in windows.classes])
        yes = np.zeros((len(truth), len(windows.classes)))
        for code in np.flatnonzero(is_fault):
            answers = (windows.label == code).astype(int)
            model = fitted(job, classifier, table, fold.train, answers, repeat)
            yes[:, code] = class_probabilities(model, Rows(table, fold.test), 2)[:, 1]
        areas = {windows.classes[c]: area for c, area in aurocs(truth, yes).items() if is_fault[c]}

        # For the other metrics, a window is healthy unless some answer is more yes than no.
        yes[:, ~is_fault] = 1 - yes.max(axis=1, keepdims=True)
        probabilities = (yes + 1e-12) / (yes + 1e-12).sum(axis=1, keepdims=True)
        scores = full_scores(truth, probabilities, windows.classes)
        if areas:
            scores["macro_auroc"] = float(np.mean(list(areas.values())))
        return Tested(probabilities, scores | {f"auroc_{name}": a for name, a in areas.items()})
