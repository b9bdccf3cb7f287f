"""Window size, features and classifier as one object."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bearinglab.classifiers.fitting import class_probabilities
from bearinglab.domain.bearing import FaultOrders
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Conditions
from bearinglab.domain.rows import Table
from bearinglab.domain.windows import Windows
from bearinglab.features.base import Extractor
from bearinglab.model.novelty import Seen


@dataclass(frozen=True)
class FaultModel:
    extractor: Extractor
    classifier: Any
    classes: list[str]
    window_samples: int
    rate_hz: float
    seen: Seen

    @classmethod
    def trained_on(
        cls, windows: Windows, extractor: Extractor, classifier: Any, features: Table
    ) -> "FaultModel":
        slowest = windows.rates_hz.argmin()
        length, rate_hz = int(windows.lengths[slowest]), float(windows.rates_hz[slowest])
        seen = Seen.of(windows, features, classifier)
        return cls(extractor, classifier, windows.classes, length, rate_hz, seen)

    def predict_proba(
        self,
        windows: np.ndarray,
        *,
        shaft_rpm: float | None = None,
        orders: FaultOrders | None = None,
    ) -> np.ndarray:
        """Raw windows (n, window_samples) at `rate_hz` to probabilities (n, n_classes)."""
        if np.shape(windows)[1:] != (self.window_samples,):
            raise BearingLabError(
                f"The windows have shape {np.shape(windows)}. Give this model rows of "
                f"{self.window_samples} samples at {self.rate_hz:g} Hz."
            )
        features = self.extractor.transform(windows, Conditions(self.rate_hz, shaft_rpm, orders))
        return class_probabilities(self.classifier, features, len(self.classes))
