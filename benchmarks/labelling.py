"""How long an analyst waits for the next recording: python benchmarks/labelling.py

The pool is made of simulated 10 s recordings at 12 kHz under the default settings. To reach a
million windows in seconds, a few dozen files are listed over and over, with noise added to their
features; each query still reads its file and computes its plots afresh. The label log, MLflow,
the server and Chromium are the real ones.
"""

import argparse
import os
import shutil
import tempfile
import threading
import time
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import requests
from playwright.sync_api import sync_playwright
from scipy.io import wavfile

from bearinglab.cli.label_settings import LabelSettings
from bearinglab.datasets.files import Entry
from bearinglab.datasets.simulated import Simulated
from bearinglab.domain.signs import N_SIGNS
from bearinglab.labelling.collection import collect
from bearinglab.labelling.ledger import Ledger
from bearinglab.labelling.log import LabelLog
from bearinglab.labelling.page.app import create_app
from bearinglab.labelling.page.server import listen, serve, server_for, url_of
from bearinglab.labelling.session import Session
from bearinglab.labelling.tracker import tracked_session
from bearinglab.reports.tables import text_table

PRESS_AND_WAIT = """(key) => new Promise((resolve) => {
  const start = performance.now();
  new MutationObserver((_, observer) => {
    if (document.body.ariaBusy !== "false") return;
    observer.disconnect();
    requestAnimationFrame(() => resolve(performance.now() - start));
  }).observe(document.body, { attributes: true });
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
})"""


def simulated_files(settings):
    entries = []
    for recording in Simulated(seconds=10, bearings_per_class=4).recordings():
        path = Path(f"{recording.label}_{len(entries)}.wav").absolute()
        wavfile.write(path, int(recording.rate_hz), recording.samples.astype(np.float32))
        entries.append(
            Entry(path, path.name, shaft_rpm=recording.shaft_rpm, orders=recording.orders)
        )
    return collect(entries, settings.recipe)


def repeated(few, n_windows):
    per_recording, rng = int(few.bounds[1]), np.random.default_rng(0)
    origins = np.arange(n_windows // per_recording) % len(few.entries)
    rows = (few.bounds[origins, None] + np.arange(per_recording)).ravel()
    features = few.features[rows]
    signs, rest = np.split(features, [N_SIGNS], axis=1)
    signs *= rng.lognormal(0, 0.2, (len(origins), N_SIGNS)).repeat(per_recording, axis=0)
    rest += 0.2 * few.features[:, N_SIGNS:].std(axis=0) * rng.standard_normal(rest.shape)
    windows = replace(
        few.windows,
        recordings=[few.windows.recordings[i] for i in origins],
        rates_hz=few.windows.rates_hz[origins],
        lengths=few.windows.lengths[origins],
        recording=np.repeat(np.arange(len(origins)), per_recording),
        start=few.windows.start[rows],
    )
    entries, digests = [few.entries[i] for i in origins], list(map(str, range(len(origins))))
    channels = [few.channels[i] for i in origins]
    return replace(
        few,
        entries=entries,
        digests=digests,
        windows=windows,
        by_channel=windows,
        features=features,
        channels=channels,
    )


@contextmanager
def served(collection, settings):
    with closing(LabelLog(Path(tempfile.mkdtemp(dir=".")))) as log, listen(0) as listener:
        session = Session(collection, settings.method, Ledger(log))
        with tracked_session(session, "benchmark", {}, {}):
            server = server_for(create_app(session, "benchmark", None, list))
            thread = threading.Thread(target=serve, args=[server, listener])
            thread.start()
            try:
                yield session, url_of(listener)
            finally:
                server.should_exit = True
                thread.join()


def truth(session):
    return session.collection.entries[session.asked_about].name.split("_")[0]


def over_http(session, url, answers, pause_s):
    """Milliseconds to the next query, to its plots' data as well, and of CPU time for both."""
    times = []
    with requests.Session() as client:
        query = client.get(f"{url}api/state").json()["query"]
        for _ in range(answers):
            start, cpu = time.perf_counter(), time.process_time()
            address = f"{url}api/recordings/{query['id']}/answer"
            query = client.post(address, json={"label": truth(session)}).json()["query"]
            asked = time.perf_counter()
            client.get(f"{url}api/recordings/{query['id']}/views").raise_for_status()
            times.append([asked - start, time.perf_counter() - start, time.process_time() - cpu])
            time.sleep(pause_s)
    return 1000 * np.array(times).T


def in_browser(session, url, answers, pause_s):
    """Milliseconds from the key to the frame that shows the next recording's plots."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1400, "height": 900})
        page.goto(url)
        page.wait_for_selector("body[aria-busy=false]")
        times = []
        for _ in range(answers):
            time.sleep(pause_s)
            key = str(1 + session.classes.index(truth(session)))
            times.append(page.evaluate(PRESS_AND_WAIT, key))
    assert len(session.labels) == answers
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--windows", type=int, nargs="+", default=[10_000, 1_000_000])
    parser.add_argument("--answers", type=int, default=40)
    parser.add_argument(
        "--pause", type=float, default=1.0, help="seconds before each answer; 0.5 or more"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["MLFLOW_TRACKING_URI"] = f"sqlite:///{folder}/mlflow.db"
        settings, rows = LabelSettings([f"feature_cache={folder}"]), []
        few = simulated_files(settings)
        for n_windows in options.windows:
            collection = repeated(few, n_windows)
            with served(collection, settings) as (session, url):
                columns = list(over_http(session, url, options.answers, options.pause / 10))
            with served(collection, settings) as (session, url):
                columns.append(in_browser(session, url, options.answers, options.pause))
            cells = [f"{np.median(each):.0f} / {np.max(each):.0f}" for each in columns]
            rows.append([f"{len(collection.windows):,}", *cells])
    print(f"Median / worst of {options.answers} answers, in ms")
    header = ["windows", "next query", "with plot data", "CPU for both", "key to plots"]
    print(text_table(header, rows))


if __name__ == "__main__":
    main()
