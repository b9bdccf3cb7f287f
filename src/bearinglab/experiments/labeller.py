"""A simulated labeller, who can be wrong or abstain."""

from dataclasses import dataclass

import numpy as np

from bearinglab.domain.errors import require_choice, require_number
from bearinglab.domain.windows import Windows


@dataclass(frozen=True)
class Labeller:
    """See conf/protocol/learning_curve.yaml for the meaning of each setting."""

    unit: str = "window"
    error_rate: float = 0.0
    abstain_rate: float = 0.0

    def __post_init__(self) -> None:
        require_choice("protocol.labeller.unit", self.unit, ("window", "recording"))
        for name in ("error_rate", "abstain_rate"):
            require_number(f"protocol.labeller.{name}", getattr(self, name), high=1, allow_low=True)

    def units(self, windows: Windows, rows: np.ndarray) -> np.ndarray:
        """One number per row, equal for the rows that one answer covers."""
        return np.asarray(windows.recording[rows]) if self.unit == "recording" else rows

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
