"""Changing classes and notes, and exports that a spreadsheet holds."""

import codecs
import errno
import json
import tempfile
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from helpers import bearinglab
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from label_helpers import opened, pumps, settings, tell

from bearinglab.datasets.files import Files
from bearinglab.domain.errors import BearingLabError
from bearinglab.labelling.export import export
from bearinglab.labelling.ledger import Ledger
from bearinglab.labelling.log import LabelLog
from bearinglab.labelling.session import Conflict, Session

WORK = Path("pumps/.bearinglab")
NAMES = st.sampled_from("abcd")
STEPS = st.tuples(st.sampled_from(["label", "rename", "remove", "add", "undo"]), NAMES, NAMES)


def test_any_run_of_class_changes_matches_plain_relabelling():
    pumps(4)
    Path("list.csv").write_text("file,label\npumps/p00.wav,a\npumps/p01.wav,b\npumps/p02.wav,")
    with opened("list.csv", work="work") as first:
        collection, method = first.collection, settings().method

    def step(session, kind, name, other):
        """Acts, and returns the classes and labels that should follow."""
        classes, labels = set(session.classes), session.labels
        if kind == "add":
            session.add_class(name)
            return classes | {name}, labels
        if name not in classes or (kind == "remove" and len(classes) == 1):
            return classes, labels
        if kind == "label":
            position = "abcd".index(other) % 3
            tell(session, first.names[position], name)
            return classes, labels | {position: name}
        if kind == "remove":
            session.remove_class(name)
            return classes - {name}, {i: each for i, each in labels.items() if each != name}
        (session.merge_class if other in classes - {name} else session.rename_class)(name, other)
        renamed = {i: other if each == name else each for i, each in labels.items()}
        return classes - {name} | {other}, renamed

    @hypothesis_settings(max_examples=15, suppress_health_check=list(HealthCheck))
    @given(st.lists(STEPS, min_size=4, max_size=10))
    def check(steps):
        with closing(LabelLog(Path(tempfile.mkdtemp(dir=".")))) as log:
            session = Session(collection, method, Ledger(log))
            session.names, expected = first.names, [({"a", "b"}, {0: "a", 1: "b"})]
            for kind, name, other in steps:
                if kind != "undo":
                    if (now := step(session, kind, name, other)) != expected[-1]:
                        expected.append(now)
                elif event := session.undoable():
                    session.undo(event.id)
                    expected.pop()
                assert (set(session.classes), session.answers) == expected[-1]
            again = Session(collection, method, Ledger(log))
            assert (again.classes, again.answers) == (session.classes, session.answers)

    check()


@pytest.mark.parametrize(("sound", "flags"), [("healthy", []), ("0", ["--healthy=0"])])
def test_the_healthy_class_keeps_its_role_under_a_new_name(sound, flags):
    pumps(3)
    with opened(classes=[sound, "inner", "wie neu"]) as session:
        tell(session, "p00.wav", sound)
        tell(session, "p01.wav", "inner")
        session.rename_class(sound, "gut")
        session.merge_class("gut", "wie neu")
    bearinglab("label", "pumps", "--export", "workers=1", *flags)
    assert json.loads((WORK / "model/model.json").read_text())["healthy"] == ["wie neu"]
    with opened() as session:
        session.merge_class("wie neu", "inner")
        assert session.healthy == []
        with pytest.raises(BearingLabError, match="only class"):
            session.remove_class("inner")


def test_a_corrected_note_keeps_its_place_and_a_rival_is_told():
    pumps(2)
    with opened() as session:
        for text in ("frist", "second"):
            session.add_note(0, text)
        for _ in range(2):
            session.correct_note(0, "frist", "first")
        with pytest.raises(Conflict):
            session.correct_note(0, "frist", "1st")
        assert session.ledger.notes(session.collection.digests[0]) == ["first", "second"]
        assert session.ledger.event_count == 4


def test_exports_keep_their_accents_for_excel_and_read_back():
    pumps(2)
    with opened(classes=["Außenring"]) as session:
        tell(session, "p00.wav", "Außenring")
        exported = export(session, WORK)
    for path in (exported.manifest, exported.predictions):
        assert path.read_bytes().startswith(codecs.BOM_UTF8)
    assert [entry.label for entry in Files(exported.manifest).entries()] == ["Außenring"]


@pytest.mark.parametrize("is_locked", [True, False])
def test_an_export_that_a_spreadsheet_holds_or_saved_stays_and_costs_nothing(is_locked):
    pumps(3)
    held, move = WORK / "labels.csv", Path.replace

    def as_on_windows(path, target):
        if is_locked and target == held:
            raise PermissionError(errno.EACCES, "Access is denied", str(path))
        return move(path, target)

    with opened() as session:
        tell(session, "p00.wav", "inner")
        export(session, WORK)
        if not is_locked:
            held.write_text(held.read_text().replace(",", ";"))
        before = held.read_bytes()
        tell(session, "p01.wav", "outer")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Path, "replace", as_on_windows)
            exported = export(session, WORK)
        assert held.read_bytes() == before and "export again" in exported.lines()["Note"]
        assert pd.read_csv(exported.manifest)["label"].tolist() == ["inner", "outer"]
        assert exported.model.is_dir() and exported.predictions.name == "predictions.csv"
        if not is_locked:
            held.unlink()
        assert export(session, WORK).manifest == held and not exported.manifest.exists()
