"""Every command and part, on a small, a usual and a tenfold input of simulated data."""

import os
import re
import socket
import tempfile
import time
import tracemalloc
from contextlib import chdir, contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from recordings import RATE_HZ, RPM, SIGNAL, WRITERS, folder_of, signal
from terminal import cells, watch

from bearinglab.reports.tables import text_table

IN_PYTHON = ["Python, ms", "MB added"]
IN_TERMINAL = ["command, s", "peak MB", "silence, s"]
# 96, 384 and 3,840 windows of 1 s.
SECONDS = [f"dataset.seconds={seconds}" for seconds in (1, 4, 40)]
OF_EXTRAS = ("cnn", "minirocket")
ENSEMBLES = ("eemd", "ceemdan")


def commands():
    with _project():
        rows = {"--help": [watch("--help")]}
        rows["run: 96 / 384 / 3,840 windows"] = [watch("run", each) for each in SECONDS]
        rows["tune: the same"] = [watch("tune", each) for each in SECONDS]
        sweeps, comparisons = [], []
        for jobs in (2, 4, 40):
            sweeps.append(watch("multirun", f"seed=range({jobs})", "repeats=3"))
            comparisons.append(watch("compare"))
        rows["multirun: 2 / 4 / 40 jobs"], rows["compare: the same"] = sweeps, comparisons
        trained = watch("run", "protocol=holdout", "output_dir=trained").output
        rows["register"] = [watch("register", re.findall(r"run (\w{32})", trained)[0], "pumps")]
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        rows["ui, until it answers"] = [watch("ui", "--port", port, server=True)]
        rows["fetch"] = [watch("fetch")]
    return text_table(["command", *IN_TERMINAL], [[name, *cells(r)] for name, r in rows.items()])


def plant():
    """An engineer's commands and functions, on 20, 200 and 2,000 files."""
    import bearinglab

    commands = (
        "diagnose",
        "diagnose --model trained",
        "diagnose --report",
        "trend",
        "trend --report",
        "manifest",
        "label --no-browser",
    )
    with _project():
        watch("run", "protocol=holdout", "output_dir=trained")
        folders, rows = [folder_of(count) for count in (20, 200, 2000)], []
        for command in commands:
            name, *options = command.split()
            runs = [watch(name, at, *SIGNAL, *options, server=name == "label") for at in folders]
            rows.append([command, *cells(runs)])
        for function in (bearinglab.diagnose, bearinglab.trend):
            call = partial(function, rate_hz=RATE_HZ, rpm=RPM, bearing_type="6205")
            times = " / ".join(f"{_seconds(partial(call, at)):.1f}" for at in folders)
            rows.append([f"bearinglab.{function.__name__}", times, "", ""])
    return text_table(["20 / 200 / 2,000 files", *IN_TERMINAL], rows)


def extractors():
    from bearinglab.domain.bearing import SKF_6205
    from bearinglab.domain.recording import Conditions

    windows, rows = signal(400).reshape(-1, 10240), []
    with _project():
        for name, extractor in _options("features"):
            extract = partial(extractor.transform, conditions=Conditions(RATE_HZ, RPM, SKF_6205))
            # An ensemble takes a hundred decompositions a window, so it gets fewer and shorter.
            slow = name in ENSEMBLES
            counts = (1, 2, 20) if slow else (1, 100, 1000)
            fewer = ["dataset.speeds_rpm=[1800]", "dataset.bearings_per_class=2"] * slow
            runs = [watch("features", f"features={name}", each, *fewer) for each in SECONDS]
            calls = [partial(extract, windows[:count]) for count in counts]
            rows.append([name, *_in_python(calls), *cells(runs)])
    return text_table(["features", *IN_PYTHON, *IN_TERMINAL], rows)


def classifiers():
    def fit_and_predict(classifier, features, labels):
        classifier.fit(features, labels).predict_proba(features)

    rows = []
    with _project():
        for name, classifier in _options("classifier"):
            calls = [partial(fit_and_predict, classifier, *_pool(n)) for n in (40, 1000, 10_000)]
            runs = [watch("run", f"classifier={name}", each) for each in SECONDS]
            rows.append([name, *_in_python(calls), *cells(runs), _on_page(f"classifier={name}")])
    return text_table(["classifier", *IN_PYTHON, *IN_TERMINAL, "page, ms"], rows)


def strategies():
    from bearinglab.active.learner import Learner
    from bearinglab.classifiers.forest import RandomForest

    def ask(strategy, features, labels):
        learner = Learner(features, RandomForest(), strategy)
        for window in range(20):
            learner.tell(window, str(labels[window]))
        learner.ask()

    rows = []
    with _project():
        for name, strategy in _options("strategy"):
            calls = [partial(ask, strategy, *_pool(n)) for n in (400, 10_000, 100_000)]
            runs = [watch("run", f"strategy={name}", each) for each in SECONDS]
            rows.append([name, *_in_python(calls), *cells(runs), _on_page(f"strategy={name}")])
    return text_table(["strategy", *IN_PYTHON, *IN_TERMINAL, "page, ms"], rows)


def readers():
    from bearinglab.datasets.readers import read_recording

    signals, rows = [signal(seconds) for seconds in (1.5, 15, 150)], []
    with _project():
        for suffix, write in WRITERS.items():
            paths = [Path(f"{len(samples)}.{suffix}") for samples in signals]
            for samples, path in zip(signals, paths, strict=True):
                write(samples, path)
            calls = [partial(read_recording, path, rate_hz=RATE_HZ) for path in paths]
            runs = [watch("diagnose", path, *SIGNAL) for path in paths]
            rows.append([suffix, *_in_python(calls), *cells(runs)])
    return text_table(["format", *IN_PYTHON, *IN_TERMINAL], rows)


@contextmanager
def _project():
    """An empty folder whose store exists and whose kernels are compiled."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["BEARINGLAB_CACHE"] = folder
        watch("run", "features=emd", "repeats=1", "dataset.seconds=1.5")
        yield


def _options(group):
    from bearinglab.config.build import build_part
    from bearinglab.config.composing import compose
    from bearinglab.config.hydra_app import CONF

    for path in sorted((CONF / group).glob("*.yaml")):
        if path.stem in OF_EXTRAS:
            continue
        config, _ = compose("config", [f"{group}={path.stem}"], None, CONF)
        yield path.stem, build_part(config, group)


def _pool(size):
    labels = np.arange(size) % 4
    return np.random.default_rng(7).standard_normal((size, 30)) + 2 * np.eye(30)[labels], labels


def _in_python(calls):
    """Each call's best time of three, and the most that NumPy and Python hold during the last."""
    times = [min(_seconds(call) for _ in range(3)) for call in calls]
    tracemalloc.start()
    calls[-1]()
    peak_mb = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    return " / ".join(f"{1000 * each:.{int(each < 0.01)}f}" for each in times), f"{peak_mb:.0f}"


def _seconds(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def _on_page(override):
    import labelling

    settings = labelling.LabelSettings([override])
    few, medians = labelling.simulated_files(settings), []
    for n_windows in (400, 10_000, 100_000):
        with labelling.served(labelling.repeated(few, n_windows), settings) as (session, url):
            medians.append(np.median(labelling.over_http(session, url, 15, 0.05)[0]))
    return " / ".join(f"{each:.0f}" for each in medians)
