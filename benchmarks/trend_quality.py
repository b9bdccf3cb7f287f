"""How early and how rightly `bearinglab trend` alarms, on runs to failure and simulated points.

python benchmarks/trend_quality.py --data FOLDER    # holds ims/, femto/, gearbox/ and adi/
python benchmarks/trend_quality.py --healthy 200 --damaged 60
"""

import argparse
import time
from collections import Counter
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from bearinglab.datasets.simulated_history import History
from bearinglab.domain.bearing import FAULTS, FaultOrders
from bearinglab.domain.recording import Recording
from bearinglab.monitoring.alarms import ALARMS
from bearinglab.monitoring.course import follow
from bearinglab.monitoring.known_good import judge
from bearinglab.monitoring.naming import name_fault
from bearinglab.monitoring.snapshot import LOAD, RPM, measure
from bearinglab.monitoring.sources import find_sources


def measured(recordings):
    return np.array([measure(each) for each in recordings])


def first(statuses, status):
    return statuses.index(status) if status in statuses else None


def ims(folder):
    files = sorted(folder.iterdir())
    tables = [pd.read_csv(path, sep="\t", header=None).to_numpy() for path in files]
    series = {
        bearing: [Recording(name="ims", samples=t[:, bearing - 1], rate_hz=20480) for t in tables]
        for bearing in (1, 2, 3, 4)
    }
    snapshots = {bearing: measured(recordings) for bearing, recordings in series.items()}
    blamed = Counter()
    for count in range(1, len(files) + 1):
        courses = {bearing: follow(each[:count]) for bearing, each in snapshots.items()}
        sources = find_sources(courses, dict.fromkeys(courses, np.arange(count)))
        blamed.update(b for b, course in courses.items() if course.is_alarmed and b not in sources)
    for bearing, course in courses.items():
        events = course.onset, course.first_alarm, first(course.statuses, "danger")
        onset, alarm, danger = (None if each is None else files[each].name for each in events)
        relapses = course.statuses[course.first_alarm :].count("normal") if alarm else 0
        print(
            f"IMS {bearing}: onset {onset}, alarm {alarm}, danger {danger}, {relapses} relapses, "
            f"source {sources.get(bearing)}, blamed {blamed[bearing]} times; {course.indicator}"
        )
    known = {"shaft_rpm": 2000, "orders": FaultOrders.parse("ZA2115")}
    parts = Counter(
        name_fault(follow(snapshots[1][:count]), lambda at: replace(series[1][at], **known))
        for count in range(courses[1].first_alarm + 1, len(files) + 1, 4)
    )
    print(f"IMS 1, the part at every fourth moment: {dict(parts)}")


def femto(folder):
    for run in sorted(folder.iterdir()):
        tables = [pd.read_csv(path, header=None).to_numpy() for path in sorted(run.glob("acc*"))]
        for axis, column in (("horizontal", 4), ("vertical", 5)):
            recordings = (Recording(name=axis, samples=t[:, column], rate_hz=25600) for t in tables)
            course = follow(measured(recordings))
            print(
                f"FEMTO {run.name} {axis}: of {len(tables)}, alarm at {course.first_alarm}, danger "
                f"at {first(course.statuses, 'danger')}, ends {course.status}; {course.indicator}"
            )


def gearbox(folder):
    """A sound gearbox whose load steps up or down, after a baseline at the first load alone."""
    loads = {load: np.load(folder / f"h30hz{load}.npy") for load in (0, 30, 60, 90)}
    for is_stated in (True, False):
        alarms = Counter()
        for sensor, order in product(range(4), (sorted(loads), sorted(loads, reverse=True))):
            snapshots = measured(
                Recording(
                    name="gearbox",
                    samples=loads[load][start : start + 12800, sensor],
                    rate_hz=12800,
                    load=str(load) if is_stated else None,
                )
                for load in order[:1] + order
                for start in range(0, len(loads[load]) - 12800, 12800)
            )
            alarms[f"from {order[0]}%"] += follow(snapshots).first_alarm is not None
        print(f"Gearbox, load stated {is_stated}: of 4 sensors, alarms {dict(alarms)}")


def adi(folder):
    """Each axis of each recording against the other good bearings at one speed."""
    rows = []
    for path in sorted(folder.rglob("*.Wfm.csv")):
        axes = pd.read_csv(path, sep=";", header=None, usecols=[1, 2, 3], skiprows=1)
        rpm, is_good = int(path.name[:4]), "_GoB_" in path.name
        for axis, samples in axes.items():
            recording = Recording(name="adi", samples=samples, rate_hz=20000, shaft_rpm=rpm)
            rows.append((path, axis, rpm, is_good, measure(recording)))
    for known_rpm, judged_rpm in (600, 600), (1800, 1800), (3000, 3000), (600, 1800), (1800, 3000):
        alarms = {True: [], False: []}
        for path, axis, rpm, is_good, snapshot in rows:
            if rpm == judged_rpm:
                known = [r[4] for r in rows if r[0] != path and r[1:4] == (axis, known_rpm, True)]
                alarms[is_good].append(judge(snapshot, np.array(known)).status in ALARMS)
        good, damaged = (f"{sum(each)} of {len(each)}" for each in alarms.values())
        print(f"ADI at {judged_rpm} against {known_rpm} rpm: alarms on {good} good, {damaged} bad")


def healthy(points, first_seed):
    """Each point is followed twice: with its speed and load, and without."""
    alarmed = {"stated": [], "not stated": []}
    for seed in range(first_seed, first_seed + points):
        snapshots = measured(History(seed).recordings())
        for seeds in alarmed.values():
            if follow(snapshots).first_alarm is not None:
                seeds.append(seed)
            snapshots[:, [RPM, LOAD]] = np.nan
    for duty, seeds in alarmed.items():
        print(f"Simulated healthy year, duty {duty}: {len(seeds)} of {points} alarm {seeds}")


def damaged(points, first_seed):
    outcomes, delays = Counter(), []
    for seed in range(first_seed, first_seed + points):
        history = History(seed, FAULTS[seed % 3], count=100, is_duty_stated=seed % 2 == 0)
        recordings = list(history.recordings())
        course = follow(measured(recordings))
        part = name_fault(course, recordings.__getitem__)
        outcomes.update([course.status, "right part" if part == history.fault else f"part {part}"])
        if course.first_alarm is not None:
            delays.append(course.first_alarm - history.first_damaged)
    print(
        f"Simulated damage over 40 recordings: {dict(outcomes)}; first alarm after "
        f"{min(delays)} to {max(delays)}, median {np.median(delays):g}"
    )


def speed():
    recordings = list(History(count=100, rate_hz=20480).recordings())
    start = time.process_time()
    snapshots = measured(recordings)
    print(f"Measuring 20,480 samples: {10 * (time.process_time() - start):.2f} ms")
    for repeats in (100, 1000):
        series = np.tile(snapshots, (repeats, 1))
        start = time.process_time()
        follow(series)
        print(f"Following {len(series):,}: {time.process_time() - start:.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path)
    parser.add_argument("--healthy", type=int, default=0)
    parser.add_argument("--damaged", type=int, default=0)
    parser.add_argument("--seed", type=int, default=1000, help="lower seeds served for development")
    options = parser.parse_args()
    if options.data:
        ims(options.data / "ims")
        femto(options.data / "femto")
        gearbox(options.data / "gearbox")
        adi(options.data / "adi")
    if options.healthy:
        healthy(options.healthy, options.seed)
    if options.damaged:
        damaged(options.damaged, options.seed)
    speed()
