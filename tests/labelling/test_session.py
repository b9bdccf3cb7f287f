import io
import json
import shutil
import sqlite3
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import requests
from helpers import all_runs, bearinglab, error_of
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from label_helpers import (
    CLASSES,
    KNOWN,
    answer_queries,
    by_name,
    opened,
    pumps,
    served,
    settings,
    simulated,
    tell,
    write_wav,
)
from scipy.io import wavfile

from bearinglab.cli.label_settings import LabelSettings
from bearinglab.datasets.files import Files
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Recording
from bearinglab.features.spectrum import SpectrumBands
from bearinglab.labelling.export import export
from bearinglab.labelling.inspection import identity
from bearinglab.labelling.ledger import Ledger
from bearinglab.labelling.log import Event, LabelLog
from bearinglab.labelling.page.server import listen
from bearinglab.labelling.session import Conflict, Session
from bearinglab.labelling.tracker import tracked_session

WORK = Path("pumps/.bearinglab")
FLAGS = ("--rpm=1800", "--bearing=6205")


def test_the_log_cannot_be_rewritten():
    with closing(LabelLog(WORK)) as log:
        log.append(Event("class", "cage"))
    with closing(sqlite3.connect(log.path)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (2,)
        for statement in ("DELETE FROM events", "UPDATE events SET text = 'x'"):
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                database.execute(statement)


def test_the_digest_that_logs_rely_on_is_fixed():
    for dtype in (np.int16, np.float32, np.float64):
        recording = Recording(name="a", rate_hz=1, samples=np.array([1, 2, 3], dtype))
        assert identity(recording).startswith("8e628779e6a74ee0")


def test_a_log_that_is_in_use_newer_or_damaged_is_refused_and_left_alone():
    with closing(LabelLog(WORK)) as log, pytest.raises(BearingLabError, match="Another"):
        LabelLog(WORK)
    with closing(sqlite3.connect(log.path)) as database:
        database.execute("PRAGMA user_version = 3")
    with pytest.raises(BearingLabError, match=r"format 3.*Upgrade"):
        LabelLog(WORK)
    log.path.write_text("not a database")
    with pytest.raises(BearingLabError, match="not a readable label log"):
        LabelLog(WORK)
    assert log.path.read_text() == "not a database"


ACTIONS = st.lists(
    st.tuples(st.integers(0, 3), st.sampled_from([*CLASSES, None, "undo"])), max_size=10
)


def test_any_run_of_answers_and_undos_reads_back_the_same():
    pumps(4)
    with opened() as first:
        collection, method = first.collection, settings().method

    @hypothesis_settings(max_examples=12, suppress_health_check=list(HealthCheck))
    @given(ACTIONS)
    def check(actions):
        with closing(LabelLog(Path(tempfile.mkdtemp(dir=".")))) as log:
            session, expected = Session(collection, method, Ledger(log)), [{}]
            session.names = first.names
            for position, label in actions:
                if label != "undo":
                    tell(session, first.names[position], label)
                    if (now := expected[-1] | {position: label}) != expected[-1]:
                        expected.append(now)
                elif event := session.undoable():
                    session.undo(event.id)
                    expected.pop()
                assert session.answers == expected[-1]
                assert session.asked_about not in session.answers
                assert (session.query is None) == (len(session.answers) == 4)
            assert Session(collection, method, Ledger(log)).answers == expected[-1]

    check()


def test_simultaneous_answers_count_once_and_a_rival_is_told():
    pumps(4)
    with opened() as session, ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda _: session.answer(0, "inner", None), range(8)))
        with pytest.raises(Conflict, match=r"p00\.wav was labelled inner in another tab"):
            session.answer(0, "outer", None)
        first = session.undoable().id
        session.answer(1, "ball", None)
        with pytest.raises(Conflict):
            session.undo(first)
        list(threads.map(session.undo, [session.undoable().id] * 8))
        assert [event.kind for event in session.log.events()][1:] == ["label", "label", "undo"]
        assert session.answers == {0: "inner"}


