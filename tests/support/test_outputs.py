"""No command replaces a file unless it wrote it and nobody has changed it since."""

import json
import shutil
from pathlib import Path
from unittest import mock

import pytest
from helpers import FOREST, SMALL, all_runs, bearinglab, error_of, summary
from label_helpers import opened, pumps, tell

from bearinglab.domain.errors import BearingLabError
from bearinglab.experiments.results.output import reserved_folder
from bearinglab.experiments.results.written_files import RESTORED_BY_DVC
from bearinglab.labelling.log import LabelLog, LogError
from bearinglab.support.outputs import REPLACED, Outputs

RUN = ("run", *SMALL, *FOREST, "classifier.n_estimators=3", "output_dir=out")
SIGNAL = ("--rpm=1800", "--bearing=6205")
EXPORT = ("label", "pumps", *SIGNAL, "--export", "workers=1")
WORK = Path("pumps/.bearinglab")


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if path.suffix != ".lock"}


def refused(*command, folder="out"):
    """The message of a command that fails and leaves `folder` as it was."""
    before = contents(folder)
    message = error_of(*command)
    assert contents(folder) == before
    return message


def add_column(path):
    lines = Path(path).read_text().splitlines()
    Path(path).write_text("".join(f"{line},checked\n" for line in lines))


def copies(folder):
    return {path.read_bytes() for path in Path(folder, REPLACED).iterdir()}


def write(outputs, **texts):
    with outputs.writing() as scratch:
        for name, text in texts.items():
            (scratch / name).write_text(text)


@pytest.fixture
def outputs():
    return Outputs(Path("out"), Path("out/.record.json"), "--output")


@pytest.mark.parametrize(
    "name",
    ["bearings.csv", "predictions.csv", "summary.json", "config.yaml", "model/net.pt", "model"],
)
def test_a_users_file_stops_a_run_before_any_work(name):
    Path("out", name).parent.mkdir(parents=True)
    Path("out", name).write_text("mine")
    assert f"would overwrite out/{name}" in refused(*RUN)
    assert not Path("mlflow.db").exists()


def test_a_folder_is_reused_until_a_result_is_edited(store):
    bearinglab(*RUN)
    bearinglab("compare", "out", "--output-dir=out")
    bearinglab(*RUN)
    bearinglab("compare", "out", "--output-dir=out")
    assert not Path("out", REPLACED).exists()
    add_column("out/comparison.csv")
    assert "has changed" in refused("compare", "out", "--output-dir=out")
    add_column("out/predictions.csv")
    assert "out/predictions.csv, and it has changed" in refused(*RUN)


def test_folders_from_the_first_release_and_from_dvc_are_reused(store):
    bearinglab(*RUN)
    record = Path("out/written.json")
    names = [name for name in json.loads(record.read_text())["files"] if name != "config.yaml"]
    record.write_text(
        json.dumps({"sweep": None, "started": 1, "files": names, "format_version": 1})
    )
    add_column("out/curves.csv")  # format 1 cannot show this
    edited = Path("out/curves.csv").read_bytes()
    bearinglab(*RUN)
    assert edited in copies("out")

    for path in contents("out"):
        if path.relative_to("out").as_posix() not in RESTORED_BY_DVC:
            path.unlink()
    earlier = summary("out")["run_id"]
    bearinglab(*RUN)
    assert summary("out")["run_id"] != earlier


def test_a_second_run_in_one_folder_is_refused(store):
    with reserved_folder(Path("out")):
        assert "Another bearinglab command is writing to out" in refused(*RUN)
    assert not all_runs()


def test_a_run_is_skipped_only_if_its_files_are_still_stored(store):
    bearinglab(*RUN)
    names = set(contents("out"))
    assert "skipped" in bearinglab(*RUN, "skip_finished=true")
    pipeline = next(Path("mlruns").rglob("pipeline.skops"))
    for lose in (pipeline.unlink, lambda: shutil.rmtree("mlruns")):
        lose()
        assert "skipped" not in bearinglab(*RUN, "skip_finished=true")
        assert set(contents("out")) == names


def test_a_record_reaches_nothing_outside_its_folder(outputs):
    Path("mine.csv").touch()
    write(outputs, a="1")
    outputs.remove(["../mine.csv", str(Path("mine.csv").absolute()), "a"])
    assert Path("mine.csv").exists() and not Path("out/a").exists()


