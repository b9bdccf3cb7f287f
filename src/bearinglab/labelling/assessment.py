"""What one set of labels says about all the recordings."""

import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import clone

from bearinglab.active.doubts import Doubt
from bearinglab.active.learner import Learner
from bearinglab.active.strategies import Strategy
from bearinglab.classifiers import fitting
from bearinglab.domain.errors import BearingLabError
from bearinglab.labelling.collection import Collection
from bearinglab.model.fault_model import FaultModel, briefed_on

WINDOWS_PER_BLOCK = 2**15


@dataclass(frozen=True)
class Method:
    classifier: Any
    strategy: Strategy
    seed: int = 0
    healthy: str | None = None
    """The class that is no fault, if it has none of the usual names."""

    def learner(self, collection: Collection, classes: list[str]) -> Learner:
        healthy = [self.healthy] if self.healthy else []
        return Learner(
            collection.features,
            briefed_on(collection.extractor, self.classifier, healthy=healthy),
            self.strategy,
            seed=self.seed,
            classes=classes,
            bearings=collection.windows.bearing,
            units=collection.windows.recording,
        )

    def warm_up(self, collection: Collection) -> None:
        """Loading or compiling a classifier's kernels takes seconds, which no answer should."""
        rows = collection.features[:8]
        with suppress(BearingLabError):
            model = fitting.fit(clone(self.classifier), rows, np.arange(len(rows)) % 2)
            fitting.class_probabilities(model, rows, 2)


class Assessment:
    """It has a model of its own, so that slow questions to it never hold up an answer."""

    def __init__(self, collection: Collection, method: Method, labels: Mapping[int, str]) -> None:
        """`labels` is by the recording's position."""
        self.labels = labels
        self.classes = sorted(set(labels.values()))
        self._collection, self._method = collection, method
        self._fitting = threading.Lock()
        self._fitted: Learner | None = None

    @property
    def has_model(self) -> bool:
        """A model that knows one class would be sure of it everywhere."""
        return len(self.classes) > 1

    def guess(self, position: int) -> np.ndarray:
        """The mean probabilities (n_classes,) of a recording's windows."""
        windows = np.arange(*self._collection.bounds[position : position + 2])
        return np.asarray(self._learner().pool.probabilities(windows).mean(axis=0))

    @cached_property
    def probabilities(self) -> np.ndarray:
        """`guess` for every recording: (n_recordings, n_classes)."""
        collection = self._collection
        sums = np.zeros((len(collection.entries), len(self.classes)))
        for first in range(0, len(collection.windows), WINDOWS_PER_BLOCK):
            block = slice(first, first + WINDOWS_PER_BLOCK)
            by_window = self._learner().predict_proba(collection.features[block])
            np.add.at(sums, collection.windows.recording[block], by_window)
        return np.asarray(sums / np.diff(collection.bounds)[:, None])

    @cached_property
    def doubts(self) -> list[Doubt]:
        return self._learner().doubts() if self.has_model else []

    def model(self) -> FaultModel:
        collection, classifier = self._collection, self._learner().pool.model
        return FaultModel.trained_on(
            collection.windows,
            collection.extractor,
            classifier,
            collection.features,
            healthy=self._method.healthy,
            classes=self.classes,
        )

    def _learner(self) -> Learner:
        with self._fitting:
            if self._fitted is None:
                learner = self._method.learner(self._collection, self.classes)
                for position, label in self.labels.items():
                    learner.tell(int(self._collection.bounds[position]), label)
                _ = learner.pool.model  # fitted here, so that threads only ever read it
                self._fitted = learner
            return self._fitted
