"""Prints the speed tables of docs/speed.md, with the peers run side by side."""

import argparse
import shutil
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

from interfaces import classifiers, commands, extractors, plant, readers, strategies
from measure import BEARINGLAB, best_seconds, process

from bearinglab.config import lazy_help
from bearinglab.reports.tables import text_table

HERE = Path(__file__).parent.resolve()
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
LARGE_FOREST = """
import forest, psutil, sys, time
forest.contenders(50, 4, 50)[sys.argv[1]]()
call = forest.contenders(20_000, 64, 100_000)[sys.argv[1]]
before = psutil.Process().memory_info().rss / 2**20
start = time.perf_counter()
call()
print(time.perf_counter() - start, before)
"""
SECOND_CALL = """
import bearinglab, time
for empty_cache in ("first", "second"):
    start = time.perf_counter()
    bearinglab.run("experiment=al_forest", f"feature_cache={empty_cache}")
print(time.perf_counter() - start)
"""
FIRST_RELEASE = "42a13ab"
# The first release needs today's help to start Hydra on Python 3.14.
MAIN = f"""
import runpy
from bearinglab.cli.main import main
with runpy.run_path({lazy_help.__file__!r})["help_made_text"]():
    main()
"""


def kernels():
    import forest
    import sifting
    from threadpoolctl import threadpool_limits

    cases = {
        "EMD, 4,096 samples, 6 IMFs x 10 siftings": (sifting.contenders(), sifting.WINDOWS),
        "100 trees: fit 70 x 8, predict 360": (forest.contenders(70, 8, 360), 1),
        "100 trees: fit 300 x 40, predict 5,000": (forest.contenders(300, 40, 5000), 1),
    }
    rows = []
    for work, (contenders, calls) in cases.items():
        with threadpool_limits(1):
            seconds = best_seconds(contenders)
        rows += [
            [work, name, f"{1000 * each / calls:.2f}", f"{each / seconds['bearinglab']:.1f}x"]
            for name, each in seconds.items()
        ]
    return text_table(["work", "by", "ms", "times ours"], rows)


def large_forest():
    listing = "import forest; print(*forest.contenders(50, 4, 50))"
    rows = []
    for name in process([sys.executable, "-c", listing], HERE).output.splitlines()[-1].split():
        usage = process([sys.executable, "-c", LARGE_FOREST, name], HERE, **ONE_THREAD)
        seconds, before_mb = map(float, usage.output.split()[-2:])
        rows.append([name, seconds, round(usage.peak_mb - before_mb), round(usage.peak_mb)])
    rows = [[name, f"{s:.1f}", f"{s / rows[0][1]:.1f}x", *mb] for name, s, *mb in rows]
    return text_table(
        ["100 trees: fit 20,000 x 64, predict 100,000", "s", "times ours", "MB added", "MB in all"],
        rows,
    )


def paper():
    command = [BEARINGLAB, "run", "experiment=al_forest"]
    with tempfile.TemporaryDirectory() as compiled:
        ours = {"NUMBA_CACHE_DIR": compiled}
        runs = {
            "the usual way": _in_new_folder([sys.executable, HERE / "usual_way.py"]),
            "bearinglab, first run, compiling": _in_new_folder(command, **ours),
            "bearinglab, new store, features not cached": sorted(
                _in_new_folder(command, **ours) for _ in range(3)
            )[1],
        }
        in_python = _in_new_folder([sys.executable, "-c", SECOND_CALL], **ours)
        second_call = in_python._replace(seconds=float(in_python.output.split()[-1]))
        runs["bearinglab.run, second call, features not cached, no MLflow"] = second_call
    usual = runs["the usual way"].seconds
    return text_table(
        ["al_forest", "s", "faster", "MB"],
        [
            [name, f"{run.seconds:.1f}", f"{usual / run.seconds:.1f}x", round(run.peak_mb)]
            for name, run in runs.items()
        ],
    )


def first_release():
    """Whole processes, beside release 0.1.0. The first run of each fills its store and caches."""
    rows = []
    with tempfile.TemporaryDirectory() as name:
        old, new = Path(name, "old"), Path(name, "new")
        old.mkdir(), new.mkdir()
        subprocess.run(["git", "archive", "-o", old / "t.tar", FIRST_RELEASE], cwd=HERE.parent)
        shutil.unpack_archive(old / "t.tar", old)
        for override in ("experiment=label_efficiency", "classifier=calibrated"):
            command, seconds = [sys.executable, "-c", MAIN, "run", override], []
            for folder, code in ((old, old), (new, HERE.parent)):
                where = {"PYTHONPATH": code / "src", "BEARINGLAB_CACHE": folder / "cache"}
                process([*command, "repeats=1"], folder, **where)
                seconds.append(process(command, folder, **where).seconds)
            times = f"{seconds[0] / seconds[1]:.1f}x"
            rows.append([override, *(f"{each:.1f}" for each in seconds), times])
    return text_table(["run", "0.1.0, s", "now, s", "faster"], rows)


def sweep():
    """24 paper-sized jobs against one, with the store, features and compiled code in place."""
    single = [BEARINGLAB, "run", "experiment=al_forest"]
    with tempfile.TemporaryDirectory() as folder:
        one = sorted(process(single, folder).seconds for _ in range(5))[2]
        many = process([*single, "-m", "seed=range(24)"], folder).seconds
    return f"One warm run: {one:.1f} s. A sweep of 24: {many:.1f} s, or {many / one:.1f} runs."


def million():
    """A pool of a million short simulated windows."""
    overrides = "window.samples=64 dataset.seconds=72 features=wavelet_packet protocol.queries=5"
    run = _in_new_folder([BEARINGLAB, "run", *overrides.split()])
    (title,) = (line for line in run.output.splitlines() if "windows from" in line)
    return f"{title}\n{run.seconds:.1f} s, {run.peak_mb:.0f} MB"


def _in_new_folder(command, **environment):
    with tempfile.TemporaryDirectory() as folder:
        return process(command, folder, BEARINGLAB_CACHE=folder, **environment)


TARGETS = (kernels, large_forest, paper, first_release, sweep, million)
INTERFACES = (commands, plant, extractors, classifiers, strategies, readers)
PARTS = {part.__name__: part for part in TARGETS + INTERFACES}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; default: all")
    chosen = parser.parse_args().parts or list(PARTS)
    if len(chosen) == 1:
        warnings.simplefilter("ignore")
        print(PARTS[chosen[0]](), end="\n\n")
    else:
        # A child's peak memory starts at its parent's, so each part gets a fresh parent.
        for part in chosen:
            subprocess.run([sys.executable, __file__, part], check=True)
