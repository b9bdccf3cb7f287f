"""A mean with its 95% interval."""

from collections.abc import Mapping
from dataclasses import dataclass

from scipy.special import stdtrit


@dataclass(frozen=True)
class Estimate:
    """A mean and, where the data allow one, its 95% interval."""

    mean: float
    low: float | None = None
    high: float | None = None

    @classmethod
    def students(
        cls, mean: float, error: float, degrees: float, *, lowest: float = 0.0, highest: float = 1.0
    ) -> Estimate:
        """Student's interval from a standard error and its degrees of freedom, cut to limits."""
        mean, half = float(mean), float(stdtrit(degrees, 0.975) * error)
        return cls(mean, max(lowest, mean - half), min(highest, mean + half))

    @staticmethod
    def as_metrics(estimates: Mapping[str, Estimate], prefix: str = "") -> dict[str, float]:
        return {
            key: value
            for name, estimate in estimates.items()
            for key, value in estimate.metrics(prefix + name).items()
        }

    def metrics(self, name: str) -> dict[str, float]:
        if self.low is None or self.high is None:
            return {name: self.mean}
        return {name: self.mean, f"{name}_low": self.low, f"{name}_high": self.high}

    def __format__(self, spec: str) -> str:
        spec = spec or ".3f"
        interval = "" if self.low is None else f" [{self.low:{spec}}, {self.high:{spec}}]"
        return f"{self.mean:{spec}}{interval}"
