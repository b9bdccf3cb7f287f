"""A simulated measuring point over months: changing duty, stops, run-in and growing damage."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np
from scipy import fft

from bearinglab.datasets.simulated import Machine, impacts
from bearinglab.domain.bearing import SKF_6205, FaultOrders
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.finding import PART_NAMES
from bearinglab.domain.recording import Recording

START = datetime(2025, 1, 6, 6, tzinfo=UTC)
SPEED_SHARES, LOAD_SHARES = (0.7, 1.2), (0.3, 1.0)  # of the rated speed and load
MEAN_SPELL = 12  # recordings between two changes of duty
STOP_CHANCE = 0.04
RUN_IN_SHARE = 0.03  # of the history, for the extra noise to fall to a third
SEVERITY = (0.15, 5.0)  # the impacts' RMS over the noise's, at the onset and at the end
SENSOR_NOISE = 0.02  # of the machine's noise at its rated duty


@dataclass(frozen=True)
class _Habits:
    """How one machine answers to speed and load."""

    machine: Machine
    rated_rpm: float
    speed_exponent: float
    load_db: float  # from no load to full load
    tilt_db: float  # how much more of that the highest frequencies get
    run_in_db: float
    teeth: int
    mesh: float  # its tone's amplitude over the noise's RMS
    swell: float  # how deeply each turn modulates the noise at full load

    @classmethod
    def draw(cls, rng: np.random.Generator) -> _Habits:
        return cls(
            machine=Machine.draw(rng, SEVERITY),
            rated_rpm=float(rng.choice([1180, 1480, 1780, 2950])),
            speed_exponent=rng.uniform(0.8, 2.0),
            load_db=rng.uniform(1, 7),
            tilt_db=rng.uniform(-3, 3),
            run_in_db=rng.uniform(0, 6),
            teeth=int(rng.integers(17, 48)),
            mesh=rng.choice([0, 1]) * rng.uniform(0.3, 2),
            swell=rng.choice([0, 0, 1]) * rng.uniform(0.05, 0.3),
        )


@dataclass(frozen=True)
class History:
    """Simulated recordings of one point, in g, in the order of their times.

    Parameters
    ----------
    seed : picks the machine and its duty
    fault : the part that gets damaged (`inner`, `outer`, `ball`, `cage`), or None
    count, hours_apart : how many recordings, and the time between two
    onset : the share of the history after which the damage starts
    final_severity : the RMS of its impacts in the end, over that of the machine's noise
    is_duty_stated : whether the recordings carry their speed and load
    steady_rpm : a speed that the machine keeps, at full load and without stops
    machine, point, orders, seconds, rate_hz : of each recording

    Examples
    --------
    >>> [(each.name, each.time.day) for each in History(count=2).recordings()]
    [('simulated-0-0000', 6), ('simulated-0-0001', 7)]
    """

    seed: int = 0
    fault: str | None = None
    count: int = 365
    hours_apart: float = 24.0
    onset: float = 0.6
    final_severity: float = SEVERITY[1]
    is_duty_stated: bool = True
    machine: str | None = None
    point: str | None = None
    orders: FaultOrders = SKF_6205
    seconds: float = 1.0
    rate_hz: float = 12000
    steady_rpm: float | None = None

    def __post_init__(self) -> None:
        if self.fault not in (None, *PART_NAMES):
            raise BearingLabError(f"Cannot simulate {self.fault!r}. Give {', '.join(PART_NAMES)}.")

    @property
    def first_damaged(self) -> int:
        """The position of the first recording with damage, if there is a fault."""
        return round(self.onset * self.count)

    def recordings(self) -> Iterator[Recording]:
        """The same on every call. The machine runs in the first and the last."""
        rng = np.random.default_rng(self.seed)
        habits = _Habits.draw(rng)
        frequencies = fft.rfftfreq(round(self.seconds * self.rate_hz), 1 / self.rate_hz)
        speed = load = 1.0
        for position in range(self.count):
            if self.steady_rpm:
                speed = self.steady_rpm / habits.rated_rpm
            elif position == 0 or rng.random() < 1 / MEAN_SPELL:
                speed, load = rng.uniform(*SPEED_SHARES), round(rng.uniform(*LOAD_SHARES), 1)
            samples = SENSOR_NOISE * rng.standard_normal(round(self.seconds * self.rate_hz))
            if self.steady_rpm or rng.random() > STOP_CHANCE or position in (0, self.count - 1):
                samples += self._running(habits, position, speed, load, frequencies, rng)
            yield Recording(
                name=f"simulated-{self.seed}-{position:04d}",
                samples=(0.1 * habits.machine.gain * samples).astype(np.float32),
                rate_hz=self.rate_hz,
                units="g",
                machine=self.machine,
                point=self.point,
                time=START + timedelta(hours=position * self.hours_apart),
                shaft_rpm=round(speed * habits.rated_rpm) if self.is_duty_stated else None,
                load=f"{100 * load:.0f}" if self.is_duty_stated else None,
                orders=self.orders,
            )

    def _running(
        self,
        habits: _Habits,
        position: int,
        speed: float,
        load: float,
        frequencies: np.ndarray,
        rng: np.random.Generator,
    ) -> np.ndarray:
        length = round(self.seconds * self.rate_hz)
        shaft_hz = speed * habits.rated_rpm / 60 * rng.uniform(0.997, 1.003)
        turns = np.arange(length) / self.rate_hz * shaft_hz
        angle = (2 * np.pi * turns).astype(np.float32)
        # Resonances move a little with load and temperature.
        response = habits.machine.response(
            frequencies / (0.97 + 0.04 * load + rng.normal(0, 0.005))
        )
        shape = (0.25 + response) / np.sqrt(np.mean(np.abs(0.25 + response) ** 2))

        force = rng.standard_normal(length) * (1 + habits.swell * load * np.cos(angle))
        for harmonic in (1, 2):
            if harmonic * habits.teeth * shaft_hz < 0.45 * self.rate_hz:
                tone = np.cos(harmonic * habits.teeth * angle) * (1 + 0.3 * load * np.sin(angle))
                force += habits.mesh * load / harmonic * tone
        spectrum = fft.rfft(force) * shape
        if self.fault and position >= self.first_damaged:
            progress = (position - self.first_damaged + 1) / (self.count - self.first_damaged)
            severity = SEVERITY[0] * (self.final_severity / SEVERITY[0]) ** progress
            strikes = impacts(turns, self.fault, self.orders, habits.machine.slip, rng)
            ringing = fft.rfft(strikes) * response
            spectrum += severity * ringing / fft.irfft(ringing, length).std()

        run_in_db = habits.run_in_db * np.exp(-position / (RUN_IN_SHARE * self.count))
        load_db = (load - 1) * (habits.load_db + habits.tilt_db * frequencies / frequencies[-1])
        gain = speed**habits.speed_exponent * 10 ** (
            (run_in_db + load_db + rng.normal(0, 0.5)) / 20
        )
        samples = fft.irfft(spectrum * gain, length)
        for order, amplitude in enumerate(habits.machine.shaft_harmonics, start=1):
            samples += amplitude * speed**2 * np.sin(order * angle + rng.uniform(0, 2 * np.pi))
        return np.asarray(samples)
