"""A simulated rig for what real recordings lack: cages, two faults, ramps and troubled machines."""

from collections.abc import Iterator
from dataclasses import dataclass
from zlib import crc32

import numpy as np

from bearinglab.datasets.simulated import Machine, impacts
from bearinglab.datasets.troubles import TROUBLES, Running
from bearinglab.domain.bearing import CATALOGUE, HEALTHY, FaultOrders
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.finding import PART_NAMES
from bearinglab.domain.recording import Recording
from bearinglab.domain.speed import STATED, TACHO, SpeedProfile

SIMULATED = "simulated"
LABELS = (HEALTHY, *PART_NAMES, "inner+outer", "outer+ball")
SPEEDS_RPM = (900, 3300)
SEVERITY, TROUBLE_LEVEL = (0.8, 2.0), (0.7, 3.0)  # ranges of RMS over the noise's


@dataclass(frozen=True)
class Scenario:
    """One simulated recording. Whatever is left open follows from the seed.

    Parameters
    ----------
    label : `healthy`, a damaged part (`inner`, `outer`, `ball`, `cage`), or several joined by `+`
    trouble : a name in `bearinglab.datasets.troubles.TROUBLES`
    seed : picks the machine: its resonances, slip and severity
    rpm, bearing_type : the mean speed, and a catalogued type
    ramp : 0.3 runs from 70% to 130% of the mean speed, and -0.3 the other way
    tacho : whether the recording carries its true speed over time
    seconds, rate_hz : of the recording

    Examples
    --------
    >>> recording = Scenario("cage", rpm=1500, ramp=0.3, tacho=True, seconds=1).read()
    >>> recording.name, recording.speed_profile.rpm.round().tolist()
    ('simulated-cage-0', [1050.0, 1950.0])
    """

    label: str = HEALTHY
    trouble: str | None = None
    seed: int = 0
    rpm: float | None = None
    bearing_type: str | None = None
    ramp: float = 0.0
    tacho: bool = False
    seconds: float = 4.0
    rate_hz: float = 12000

    def __post_init__(self) -> None:
        if not set(self.faults) <= set(PART_NAMES):
            raise BearingLabError(
                f"Cannot simulate {self.label!r}. Give {HEALTHY} or {', '.join(PART_NAMES)}."
            )
        if self.trouble not in (None, *TROUBLES):
            raise BearingLabError(f"Cannot simulate {self.trouble!r}. Give {', '.join(TROUBLES)}.")

    @property
    def faults(self) -> list[str]:
        return [] if self.label == HEALTHY else self.label.split("+")

    @property
    def name(self) -> str:
        return "-".join(filter(None, [SIMULATED, self.label, self.trouble, str(self.seed)]))

    @property
    def rig(self) -> str:
        return f"{SIMULATED} troubles" if self.trouble else SIMULATED

    def read(self) -> Recording:
        """The same recording on every call, and the same machine with or without a ramp."""
        rng = np.random.default_rng(crc32(self.name.encode()))
        machine = Machine.draw(rng, SEVERITY)
        drawn_rpm, drawn_type = round(rng.uniform(*SPEEDS_RPM)), str(rng.choice(list(CATALOGUE)))
        rpm, orders = self.rpm or drawn_rpm, FaultOrders.parse(self.bearing_type or drawn_type)
        speeds = rpm * np.array([1 - self.ramp, 1 + self.ramp])
        per_sample = np.linspace(speeds[0], speeds[1], round(self.seconds * self.rate_hz)) / 60
        running = Running(machine, np.cumsum(per_sample) / self.rate_hz, self.rate_hz, rng)

        samples = running.ringing(running.noise(), floor=0.25)
        for order, amplitude in enumerate(machine.shaft_harmonics, start=1):
            samples += amplitude * running.tone(order * running.turns)
        for part in self.faults:
            force = impacts(running.turns, part, orders, machine.slip, rng)
            samples += machine.severity * running.ringing(force)
        if self.trouble:
            samples += rng.uniform(*TROUBLE_LEVEL) * TROUBLES[self.trouble](running)
        return Recording(
            name=self.name,
            samples=samples / samples.std() * machine.gain,
            rate_hz=self.rate_hz,
            label=self.label,
            bearing=self.name,
            machine=self.rig,
            shaft_rpm=rpm,
            rpm_source=TACHO if self.tacho else STATED,
            speed_profile=SpeedProfile(np.array([0, self.seconds]), speeds) if self.tacho else None,
            orders=orders,
        )


@dataclass(frozen=True)
class SimulatedRig:
    """Simulated bearings with each of `LABELS`, and good ones with each trouble.

    Parameters
    ----------
    machines : how many of each kind
    seed : that of the first machine

    Examples
    --------
    >>> [each.name for each in SimulatedRig(machines=1).scenarios()][4:8:3]
    ['simulated-cage-0', 'simulated-healthy-rub-0']
    """

    machines: int = 10
    seed: int = 0

    def scenarios(self) -> list[Scenario]:
        seeds = range(self.seed, self.seed + self.machines)
        bearings = [Scenario(label, seed=seed) for label in LABELS for seed in seeds]
        return bearings + [Scenario(trouble=name, seed=seed) for name in TROUBLES for seed in seeds]

    def recordings(self) -> Iterator[Recording]:
        return (scenario.read() for scenario in self.scenarios())