def test_a_failed_write_changes_nothing(outputs):
    write(outputs, a="1")
    before = contents("out")
    with pytest.raises(OSError, match="out/no/b"), outputs.writing() as scratch:
        (scratch / "a").write_text("2")
        (scratch / "no/b").write_text("2")
    assert contents("out") == before


@pytest.mark.parametrize("moves", range(4))
def test_files_are_still_ours_after_a_stop_at_any_step(moves, outputs):
    write(outputs, a="1", b="1")
    replace, done = Path.replace, []

    def stopping(source, target):
        if len(done) == moves:
            raise KeyboardInterrupt
        done.append(replace(source, target))

    with mock.patch.object(Path, "replace", stopping), pytest.raises(KeyboardInterrupt):
        write(outputs, a="2", b="2")
    write(outputs, a="3", b="3")
    assert Path("out/a").read_text() == Path("out/b").read_text() == "3"


def test_a_file_that_comes_during_the_work_costs_neither_side(outputs):
    with pytest.raises(BearingLabError, match="The new files are in"), outputs.reserved(["a"]):
        Path("out/a").write_text("mine")
        write(outputs, a="ours")
    assert Path("out/a").read_text() == "mine"
    assert [path.read_text() for path in Path("out").glob("unsaved-*/a")] == ["ours"]


@pytest.mark.parametrize(("flag", "name"), [("--csv", "out/v.csv"), ("--report", "out/v.html")])
def test_diagnose_replaces_only_its_own_unchanged_file(flag, name, monkeypatch):
    pumps(1)
    command = ("diagnose", "pumps", *SIGNAL, flag, name)
    bearinglab(*command)
    bearinglab(*command)
    assert list(contents("out")) == [Path(name)]
    Path(name).write_text(edited := Path(name).read_text().replace("p00", "pump 7"))
    assert "has changed" in refused(*command)

    monkeypatch.setenv("BEARINGLAB_CACHE", "no record")  # as for a file of the first release
    if flag == "--csv":
        edited = "file,verdict,ranking,reason,probability,agreement,flags,error,score_ball\np7\n"
        Path(name).write_text(edited)
    bearinglab(*command)
    assert copies("out") == {edited.encode()}


def test_added_columns_are_noticed_without_a_record():
    pumps(1)
    bearinglab("diagnose", "pumps", *SIGNAL, "--csv=v.csv")
    add_column(shutil.copy("v.csv", "pumps/v.csv"))
    assert "would overwrite" in refused("diagnose", "pumps", "--csv=pumps/v.csv", folder="pumps")


@pytest.fixture
def exported():
    """A work folder with two labels and their export. Returns the log as it was before them."""
    pumps(3)
    with opened() as session:
        backup = session.log.path.read_bytes()
        tell(session, "p00.wav", "inner")
        tell(session, "p01.wav", "outer")
    bearinglab(*EXPORT)
    return backup


def test_no_damage_to_the_log_costs_the_exported_labels(exported):
    log = WORK / "labels.sqlite"
    whole = log.read_bytes()
    for length in (0, 1, 100, 4096, len(whole) - 4096, len(whole) - 1):
        log.write_bytes(whole[:length])
        assert "not a readable label log" in refused(*EXPORT, folder=WORK)
    log.write_bytes(exported)
    assert "is older than labels.csv" in refused(*EXPORT, folder=WORK)
    log.unlink()
    assert "would overwrite" in refused(*EXPORT, folder=WORK)

    bearinglab("label", WORK / "labels.csv", "--work-dir=again", "--export", "workers=1")
    assert Path("again/labels.csv").read_text().count(".wav") == 2


def test_an_empty_log_is_never_a_new_one():
    Path("labels.sqlite").touch()
    with pytest.raises(LogError, match="it is empty"):
        LabelLog(Path())


def test_an_edited_export_is_kept_and_the_first_releases_is_replaced(exported):
    (WORK / ".exported.json").unlink()
    bearinglab(*EXPORT)
    add_column(WORK / "labels.csv")
    assert "has changed" in refused(*EXPORT, folder=WORK)
    (WORK / ".exported.json").unlink()
    assert "would overwrite" in refused(*EXPORT, folder=WORK)


def test_the_healthy_class_is_checked_remembered_and_stored(exported):
    assert "--healthy is 'fine', which is not a class" in error_of(*EXPORT, "--healthy=fine")
    bearinglab(*EXPORT, "--healthy=outer")
    bearinglab(*EXPORT)
    assert json.loads((WORK / "model/model.json").read_text())["healthy"] == ["outer"]