def test_an_answer_that_cannot_be_saved_is_not_learnt():
    pumps(4)
    with opened() as session:
        session.log._database.execute("PRAGMA query_only = ON")
        with pytest.raises(BearingLabError, match="Cannot write the label log"):
            session.answer(0, "inner", None)
        assert session.answers == {}
        session.log._database.execute("PRAGMA query_only = OFF")
        session.answer(0, "inner", None)
        assert session.answers == {0: "inner"}


def test_work_resumes_after_files_move_arrive_change_and_return():
    pumps(5)
    with opened(classes=["good", "bad"]) as session:
        for name, label in {"p00.wav": "good", "p01.wav": "bad", "p02.wav": None}.items():
            tell(session, name, label)
        tell(session, "p03.wav", "bad")
        session.add_note(0, "smooth")
        session.add_class("Cage")
        session.add_class(" cage ")
    Path("pumps").rename("moved")
    Path("moved/p00.wav").rename("moved/renamed.wav")
    Path("moved/p03.wav").rename("aside.wav")
    write_wav("moved/p03.wav", simulated()[10].samples)
    write_wav("moved/a louder copy.wav", 3 * simulated()[1].samples)
    with opened("moved") as session:
        assert by_name(session) == {"renamed.wav": "good", "p01.wav": "bad", "p02.wav": None}
        assert session.classes == ["good", "bad", "Cage"]
        assert session.ledger.notes(session.collection.digests[-1]) == ["smooth"]
        assert [event.name for event in session.absent()] == ["p03.wav"]
    Path("aside.wav").rename("moved/back.wav")
    with opened("moved") as session:
        assert by_name(session)["back.wav"] == "bad"


def test_the_sources_labels_start_the_work_and_can_be_corrected():
    pumps(3)
    Path("list.csv").write_text(
        "file,label\npumps/p00.wav,worn\npumps/p01.wav,fine\npumps/p02.wav,"
    )
    with opened("list.csv", work="work") as session:
        assert session.classes == ["fine", "worn"]
        assert session.asked_about == 2
        session.answer(0, "fine", None)
        assert session.labels == {0: "fine", 1: "fine"}
        session.undo(session.undoable().id)
        assert session.labels == {0: "worn", 1: "fine"}


@pytest.mark.parametrize("signal", [KNOWN, {}])
def test_bad_files_are_reported_and_stop_nothing(signal):
    pumps(5)
    Path("pumps/broken.wav").write_bytes(b"RIFF")
    write_wav("pumps/dead.wav", np.zeros(24_000))
    write_wav("pumps/stub.wav", simulated()[9].samples[:200])
    shutil.copy("pumps/p00.wav", "pumps/twin.wav")
    write_wav("pumps/trend.wav", simulated()[7].samples, rate_hz=1100)
    write_wav("pumps/p04.wav", np.r_[simulated()[4].samples, np.zeros(24_000)])
    with opened(signal=signal) as session:
        assert session.names == [f"p0{number}.wav" for number in range(5)]
        assert session.collection.windows.lengths[0] == 12_000
        notices = [each for each in session.collection.notices if each.startswith("Left out")]
    assert len(notices) == 5
    for word in (
        "broken.wav",
        "dead.wav",
        "stub.wav",
        "trend.wav",
        "twin.wav is a copy",
    ):
        assert word in " ".join(notices)


@pytest.mark.parametrize(
    ("n_samples", "signal", "plain", "notice"),
    [
        (24_000, {}, True, "speed or the bearing is unknown for 0.wav and 2 more"),
        (8191, KNOWN, False, "Windows are 0.683 s long"),
        (1024, KNOWN, True, "too short to tell fault lines"),
    ],
)
def test_the_defaults_give_way_to_the_recordings(n_samples, signal, plain, notice):
    for number in range(3):
        write_wav(f"pumps/{number}.wav", simulated()[number].samples[:n_samples])
    with opened(signal=signal) as session:
        assert len(session.names) == 3
        assert isinstance(session.collection.extractor, SpectrumBands) == plain
        assert notice in " ".join(session.collection.notices)


