"""Some rows of a large table, without a copy."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Rows:
    """Indexes like `table[rows]`, but gathers only the part that is asked for."""

    table: Table
    rows: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Any) -> np.ndarray:
        return np.asarray(self.table[self.rows[which]])


Table = np.ndarray | Rows
