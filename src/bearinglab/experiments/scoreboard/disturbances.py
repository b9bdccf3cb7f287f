"""What goes wrong in the field, done on purpose to a recording whose label is known.

A disturbance takes a recording and a seeded generator. It returns the recordings to judge, each
under a word on what was drawn, and none where it does not apply.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from bearinglab.domain.bearing import CATALOGUE, HEALTHY
from bearinglab.domain.recording import Recording
from bearinglab.domain.speed import STATED, TACHO, SpeedProfile

Variants = dict[str, Recording]
Disturbance = Callable[[Recording, np.random.Generator], Variants]

AS_RECORDED, TWO_FAULTS = "as_recorded", "two_faults"
BAD_SAMPLES, BAD_SAMPLE_RMS = 3, (20, 200)
REPLAY_RPM = (300, 600, 1000, 2000, 3000, 6000, 12000, 20000)
WRONG_SPEEDS = (1 / 2, 2 / 3, 3 / 4, 5 / 4, 3 / 2, 2)  # another pole count, or another shaft
WRONG_RATES = (1 / 4, 1 / 2, 12 / 20, 20 / 12, 2, 4)  # ratios of common sampling rates
RAMP = 0.3
OVERSAMPLING = 8  # before a straight line between samples stands in for the signal


def as_recorded(recording: Recording, rng: np.random.Generator) -> Variants:
    return {"": recording}


@dataclass(frozen=True)
class SpeedOff:
    """The stated speed is too low, and too high, by this share."""

    share: float

    def __call__(self, recording: Recording, rng: np.random.Generator) -> Variants:
        if not (rpm := recording.shaft_rpm):
            return {}
        errors = {"low": -self.share, "high": self.share}
        return {side: _stating(recording, rpm * (1 + error)) for side, error in errors.items()}


def bad_samples(recording: Recording, rng: np.random.Generator) -> Variants:
    """A few samples of every channel are far out of range."""
    samples = recording.samples.copy()
    for place in rng.integers(len(samples), size=BAD_SAMPLES):
        size = rng.choice([-1, 1]) * rng.uniform(*BAD_SAMPLE_RMS)
        samples[place] += size * recording.samples.std(axis=0)
    return {"": replace(recording, samples=samples)}


def replayed(recording: Recording, rng: np.random.Generator) -> Variants:
    """The same samples, played faster or slower, with the speed and rate stated rightly."""
    if not recording.shaft_rpm:
        return {}
    rpm = float(rng.choice(REPLAY_RPM))
    rate_hz = recording.rate_hz * rpm / recording.shaft_rpm
    return {f"{rpm:g} rpm": replace(_stating(recording, rpm), rate_hz=rate_hz)}


def wrong_speed(recording: Recording, rng: np.random.Generator) -> Variants:
    if not recording.shaft_rpm:
        return {}
    factor = float(rng.choice(WRONG_SPEEDS))
    return {f"x{factor:.2f}": _stating(recording, recording.shaft_rpm * factor)}


def wrong_rate(recording: Recording, rng: np.random.Generator) -> Variants:
    factor = float(rng.choice(WRONG_RATES))
    stated = _stating(recording, recording.shaft_rpm)
    return {f"x{factor:.2f}": replace(stated, rate_hz=recording.rate_hz * factor)}


def no_speed(recording: Recording, rng: np.random.Generator) -> Variants:
    return {"": _stating(recording, None)}


def no_bearing(recording: Recording, rng: np.random.Generator) -> Variants:
    return {"": replace(recording, orders=None)}


def any_type(recording: Recording, rng: np.random.Generator) -> Variants:
    """A good bearing of unknown type must pass as every catalogued one."""
    if recording.orders or recording.label != HEALTHY:
        return {}
    return {name: replace(recording, orders=orders) for name, orders in CATALOGUE.items()}


@dataclass(frozen=True)
class Ramp:
    """Warped in time, so that the speed rises or falls by `RAMP` around its stated mean."""

    tacho: bool

    def __call__(self, recording: Recording, rng: np.random.Generator) -> Variants:
        from scipy.signal import resample_poly

        if not (rpm := recording.shaft_rpm):
            return {}
        direction, ramp = self.draw(rng)
        # At the old rate, the fast end would alias.
        count = round(len(recording.samples) * (1 + RAMP))
        elapsed = np.arange(count) / count
        played = elapsed + ramp * elapsed * (elapsed - 1)
        centred = recording.signals - recording.signals.mean(axis=1, keepdims=True)
        fine = resample_poly(centred, OVERSAMPLING, 1, axis=1)
        places = np.arange(fine.shape[1]) / fine.shape[1]
        samples = np.transpose([np.interp(played, places, signal) for signal in fine])
        warped = replace(
            _stating(recording, rpm), samples=samples, rate_hz=count / recording.seconds
        )
        if self.tacho:
            speeds = rpm * np.array([1 - ramp, 1 + ramp])
            profile = SpeedProfile(np.array([0, warped.seconds]), speeds)
            warped = replace(warped, speed_profile=profile, rpm_source=TACHO)
        return {direction: warped}

    @staticmethod
    def draw(rng: np.random.Generator) -> tuple[str, float]:
        return ("rising", RAMP) if rng.integers(2) else ("falling", -RAMP)


def summed(first: Recording, second: Recording) -> Recording:
    """Both faults at once, and equally loud."""
    count = min(len(first.samples), len(second.samples))
    cut = [each.samples[:count] for each in (first, second)]
    samples = np.sum([(each - each.mean(axis=0)) / each.std(axis=0) for each in cut], axis=0)
    return replace(first, samples=samples, label=f"{first.label}+{second.label}")


def _stating(recording: Recording, rpm: float | None) -> Recording:
    return replace(recording, shaft_rpm=rpm, rpm_source=STATED, speed_profile=None)


DISTURBANCES: dict[str, Disturbance] = {
    AS_RECORDED: as_recorded,
    "speed_4_off": SpeedOff(0.04),
    "speed_7_off": SpeedOff(0.07),
    "bad_samples": bad_samples,
    "replayed": replayed,
    "wrong_speed": wrong_speed,
    "wrong_rate": wrong_rate,
    "no_speed": no_speed,
    "no_bearing": no_bearing,
    "ramp_tacho": Ramp(tacho=True),
    "ramp": Ramp(tacho=False),
    "any_type": any_type,
}
NAMES = (*DISTURBANCES, TWO_FAULTS)
