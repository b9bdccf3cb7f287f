"""Window size, features and classifier as one object."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from bearinglab.classifiers.fitting import briefed, class_probabilities
from bearinglab.domain.bearing import FaultOrders
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.health import HealthyNames, healthy_classes
from bearinglab.domain.recording import Conditions
from bearinglab.domain.windows import Windows
from bearinglab.features.base import Extractor
from bearinglab.features.findings import Findings
from bearinglab.model.novelty import TrainingRange
from bearinglab.support.rows import Table


@dataclass(frozen=True)
class FaultModel:
    extractor: Extractor
    classifier: Any
    classes: list[str]
    window_samples: int
    rate_hz: float
    seen: TrainingRange
    healthy: list[str] = field(default_factory=list)
    """The classes that mean no fault. Such a verdict is checked for a missed fault."""
    measures_speed: bool = False
    """Whether a recording gets its measured speed first. Those of format 1 take it as stated."""

    @classmethod
    def trained_on(
        cls,
        windows: Windows,
        extractor: Extractor,
        classifier: Any,
        features: Table,
        *,
        healthy: HealthyNames = None,
        classes: Sequence[str] | None = None,
    ) -> FaultModel:
        """`healthy` is the user's name for that class; `classes` replace the windows' own."""
        slowest = windows.rates_hz.argmin()
        length, rate_hz = int(windows.lengths[slowest]), float(windows.rates_hz[slowest])
        seen = TrainingRange.of(windows, features, classifier)
        names = list(windows.classes if classes is None else classes)
        sound = healthy_classes(names, healthy)
        return cls(extractor, classifier, names, length, rate_hz, seen, sound, extractor.uses_speed)

    def predict_proba(
        self,
        windows: ArrayLike,
        *,
        shaft_rpm: float | None = None,
        orders: FaultOrders | None = None,
    ) -> np.ndarray:
        """Raw windows (n, window_samples) at `rate_hz` to probabilities (n, n_classes).

        The speed is taken as given and nothing is withheld; `diagnose` does both.
        """
        self.require_shape(windows)
        features = self.features(windows, Conditions(self.rate_hz, shaft_rpm, orders))
        return class_probabilities(self.classifier, features, len(self.classes))

    def require_shape(self, windows: ArrayLike) -> None:
        """Raise `BearingLabError` unless these are rows of `window_samples`."""
        if np.shape(windows)[1:] != (self.window_samples,):
            raise BearingLabError(
                f"The windows have shape {np.shape(windows)}. Give this model rows of "
                f"{self.window_samples} samples at {self.rate_hz:g} Hz."
            )

    def features(self, windows: ArrayLike, conditions: Conditions) -> np.ndarray:
        """The extractor's rows, if they are finite and as wide as in training."""
        rows, name = self.extractor.transform(windows, conditions), type(self.extractor).__name__
        if rows.shape[1] != len(self.seen.low):
            raise BearingLabError(
                f"{name} gave {rows.shape[1]} features, but the model learnt from "
                f"{len(self.seen.low)}. If the extractor has changed, train the model again."
            )
        if not np.isfinite(rows).all():
            raise BearingLabError(
                f"{name} gave a feature that is not finite. Check the signal, and the extractor."
            )
        return rows


def briefed_on(extractor: Extractor, classifier: Any, **facts: Any) -> Any:
    """A copy of `classifier` that knows its features, if it is one that asks; see `Informed`."""
    return briefed(clone(classifier), has_signs=isinstance(extractor, Findings), **facts)
