"""Simulated vibration that does not come from a bearing, and could be taken for a fault."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bearinglab.datasets.simulated import Machine

MAINS_HZ, CARRIERS_HZ = (50, 60), (2000, 2500, 4000)


@dataclass(frozen=True)
class Running:
    """A simulated machine at work. `turns` is the shaft's angle at each sample."""

    machine: Machine
    turns: np.ndarray
    rate_hz: float
    rng: np.random.Generator

    @property
    def seconds(self) -> np.ndarray:
        return np.arange(len(self.turns)) / self.rate_hz

    def noise(self) -> np.ndarray:
        return self.rng.standard_normal(len(self.turns))

    def ringing(self, force: np.ndarray, floor: float = 0.0) -> np.ndarray:
        """What the sensor hears of a force, at an RMS of 1. The resonances ignore the speed."""
        response = floor + self.machine.response(np.fft.rfftfreq(len(force), 1 / self.rate_hz))
        heard = np.fft.irfft(np.fft.rfft(force) * response, len(force))
        return np.asarray(heard / (heard.std() or 1))

    def strikes(self, order: float, jitter: float = 0.003) -> np.ndarray:
        """Impulses locked to the shaft, `order` to a turn."""
        count = int(self.turns[-1] * order) + 2
        places = np.arange(count) + self.rng.uniform(0.1, 0.9) + self.rng.normal(0, jitter, count)
        n = len(self.turns)
        return np.bincount(np.searchsorted(self.turns, places / order), minlength=n)[:n] * 1.0

    def tone(self, cycles: np.ndarray) -> np.ndarray:
        """A sine of random phase, silent wherever the rate is too low for it."""
        is_sampled = np.abs(np.gradient(cycles)) < 0.45
        return np.asarray(is_sampled * np.sin(2 * np.pi * (cycles + self.rng.random())))


def rub(running: Running) -> np.ndarray:
    """The rotor touches on every second or third turn."""
    return running.ringing(running.strikes(1 / running.rng.integers(2, 4)))


def looseness(running: Running) -> np.ndarray:
    """A rattle, and tones at every half order."""
    shares = {0.5: 0.4, 1: 1.0, 2: 0.6}
    rattle = np.sum([share * running.strikes(order, 0.01) for order, share in shares.items()], 0)
    tones = [running.tone(half / 2 * running.turns) / np.sqrt(half) for half in range(1, 20)]
    return np.asarray(running.ringing(rattle) + np.sum(tones, axis=0))


def gear_mesh(running: Running) -> np.ndarray:
    """Harmonics of the mesh, modulated by both shafts."""
    teeth, other_teeth = running.rng.integers(15, 45), running.rng.integers(20, 90)
    own, other = running.tone(running.turns), running.tone(running.turns * teeth / other_teeth)
    mesh = teeth * running.turns + other / (4 * np.pi)
    tones = np.sum([2 / k * running.tone(k * mesh) for k in range(1, 5)], axis=0)
    return np.asarray((1 + 0.5 * own + 0.4 * other) * tones)


def drive_switching(running: Running) -> np.ndarray:
    """An inverter's carrier, with sidebands at the frequency that it feeds the motor."""
    rng = running.rng
    carrier = rng.choice(CARRIERS_HZ) * running.seconds
    feed = rng.integers(1, 4) * rng.uniform(1.005, 1.04) * running.turns  # pole pairs and slip
    tones = [
        running.tone(harmonic * carrier + side * feed) / harmonic / (1 + abs(side) / 2)
        for harmonic in (1, 2, 3)
        for side in range(-6, 7)
        if (harmonic + side) % 2
    ]
    return np.asarray(np.sum(tones, axis=0))


def hum(running: Running) -> np.ndarray:
    """Harmonics of the mains, and a buzz twice in each of its cycles."""
    cycles = running.rng.choice(MAINS_HZ) * running.rng.uniform(0.9995, 1.0005) * running.seconds
    tones = np.sum([running.tone(k * cycles) / k for k in range(1, 12)], axis=0)
    return np.asarray(tones + 2 * running.noise() * running.tone(cycles) ** 8)


def knock(running: Running) -> np.ndarray:
    """One impact in each turn."""
    return running.ringing(running.strikes(1))


def random_knocks(running: Running) -> np.ndarray:
    """Impacts that keep no time, 2 to 40 in a second."""
    chance = running.rng.uniform(2, 40) / running.rate_hz
    return running.ringing((running.rng.random(len(running.turns)) < chance) * running.noise())


TROUBLES: dict[str, Callable[[Running], np.ndarray]] = {
    each.__name__: each
    for each in (rub, looseness, gear_mesh, drive_switching, hum, knock, random_knocks)
}
