"""One yes/no question per fault, as in Vieira, Bauler, Rosa and Silva (arXiv 2509.22267)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bearinglab.classifiers.fitting import ROWS_PER_BLOCK
from bearinglab.classifiers.yes_no import YesNoClassifier, as_probabilities
from bearinglab.evaluation.metrics import aurocs, full_scores
from bearinglab.experiments.definition import Job
from bearinglab.experiments.holdout import Holdout
from bearinglab.support.rows import Table


@dataclass(frozen=True)
class YesNo(Holdout):
    """`macro_auroc` is the mean over the faults; healthy only means no to each of them."""

    def adapted(self, job: Job, classifier: Any) -> Any:
        if getattr(classifier, "knows_classes", False):
            return classifier  # it weighs each fault's signs already
        return YesNoClassifier(classifier, np.flatnonzero(~_is_fault(job)).tolist())

    def outputs(self, job: Job, model: Any, features: Table) -> np.ndarray:
        if not isinstance(model, YesNoClassifier):
            return super().outputs(job, model, features) * _is_fault(job)
        answers = np.zeros((len(features), len(job.windows.classes)))
        for first in range(0, len(features), ROWS_PER_BLOCK):
            block = slice(first, first + ROWS_PER_BLOCK)
            answers[block, model.classes_] = model.answers(features[block])
        return answers

    def probabilities(self, job: Job, outputs: np.ndarray) -> np.ndarray:
        return as_probabilities(outputs, _is_fault(job))

    def measure(self, job: Job, truth: np.ndarray, outputs: np.ndarray) -> dict[str, float]:
        classes, is_fault = job.windows.classes, _is_fault(job)
        scores = full_scores(truth, self.probabilities(job, outputs), classes, job.healthy)
        areas = {classes[c]: area for c, area in aurocs(truth, outputs).items() if is_fault[c]}
        if areas:
            scores["macro_auroc"] = float(np.mean(list(areas.values())))
        return scores | {f"auroc_{name}": area for name, area in areas.items()}


def _is_fault(job: Job) -> np.ndarray:
    return np.array([name not in job.healthy for name in job.windows.classes])