def test_a_classifier_that_needs_more_labels_does_not_stop_the_work():
    truth = pumps(8)
    Path("mine/classifier").mkdir(parents=True)
    Path("mine/classifier/knn.yaml").write_text("_target_: sklearn.neighbors.KNeighborsClassifier")
    neighbours = LabelSettings(["classifier=knn", "workers=1"], Path("mine"))
    with opened(chosen=neighbours) as session:
        tell(session, "p00.wav", "inner")
        tell(session, "p01.wav", "outer")
        assert "KNeighborsClassifier cannot" in session.query.reason
        assert "KNeighborsClassifier cannot" in export(session, WORK).why_no_model
        answer_queries(session, truth, 4)
        assert export(session, WORK).model


def test_the_exports_feed_a_manifest_and_diagnose():
    truth = pumps()
    with opened() as session:
        answer_queries(session, truth, 8)
        labels, left = by_name(session), session.names[session.asked_about]
    assert "--rpm 1800 --bearing 6205 --model" in bearinglab("label", "pumps", *FLAGS, "--export")
    assert "--rpm 1800 --bearing 6205 --model" in bearinglab("label", "pumps", "--export")
    Path("pumps").rename("moved")
    entries = Files("moved/.bearinglab/labels.csv").entries()
    assert {entry.path.name: entry.read().label for entry in entries} == labels
    table = pd.read_csv("moved/.bearinglab/predictions.csv", index_col="recording")
    assert table["predicted"].to_dict() == truth
    assert table["status"].value_counts().to_dict() == {"open": 12, "labelled": 8}
    model = ("--model", "moved/.bearinglab/model")
    (found,) = json.loads(bearinglab("diagnose", f"moved/{left}", *FLAGS, *model, "--json"))
    assert found["ranking"][0] == truth[left]
    assert found["probability"] == pytest.approx(table.loc[left, "probability"], abs=1e-3)


def test_names_and_notes_stay_text_in_the_exports():
    pumps(3)
    Path("pumps/p00.wav").rename("pumps/=1+1.wav")
    with opened(classes=["@sum", "NA"]) as session:
        tell(session, "=1+1.wav", "@sum")
        tell(session, "p01.wav", "NA")
        session.add_note(0, '=HYPERLINK("x"), ünï')
        exported = export(session, WORK)
        for path in (exported.manifest, exported.predictions):
            cells = pd.read_csv(path, header=None, dtype=str, keep_default_na=False).to_numpy()
            assert not [cell for cell in cells.ravel() if cell.startswith(("=", "@"))]
            assert '\'=HYPERLINK("x"), ünï' in cells
        assert [entry.label for entry in Files(exported.manifest).entries()] == ["@sum", "NA"]
        tell(session, "p01.wav", "@sum")
        assert export(session, WORK).model is None
        assert not exported.model.exists()


def test_each_iteration_reaches_mlflow(store):
    truth = pumps()
    with opened() as session, tracked_session(session, "label", {"seed": 0}, {}) as tracker:
        answer_queries(session, truth, 4)
    (run,) = all_runs()
    assert run.info.status == "FINISHED" and not tracker.notices
    logged = store.client.get_metric_history(run.info.run_id, "changed")
    assert sorted((m.step, m.value) for m in logged) == [each[:2] for each in session.history]


def test_labelling_goes_on_without_mlflow():
    truth = pumps(4)
    Path("mlflow.db").write_text("not a database")
    with opened() as session, tracked_session(session, "label", {}, {}) as tracker:
        answer_queries(session, truth, 2)
    assert len(session.labels) == 2
    assert "saved all the same" in tracker.notices[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing"], "does not exist"),
        (["pumps", "more"], "not KEY=VALUE"),
        (["pumps", "repeats=3"], "Choose from: features"),
        (["pumps", "features=nope"], "features/nope"),
        (["pumps", "features=envelope"], "need the shaft speed"),
        (["pumps", "window.seconds=5"], "one window needs 60000"),
        (["pumps", "--classes", "x" * 61], "Give 1 to 60"),
        (["pumps", "--port=70000"], "Cannot use port 70000"),
        (["pumps", "--work-dir=pumps/p00.wav/x"], "elsewhere with --work-dir"),
        (["pumps", "--work-dir=."], "would overwrite"),
    ],
)
def test_bad_arguments_are_explained(arguments, message):
    pumps(2)
    Path("labels.csv").write_text("mine")
    assert message in error_of("label", *arguments, "--no-browser")
    assert Path("labels.csv").read_text() == "mine"


