"""Simulated recordings from a physical model of a bearing in a noisy machine."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Interval

from bearinglab.domain.bearing import FAULTS, HEALTHY, SKF_6205, FaultOrders
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Recording
from bearinglab.support.settings import Count, Positive, Whole, check_settings

# Impacts further from the sensor cross more oil films, which lengthens the pulse.
PULSE_CUTOFF_HZ = {"outer": 9000.0, "inner": 3500.0, "ball": 1800.0}


@dataclass(frozen=True)
class Machine:
    """What stays the same in every recording of one bearing."""

    resonances_hz: np.ndarray
    damping: float
    severity: float  # RMS of the impacts over RMS of the noise
    slip: float
    shaft_harmonics: np.ndarray
    gain: float

    @classmethod
    def draw(cls, rng: np.random.Generator, severity: Sequence[float]) -> Machine:
        return cls(
            resonances_hz=np.array([1300.0, 2800.0, 4400.0]) * rng.uniform(0.88, 1.12, 3),
            damping=rng.uniform(0.02, 0.05),
            severity=float(np.exp(rng.uniform(*np.log(severity)))),
            slip=rng.uniform(-0.008, 0.008),
            shaft_harmonics=rng.uniform(0.1, 0.9, 6) / np.arange(1, 7),
            gain=float(np.exp(rng.uniform(-1.5, 1.5))),
        )

    def response(self, frequencies_hz: np.ndarray) -> np.ndarray:
        ratio = frequencies_hz / self.resonances_hz[:, None]
        drag = 2j * self.damping * ratio
        return np.asarray((drag / (1 - ratio**2 + drag)).sum(axis=0))


@dataclass
class Simulated:
    """Simulated recordings of healthy 6205 bearings, and of inner, outer and ball faults.

    Parameters
    ----------
    seed : the same seed gives the same recordings
    bearings_per_class : of each fault
    healthy_bearings : None is as many as of each fault
    speeds_rpm : each bearing is recorded once at each
    severity : the range of the impacts' RMS over the noise's
    seconds, rate_hz : of each recording

    Examples
    --------
    >>> dataset = Simulated(bearings_per_class=1, speeds_rpm=[1800], seconds=0.5)
    >>> [(each.label, each.samples.shape) for each in dataset.recordings()]
    [('healthy', (6000,)), ('inner', (6000,)), ('outer', (6000,)), ('ball', (6000,))]
    """

    seed: Whole = 0
    bearings_per_class: Count = 8
    healthy_bearings: Count | None = None
    speeds_rpm: Sequence[Positive] = (1500, 1800, 2100)
    severity: Sequence[Positive] = (0.3, 1.5)
    seconds: Annotated[float, Interval(gt=0.01, le=3600)] = 4.0
    rate_hz: Annotated[float, Interval(ge=1000, lt=1e6)] = 12000

    def __post_init__(self) -> None:
        if np.ndim(self.speeds_rpm) != 1 or np.shape(self.severity) != (2,):
            raise BearingLabError(
                "dataset.speeds_rpm must be a list such as [1500,1800], "
                "and dataset.severity a range such as [0.3,1.5]."
            )
        check_settings(self, "dataset.")

    def recordings(self) -> Iterator[Recording]:
        for kind, label in enumerate((HEALTHY, *FAULTS)):
            for number in range(
                (label == HEALTHY and self.healthy_bearings) or self.bearings_per_class
            ):
                rng = np.random.default_rng([self.seed, kind, number])
                machine = Machine.draw(rng, self.severity)
                bearing = f"simulated-{label}-{number}"
                for rpm in self.speeds_rpm:
                    yield Recording(
                        name=f"{bearing}-{rpm:g}rpm",
                        samples=simulate(machine, label, rng, rpm, self.rate_hz, self.seconds),
                        rate_hz=self.rate_hz,
                        label=label,
                        bearing=bearing,
                        shaft_rpm=rpm,
                        orders=SKF_6205,
                        load=f"{rpm:g} rpm",
                    )


def simulate(
    machine: Machine,
    label: str,
    rng: np.random.Generator,
    shaft_rpm: float,
    rate_hz: float,
    seconds: float,
    orders: FaultOrders = SKF_6205,
) -> np.ndarray:
    n = round(seconds * rate_hz)
    frequencies = np.fft.rfftfreq(n, 1 / rate_hz)
    response = machine.response(frequencies)
    # The tachometer is slightly off, as real ones are.
    turns = np.arange(n) / rate_hz * shaft_rpm / 60 * rng.uniform(0.997, 1.003)

    signal = _filtered(rng.standard_normal(n), 0.25 + response)
    for order, amplitude in enumerate(machine.shaft_harmonics, start=1):
        signal += amplitude * np.sin(2 * np.pi * (order * turns + rng.random()))
    if label != HEALTHY:
        pulse = 1 / (1 + 1j * frequencies / PULSE_CUTOFF_HZ[label]) ** 2
        strikes = impacts(turns, label, orders, machine.slip, rng)
        signal += machine.severity * _filtered(strikes, pulse * response)
    # Loudness is set last and without regard to the class, so it cannot give the class away.
    return np.asarray(signal / signal.std() * machine.gain * rng.uniform(0.8, 1.25))


def impacts(
    turns: np.ndarray, fault: str, orders: FaultOrders, slip: float, rng: np.random.Generator
) -> np.ndarray:
    """One impulse per strike, weighted by the load on the defect at that moment."""
    order = orders.impacts(fault) * (1 + slip)
    count = int(turns[-1] * order) + 2
    # Slip accumulates from strike to strike, so the train is not exactly periodic.
    at_turn = (np.cumsum(1 + 0.01 * rng.standard_normal(count)) - rng.random()) / order
    load = np.ones(count)
    if fault != "cage" and (passes := orders.modulation(fault)):
        load = 0.15 + np.cos(2 * np.pi * (passes * at_turn + rng.random())).clip(0) ** 1.5
    if fault == "ball":
        load[::2] *= 0.6  # strikes on the inner race arrive weaker
    strength = load * rng.lognormal(0, 0.15, count)
    return np.bincount(np.searchsorted(turns, at_turn), strength, len(turns))[: len(turns)]


def _filtered(signal: np.ndarray, response: np.ndarray) -> np.ndarray:
    output = np.fft.irfft(np.fft.rfft(signal) * response, len(signal))
    return np.asarray(output / (output.std() or 1))
