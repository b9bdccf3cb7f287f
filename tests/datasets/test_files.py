from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import bearinglab, built, error_of, summary
from scipy.io import savemat, wavfile

from bearinglab.datasets.files import Files
from bearinglab.datasets.simulated import Simulated
from bearinglab.domain.bearing import SKF_6205
from bearinglab.domain.errors import BearingLabError


def hum(seed, n=4000):
    tone = np.sin(0.31 * np.arange(n))
    return (tone + np.random.default_rng(seed).standard_normal(n)).astype(np.float32)


def wav(name, samples, rate_hz=8000):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    wavfile.write(name, rate_hz, samples)


def test_subfolders_are_classes_and_our_own_files_are_skipped():
    kept = ["Inner/b1/1.wav", "inner /2.wav", "loose.wav", "test/ball/3.wav", "unlabelled/4.wav"]
    skipped = [".bearinglab/5.wav", "mlruns/6.wav", "outputs/a/curves.csv", "ball/._7.wav"]
    for name in kept + skipped:
        wav(f"data/{name}", hum(0, 10))
    Path("data/test/loop").symlink_to(Path("data").absolute())
    entries = Files("data").entries()
    assert [entry.name for entry in entries] == kept
    assert [entry.label for entry in entries] == ["inner", "inner", None, "ball", None]
    assert all(entry.path.is_absolute() for entry in entries)


def test_a_row_wins_over_the_settings_and_those_over_the_file():
    Path("data").mkdir()
    for name in "ab":
        savemat(f"data/{name}.mat", {"vibration": hum(0), "rpm": 1500.0})
    np.save("data/c.npy", hum(1))
    Path("data/manifest.csv").write_text("file,rate,rpm\na.mat,9000,1200\nb.mat\nc.npy\n")
    settings = ["path=data", "rate_hz=8000", "rpm=1800", "bearing_type=6205"]
    recordings = list(built("dataset", "files", *(f"dataset.{s}" for s in settings)).recordings())
    assert [(r.rate_hz, r.shaft_rpm) for r in recordings] == [
        (9000, 1200),
        (8000, 1800),
        (8000, 1800),
    ]
    flags = [" ".join(r.flags) for r in recordings]
    assert "options give 1800 rpm" in flags[0] and "options give 8000 Hz" in flags[0]
    assert "the file states 1500 rpm" in flags[1] and "rpm" not in flags[2]
    assert all(r.orders == SKF_6205 for r in recordings)


def test_channels_of_one_file_share_a_take():
    wav("data/two.wav", np.column_stack([hum(0), hum(1)]))
    (second,) = Files("data", channel=1).recordings()
    np.testing.assert_array_equal(second.samples, hum(1))
    Path("data/manifest.csv").write_text("file,channel\ntwo.wav,0\ntwo.wav,1\n")
    found = [(r.name, r.take) for r in Files("data").recordings()]
    assert found == [("two.wav:0", "two.wav"), ("two.wav:1", "two.wav")]


def test_unreadable_files_are_reported_together():
    wav("a.wav", hum(0))
    Path("b.wav").touch()
    Path("m.csv").write_text("file,rate\na.wav,12000\nb.wav\n")
    with pytest.raises(BearingLabError, match=r"(?s)Row 2: .*contradicts.*Row 3: .*empty"):
        list(Files("m.csv").recordings())


@pytest.mark.parametrize(
    ("path", "expected"), [("null", "not set"), ("gone", "not exist"), (".", "no recordings")]
)
def test_a_wrong_path(path, expected):
    assert expected in error_of("features", "dataset=files", f"dataset.path={path}")


def test_an_experiment_on_a_partly_labelled_manifest(store):
    rows = ["file,label,bearing_id"]
    simulated = Simulated(bearings_per_class=3, speeds_rpm=[1800], seconds=3)
    for i, each in enumerate(simulated.recordings()):
        wav(f"data/{i}.wav", each.samples, 12000)
        rows.append(f"{i}.wav,{each.label},{each.bearing}")
    wav("data/copy.wav", each.samples * 0.5, 12000)
    wav("data/short.wav", hum(0, 200), 1000)
    rows += [f"copy.wav,{each.label.upper()}", "short.wav"]
    Path("data/manifest.csv").write_text("\n".join(rows))
    settings = "dataset.path=data dataset.rpm=1800 dataset.bearing_type=6205 output_dir=out"
    printed = bearinglab("run", "dataset=files", "protocol=holdout", "repeats=2", *settings.split())
    assert "from 12 recordings" in printed
    assert "has the same samples as copy.wav" in printed
    assert summary("out")["metrics"]["accuracy"] > 0.5


def test_the_draft_shows_what_it_found_and_can_be_used():
    wav("data/healthy/a.wav", hum(0))
    wav("data/healthy/again.wav", hum(0))
    wav("data/inner/loud.wav", np.clip(hum(1), -1, 1))
    wav("data/inner/two.wav", np.column_stack([hum(2), 0 * hum(2)]))
    np.save("data/bare.npy", hum(3))
    Path("data/empty.csv").touch()
    printed = bearinglab("manifest", "data", "--rpm", "1500")
    for expected in (
        "healthy/again.wav has the same samples as healthy/a.wav",
        "inner/loud.wav is clipped",
        "the channel is dead",
        "empty.csv is empty",
        "rate_hz in 1 of 5 rows",
        "bearing_type in 5 of 5 rows",
    ):
        assert expected in printed
    table = pd.read_csv("data/manifest.csv")
    assert table.seconds.dropna().tolist() == [0.5] * 4
    recordings = list(Files("data", rate_hz=8000).recordings())
    assert [r.label for r in recordings] == [None, "healthy", "healthy", "inner", "inner"]
    assert {r.shaft_rpm for r in recordings} == {1500}


def test_an_existing_manifest_is_checked_and_never_overwritten():
    wav("data/a.wav", hum(0))
    wav("data/b.wav", hum(0))
    manifest = Path("data/manifest.csv")
    manifest.write_text("file,label\na.wav,x\n")
    assert "left it unchanged" in bearinglab("manifest", "data")
    assert "never overwritten" in error_of("manifest", "data", "--output", manifest)
    assert manifest.read_text() == "file,label\na.wav,x\n"
    bearinglab("manifest", "data", "--output", "elsewhere/new.csv")
    assert [e.name for e in Files("elsewhere/new.csv").entries()] == [
        "../data/a.wav",
        "../data/b.wav",
    ]
    manifest.write_text("file,label\na.wav,x\nb.wav,y\n")
    assert "cannot be used" in error_of("manifest", manifest)
