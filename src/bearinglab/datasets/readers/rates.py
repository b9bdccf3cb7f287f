"""A file's sampling rate, how well the file pins it down, and whether a stated rate agrees."""

from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from bearinglab.domain.errors import BearingLabError

LOWEST_PLAUSIBLE_HZ = 100.0
"""A number with no unit that would mean a slower rate is taken to be something else."""

ASK_FOR_RATE = "Give it with --rate (or the manifest's rate column)."

_USUAL_HZ = sorted(
    {base * 2.0**k for base in (1024, 11025, 12000, 12800) for k in range(-4, 8)}
    | {base * 10.0**k for base in (1, 2, 2.5, 4, 5, 8) for k in range(2, 7)}
)


@dataclass(frozen=True)
class Rate:
    hz: float | None
    """None if the file allows rates that are too far apart to pick one."""
    allowed: tuple[tuple[float, float], ...]
    """The ranges in which a stated rate agrees with the file."""
    evidence: str
    exact: bool = False

    def allows(self, hz: float) -> bool:
        return any(low <= hz <= high for low, high in self.allowed)


def exact_rate(hz: float) -> Rate:
    # The margin lets 48828 stand for 48828.125.
    return Rate(float(hz), (_around(hz, 0.001),), f"it states {hz:g} Hz", exact=True)


def measured_rate(hz: float, error: float) -> Rate:
    """From time stamps; `error` is the relative error that their rounding and jitter allow."""
    # Some loggers add up a rounded step, so that 12 kHz becomes 1 / 0.000083 s.
    allowed = (_around(hz, max(error, 0.005)),)
    if error > 0.02:
        return Rate(None, allowed, f"its coarse time stamps give only roughly {hz:.3g} Hz")
    best = _roundest(hz, min(error, 0.002))
    return Rate(best, allowed, f"its time column gives {best:g} Hz")


def unitless_rate(step: float, error: float) -> Rate:
    """From time stamps that may be in seconds, milliseconds, microseconds or nanoseconds."""
    allowed = tuple(_around(1000**k / step, max(error, 0.005)) for k in range(4))
    return Rate(None, allowed, f"its time column steps by {step:.6g} and names no unit")


def rate_from_step(step_s: str) -> Rate:
    """From a time step in a header, which is exact only to its last printed digit."""
    step = Decimal(step_s)
    hz, error = 1 / float(step), 0.5 * 10.0 ** int(step.as_tuple().exponent) / float(step)
    if error < 1e-4 or float(step) >= 1 / LOWEST_PLAUSIBLE_HZ:
        return exact_rate(_roundest(hz, min(error, 1e-4)))
    low, high = hz / (1 + error), hz / (1 - error)
    usual = [rate for rate in _USUAL_HZ if low <= rate <= high] or [hz]
    listed = " or ".join(f"{rate:g}" for rate in usual)
    evidence = f"its time step of {step_s} s fits {listed} Hz"
    return Rate(usual[0] if len(usual) == 1 else None, ((low, high),), evidence)


def is_usual_rate(hz: float) -> bool:
    """Whether recorders commonly sample at about this rate."""
    return any(abs(hz / usual - 1) < 0.005 for usual in _USUAL_HZ)


def settle_rate(path: Path, found: Rate | None, stated_hz: float | None) -> float:
    if stated_hz is None:
        if found and found.hz:
            return found.hz
        cause = f": {found.evidence}" if found else ""
        raise BearingLabError(f"{path} does not give its sampling rate{cause}. {ASK_FOR_RATE}")
    if found is None:
        return float(stated_hz)
    if not found.allows(stated_hz):
        remedy = "Leave the rate out, or correct it." if found.hz else "Correct the rate."
        raise BearingLabError(
            f"The sampling rate of {stated_hz:g} Hz contradicts {path}: {found.evidence}. {remedy}"
        )
    return found.hz if found.exact and found.hz else float(stated_hz)


def _around(hz: float, error: float) -> tuple[float, float]:
    return hz * (1 - error), hz * (1 + error)


def _roundest(hz: float, error: float) -> float:
    """The number with the fewest digits that lies within the error."""
    rounded = (float(f"{hz:.{digits}g}") for digits in range(1, 10))
    return next((value for value in rounded if abs(value - hz) <= hz * error), hz)
