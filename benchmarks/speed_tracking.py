"""Findings at a varying speed against those at a steady one, on real recordings warped in time.

Run as `python benchmarks/speed_tracking.py MANIFEST...`; the manifests give labels, speeds and
bearings.
"""

import argparse
import time
from collections import Counter
from dataclasses import replace

import numpy as np
from scipy import ndimage, signal

from bearinglab import load
from bearinglab.diagnosis.findings import examine
from bearinglab.domain.recording import Recording
from bearinglab.domain.speed import TACHO, SpeedProfile

COURSES = {
    "ramp": lambda share: 0.7 + 0.6 * share,
    "swing": lambda share: 1 + 0.1 * np.sin(4 * np.pi * share + 1),
    "wander": lambda share: 1 + 0.015 * np.sin(8.2 * share) + 0.008 * np.sin(19.5 * share + 2),
}
TACHO_HZ, TACHO_NOISE = 10, 0.005


def warped(recording: Recording, course: str) -> tuple[Recording, SpeedProfile]:
    """The recording replayed along a course, and what a coarse, noisy tacho would say."""
    count = len(recording.samples)
    speed = COURSES[course](np.arange(count) / count)
    speed /= speed.mean()
    positions = [2 * (np.cumsum(speed) - speed)]
    doubled = signal.resample_poly(recording.signals, 2, 1, axis=1, padtype="mean")
    samples = [ndimage.map_coordinates(each, positions, mode="nearest") for each in doubled]
    read = np.linspace(0, count - 1, int(recording.seconds * TACHO_HZ) + 2).astype(int)
    noise = 1 + TACHO_NOISE * np.random.default_rng(0).standard_normal(len(read))
    profile = SpeedProfile(read / recording.rate_hz, recording.shaft_rpm * speed[read] * noise)
    return replace(recording, samples=np.transpose(samples)), profile


def tally(counts: Counter, recording: Recording) -> None:
    started = time.process_time()
    faults = examine(recording).faults
    counts["ms"] += round(1000 * (time.process_time() - started))
    if faults:
        is_right = faults[0] == recording.label
        counts["right" if is_right else "alarms" if recording.label == "healthy" else "wrong"] += 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifests", nargs="+")
    parser.add_argument("--courses", nargs="+", choices=list(COURSES), default=list(COURSES))
    arguments = parser.parse_args()
    for manifest in arguments.manifests:
        recordings = [each for each in load(manifest) if each.label]
        print(f"{manifest}: {len(recordings)} recordings")
        cases: dict[str, Counter] = {}
        for recording in recordings:
            tally(cases.setdefault("steady", Counter()), recording)
            for course in arguments.courses:
                varying, profile = warped(recording, course)
                tally(cases.setdefault(course, Counter()), varying)
                with_tacho = replace(varying, speed_profile=profile, rpm_source=TACHO)
                tally(cases.setdefault(f"{course}, tacho", Counter()), with_tacho)
        for case, counts in cases.items():
            figures = (f"{counts[key]} {key}" for key in ("right", "wrong", "alarms"))
            print(f"  {case:14}", *figures, f"{counts['ms'] // len(recordings)} ms", sep="  ")


if __name__ == "__main__":
    main()