def test_subfolders_need_not_be_classes(capsys):
    pumps(2, "site/pump1")
    bearinglab("label", "site", "--export")
    assert "--ignore-labels" in capsys.readouterr().err
    bearinglab("label", "site", "--export", "--ignore-labels")
    assert set(pd.read_csv("site/.bearinglab/predictions.csv")["status"]) == {"open"}


def test_the_server_is_on_loopback_and_a_taken_port_is_explained():
    with listen(0) as listener:
        host, port = listener.getsockname()
        assert host == "127.0.0.1"
        with pytest.raises(BearingLabError, match="already in use"):
            listen(port)


def test_the_server_refuses_other_sites_other_files_and_bad_requests():
    pumps(3)
    with opened() as session, served(session) as url:
        recording = f"{url}api/recordings/{session.collection.digests[0]}"
        inner = {"json": {"label": "inner"}}
        posts = [
            (403, inner | {"headers": {"Host": "rebound.example"}}),
            (403, inner | {"headers": {"Host": "127.0.0.1.example"}}),
            (403, inner | {"headers": {"Origin": "http://127.0.0.1:1"}}),
            (403, inner | {"headers": {"Origin": "null"}}),
            (415, {"data": '{"label": "inner"}', "headers": {"Content-Type": "text/plain"}}),
            (413, {"json": {"label": "x" * 100_000}}),
            (400, {"json": {"label": "unheard of"}}),
            (400, {"json": {"label": ["inner"]}}),
            (400, {"json": {"label": "\ud800"}}),
            (400, {"json": {"lable": "inner"}}),
        ]
        for status, request in posts:
            response = requests.post(f"{recording}/answer", **request)
            assert (response.status_code, bool(response.json()["error"])) == (status, True)
        for text in (" ", "\x00", "\ud800", "x" * 2001):
            assert requests.post(f"{recording}/notes", json={"text": text}).status_code == 400
        assert len(session.log.events()) == 1

        elsewhere = {"Sec-Fetch-Site": "cross-site"}
        assert requests.get(f"{recording}/audio", headers=elsewhere).status_code == 403
        assert requests.get(url, headers={"Host": "rebound.example"}).status_code == 403
        for path in ("static/..%2Fapp.py", "api/recordings/p00.wav/audio", "pumps/p00.wav", "docs"):
            assert requests.get(url + path).status_code == 404


def test_signals_are_served_at_any_zoom_and_only_while_unchanged():
    pumps(3)
    samples = simulated()[5].samples
    write_wav("pumps/fast.wav", samples, rate_hz=200_000)
    with opened(signal={}) as session, served(session) as url:
        fast, other = (f"{url}api/recordings/{d}" for d in session.collection.digests[:2])
        seconds, values = requests.get(f"{fast}/waveform?start=100&stop=110").json()
        assert seconds == pytest.approx(np.arange(100, 110) / 200_000)
        assert values == samples[100:110].astype(np.float32).tolist()
        for stretch in ("start=-5&stop=-9", "start=999999&stop=0"):
            assert len(requests.get(f"{fast}/waveform?{stretch}").json()[0]) == 2
        rate_hz, sound = wavfile.read(io.BytesIO(requests.get(f"{fast}/audio").content))
        assert len(sound) / rate_hz == pytest.approx(len(samples) / 200_000)
        write_wav("pumps/p00.wav", samples[::-1])
        assert "has changed" in requests.get(f"{other}/views").json()["error"]
