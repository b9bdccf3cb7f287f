"""A simulated labeller, who can be wrong or abstain."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from bearinglab.domain.windows import Windows
from bearinglab.support.settings import ShareOrZero, check_settings


@dataclass(frozen=True)
class Labeller:
    """See conf/protocol/learning_curve.yaml for the meaning of each setting."""

    unit: Literal["window", "recording"] = "window"
    error_rate: ShareOrZero = 0.0
    abstain_rate: ShareOrZero = 0.0

    def __post_init__(self) -> None:
        check_settings(self, "protocol.labeller.")

    def units(self, windows: Windows, rows: np.ndarray) -> np.ndarray:
        """One number per row, equal for the rows that one answer covers."""
        return np.asarray(windows.observation[rows]) if self.unit == "recording" else rows

    def answer(self, windows: Windows, row: int, seed: int) -> str | None:
        """The same for every arm that asks about this unit. None is an abstention."""
        code, n_classes = windows.label[row], len(windows.classes)
        if self.error_rate or self.abstain_rate:
            rng = np.random.default_rng([seed, *self.units(windows, np.array([row]))])
            if rng.random() < self.abstain_rate:
                return None
            if rng.random() < self.error_rate:
                code = (code + rng.integers(1, n_classes)) % n_classes
        return windows.classes[code]
