"""What one set of labels says about all the recordings."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bearinglab.active.doubts import Doubt
from bearinglab.active.learner import Learner
from bearinglab.active.strategies import Strategy
from bearinglab.classifiers import fitting
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.health import healthy_classes
from bearinglab.labelling.collection import Collection
from bearinglab.labelling.likeness import Likeness
from bearinglab.model.fault_model import FaultModel, briefed_on

WINDOWS_PER_BLOCK = 2**15
UNBACKED_TRUST = 0.2  # leaves at most 0.6 for the first of two classes, and 0.4 of four


@dataclass(frozen=True)
class Method:
    classifier: Any
    strategy: Strategy
    seed: int = 0
    healthy: tuple[str, ...] = ()
    """The classes that are no fault, if they have none of the usual names."""

    def learner(self, collection: Collection, classes: list[str]) -> Learner:
        return Learner(
            collection.features,
            self.briefed(collection, classes),
            self.strategy,
            seed=self.seed,
            classes=classes,
            bearings=collection.windows.bearing,
            units=collection.windows.recording,
        )

    def briefed(self, collection: Collection, classes: Sequence[str]) -> Any:
        facts = {"classes": list(classes), "healthy": self.healthy_among(classes)}
        return briefed_on(collection.extractor, self.classifier, **facts)

    def healthy_among(self, classes: Sequence[str]) -> list[str]:
        return healthy_classes(classes, self.healthy) if self.healthy else []

    def warm_up(self, collection: Collection) -> None:
        """Loading or compiling a classifier's kernels takes seconds, which no answer should."""
        rows = collection.features[:8]
        with suppress(BearingLabError):
            model = fitting.fit(
                self.briefed(collection, ["a", "b"]), rows, np.arange(len(rows)) % 2
            )
            fitting.class_probabilities(model, rows, 2)


class Assessment:
    """It has a model of its own, so that slow questions to it never hold up an answer."""

    def __init__(
        self,
        collection: Collection,
        method: Method,
        labels: Mapping[int, str],
        offered: Sequence[str] = (),
    ) -> None:
        """`labels` is by the recording's position."""
        self.labels, self.offered = labels, list(offered)
        self._met = set(labels.values())
        needs_no_example = getattr(method.briefed(collection, offered), "knows_classes", False)
        self.classes = sorted(self._met.union(offered if needs_no_example else ()))
        self._collection, self._method = collection, method
        self._fitting = threading.Lock()
        self._fitted: Learner | None = None

    @property
    def has_model(self) -> bool:
        """A model that knows one class would be sure of it everywhere."""
        return len(self._met) > 1

    def guess(self, position: int) -> np.ndarray:
        """The mean probabilities (n_classes,) of a recording's windows."""
        windows = np.arange(*self._collection.bounds[position : position + 2])
        mean = self._learner().pool.probabilities(windows).mean(axis=0, keepdims=True)
        return np.asarray(self._tempered(mean, self.unlike[[position]])[0])

    @cached_property
    def unlike(self) -> np.ndarray:
        """Whether each recording (n_recordings,) is unlike every labelled one."""
        return Likeness(self._collection).unlike(self.labels)

    @cached_property
    def probabilities(self) -> np.ndarray:
        """`guess` for every recording: (n_recordings, n_classes)."""
        collection = self._collection
        sums = np.zeros((len(collection.entries), len(self.classes)))
        for first in range(0, len(collection.windows), WINDOWS_PER_BLOCK):
            block = slice(first, first + WINDOWS_PER_BLOCK)
            by_window = self._learner().predict_proba(collection.features[block])
            np.add.at(sums, collection.windows.recording[block], by_window)
        return self._tempered(sums / np.diff(collection.bounds)[:, None], self.unlike)

    @cached_property
    def doubts(self) -> list[Doubt]:
        return self._learner().doubts() if self.has_model else []

    def model(self) -> FaultModel:
        collection, classifier = self._collection, self._learner().pool.model
        return FaultModel.trained_on(
            collection.by_channel,
            collection.extractor,
            classifier,
            collection.features,
            healthy=self._method.healthy_among(self.classes) or None,
            classes=self.classes,
        )

    def _tempered(self, probabilities: np.ndarray, is_unlike: np.ndarray) -> np.ndarray:
        """No label backs the model on an unlike recording. Its ranking of the classes stays."""
        even = 1 / len(self.classes)
        flattened = even + UNBACKED_TRUST * (probabilities - even)
        return np.where(is_unlike[:, None], flattened, probabilities)

    def _learner(self) -> Learner:
        with self._fitting:
            if self._fitted is None:
                learner = self._method.learner(self._collection, self.classes)
                for position, label in self.labels.items():
                    learner.tell(int(self._collection.bounds[position]), label)
                _ = learner.pool.model  # fitted here, so that threads only ever read it
                self._fitted = learner
            return self._fitted
