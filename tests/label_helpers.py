"""Helpers for the tests of labelling."""

import contextlib
import re
import threading
from functools import cache
from pathlib import Path

import numpy as np
from background import forked
from helpers import wait_until
from scipy.io import wavfile

from bearinglab.cli.label_settings import LabelSettings
from bearinglab.datasets.files import Files
from bearinglab.datasets.simulated import Simulated
from bearinglab.labelling.collection import collect
from bearinglab.labelling.export import export
from bearinglab.labelling.ledger import Ledger
from bearinglab.labelling.log import LabelLog
from bearinglab.labelling.page.app import create_app
from bearinglab.labelling.page.server import listen, server_for, url_of
from bearinglab.labelling.session import Session

CLASSES = ["healthy", "inner", "outer", "ball"]
KNOWN = {"rpm": 1800, "bearing_type": "6205"}


@cache
def simulated():
    made = Simulated(bearings_per_class=5, seconds=2, speeds_rpm=[1800], severity=[1.0, 2.0])
    return sorted(made.recordings(), key=lambda recording: recording.name[::-1])


def write_wav(path, samples, rate_hz=12_000):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    wavfile.write(path, rate_hz, np.asarray(samples, np.float32))


def pumps(count=20, folder="pumps"):
    """A folder of simulated recordings without labels. Returns each file's true class."""
    truth = {}
    for number, recording in enumerate(simulated()[:count]):
        write_wav(f"{folder}/p{number:02}.wav", recording.samples)
        truth[f"p{number:02}.wav"] = recording.label
    return truth


@cache
def settings():
    return LabelSettings(["workers=1"])


@contextlib.contextmanager
def opened(source="pumps", *, chosen=None, classes=(), work=None, signal=KNOWN):
    chosen = chosen or settings()
    with contextlib.closing(LabelLog(Path(work or f"{source}/.bearinglab"))) as log:
        ledger = Ledger(log)
        collection = collect(Files(source, **signal).entries(), chosen.recipe, ledger.digests())
        session = Session(collection, chosen.method, ledger, classes)
        session.log, session.names = log, [entry.name for entry in collection.entries]
        yield session


def by_name(session):
    return {session.names[position]: label for position, label in session.answers.items()}


def tell(session, name, label):
    position = session.names.index(name)
    held = session.ledger.answer(session.collection.digests[position])
    session.answer(position, label, held and held.id)


def answer_queries(session, truth, count):
    for _ in range(count):
        tell(session, name := session.names[session.asked_about], truth[name])


@contextlib.contextmanager
def served(session, port=0):
    """The page's server, on a thread of this process. Yields its address."""
    folder = session.log.path.parent
    app = create_app(
        session,
        "pumps",
        lambda: export(session, folder).lines(),
        lambda: session.collection.notices,
    )
    with listen(port) as listener:
        server = server_for(app)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield url_of(listener)
        finally:
            server.should_exit = True
            thread.join()


@contextlib.contextmanager
def labelling(*arguments, **variables):
    """The real command, with the address that it prints in `.url`."""
    with forked("label", *arguments, "--no-browser", **variables) as process:
        wait_until(lambda: "Label at" in process.log.read_text(), process)
        process.url = re.search(r"Label at (\S+)", process.log.read_text())[1]
        yield process
