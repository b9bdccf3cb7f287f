"""Student's t-tests on means and their sums, corrected for their number."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from bearinglab.evaluation.intervals import Estimate

LEVEL = 0.05


@dataclass(frozen=True)
class Mean:
    """A mean with its standard error, if `degrees` of freedom are more than 0."""

    value: float
    error: float
    degrees: float

    @classmethod
    def independent_sum(cls, parts: Sequence[Mean]) -> Mean:
        """With the degrees of freedom of Welch and Satterthwaite."""
        value, fewest = sum(part.value for part in parts), min(part.degrees for part in parts)
        variance = sum(part.error**2 for part in parts)
        if not fewest or not variance:
            return cls(value, math.sqrt(variance), fewest)
        degrees = variance**2 / sum(part.error**4 / part.degrees for part in parts)
        return cls(value, math.sqrt(variance), degrees)

    @classmethod
    def average(cls, groups: Iterable[Sequence[Mean]]) -> Mean:
        """Every part weighs the same. Those in one group may err together, so their errors add."""
        groups = list(groups)
        count = sum(map(len, groups))
        return cls.independent_sum(
            [
                cls(
                    sum(part.value for part in group) / count,
                    sum(part.error for part in group) / count,
                    min(part.degrees for part in group),
                )
                for group in groups
            ]
        )

    def __neg__(self) -> Mean:
        return Mean(-self.value, self.error, self.degrees)

    def estimate(self, lowest: float = 0.0) -> Estimate:
        if not self.degrees:
            return Estimate(self.value)
        return Estimate.students(self.value, self.error, self.degrees, lowest=lowest)

    @property
    def p_value(self) -> float:
        """Of the two-sided t-test that the true mean is 0. NaN where there can be no test."""
        if not self.degrees:
            return math.nan
        return float(2 * stdtr(self.degrees, -abs(self.value) / self.error))


def holm(p_values: Sequence[float]) -> np.ndarray:
    """Adjusted as by Holm (1979): however the tests depend on each other, the chance of any false
    finding is at most the level. SciPy's own corrections bound only the share of false findings.

    >>> holm([0.01, 0.04, float("nan"), 0.03]).tolist()
    [0.03, 0.06, nan, 0.06]
    """
    adjusted = np.array(p_values, dtype=float)
    count = np.count_nonzero(~np.isnan(adjusted))
    order = np.argsort(adjusted)[:count]
    adjusted[order] = np.maximum.accumulate(adjusted[order] * np.arange(count, 0, -1)).clip(max=1)
    return adjusted
