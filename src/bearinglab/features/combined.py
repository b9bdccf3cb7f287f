"""Several extractors side by side."""

from collections.abc import Mapping

import numpy as np

from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Conditions
from bearinglab.features.base import Extractor


class Combined(Extractor):
    def __init__(self, parts: Mapping[str, Extractor]) -> None:
        self.parts = parts

    @property
    def holds_gil(self) -> bool:
        return any(part.holds_gil for part in self.parts.values())

    @property
    def any_rate(self) -> bool:
        return all(part.any_rate for part in self.parts.values())

    def check(self, n_samples: int, conditions: Conditions | None) -> None:
        if not self.parts or not all(isinstance(p, Extractor) for p in self.parts.values()):
            raise BearingLabError("features.parts must hold one or more extractors.")
        for part in self.parts.values():
            part.check(n_samples, conditions)

    def extract(self, windows: np.ndarray, conditions: Conditions | None) -> np.ndarray:
        return np.hstack([part.transform(windows, conditions) for part in self.parts.values()])
