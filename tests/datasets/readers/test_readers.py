"""Binary formats, limits, and the real recordings."""

import os
import subprocess
import sys
import tracemalloc
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy.io import loadmat, savemat

from bearinglab.datasets.readers import (
    ChannelInfo,
    arrays,
    formats,
    is_recording_file,
    list_channels,
    numpy_files,
    read_recording,
    signals,
)
from bearinglab.domain.errors import BearingLabError

N, RATE = 3000, 12_000
PAIR = np.random.default_rng(1).integers(-(2**15), 2**15, (N, 2)) / 2**15
DE, FE = PAIR.T
TIME = np.arange(N) / RATE
TIMED = np.column_stack([TIME, FE])


def write_v73(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["rig/DE"], file["rig/Fs"] = DE[None], [[RATE]]
        file["rig/note"] = np.frombuffer(("a long note" * 9).encode("utf-16-le"), "u2")
        file["rig/note"].attrs["MATLAB_class"] = np.bytes_("char")
        cell = file.create_dataset("#refs#/a", data=FE[None], compression="gzip")
        file.create_dataset("rig/more", data=[[cell.ref]], dtype=h5py.ref_dtype)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")


def write_hdf5(path):
    with h5py.File(path, "w") as file:
        file.create_dataset("acc", data=PAIR).attrs["sample_rate"] = RATE


def write_tdms(path):
    nptdms = pytest.importorskip("nptdms")
    with nptdms.TdmsWriter(path) as writer:
        for half in np.split(PAIR, 2):
            writer.write_segment(
                [
                    nptdms.ChannelObject("rig", name, values.copy(), {"wf_increment": 1 / RATE})
                    for name, values in zip(("DE", "FE"), half.T, strict=True)
                ]
            )


def write_uff(path):
    pytest.importorskip("pyuff")
    lines = []
    for name, function_type, values in (("DE", 1, DE), ("spectrum", 12, DE), ("FE", 1, FE)):
        node = f" {'NONE':10}{0:10}{0:4}"
        lines += ["    -1", "    58", name, *["NONE"] * 4]
        lines += [f"{function_type:5}{0:10}{0:5}{0:10}{node}{node}"]
        lines += [f"{4:10}{N:10}{1:10}{0:13.5E}{1 / RATE:13.5E}{0:13.5E}"]
        lines += [f"{kind:10}{0:5}{0:5}{0:5} {'NONE':20} {'NONE':20}" for kind in (17, 12, 0, 0)]
        lines += ["".join(f"{x:20.12E}" for x in row) for row in values.reshape(-1, 4)]
        lines += ["    -1"]
    path.write_text("".join(f"{line:80}\n" for line in lines))


def write_parquet(path, times=None):
    frame = pd.DataFrame({"state": "ok", "DE": DE, "FE": FE.astype("f4")}, index=times)
    frame.attrs = {"sample_rate": RATE} if times is None else {}
    frame.to_parquet(path, row_group_size=700)


STAMPS = pd.Timestamp("2024-03-05", tz="UTC") + pd.to_timedelta(TIME, unit="s")
WRITERS = {
    "flat.mat": lambda p: savemat(p, {"DE": DE, "FE": FE, "fs": RATE, "note": "pump", "k": [1, 2]}),
    "packed.mat": lambda p: savemat(
        p, {"a": {"b": {"x": PAIR}, "info": {"dt": 1 / RATE}}, "z": 1j * DE}, do_compression=True
    ),
    "rows.mat": lambda p: savemat(p, {"x": PAIR.T, "t": TIME}, do_compression=True),
    "cells.mat": lambda p: savemat(p, {"c": np.array([DE[:2000], FE], object), "Fs": RATE}),
    "v4.mat": lambda p: savemat(p, {"x": TIMED}, format="4"),
    "v73.mat": write_v73,
    "plain.h5": write_hdf5,
    "columns.npy": lambda p: np.save(p, TIMED),
    "rows.npy": lambda p: np.save(p, TIMED.T.astype(">f8", order="C")),
    "fortran.npy": lambda p: np.save(p, np.asfortranarray(TIMED)),
    "records.npy": lambda p: np.save(p, np.rec.fromarrays([TIME, DE, FE], names="t,DE,FE")),
    "packed.npz": lambda p: np.savez_compressed(p, DE=DE, FE=FE, sr=RATE, note="pump"),
    "pcm16.wav": lambda p: soundfile.write(p, PAIR, RATE),
    "pcm24.WAV": lambda p: soundfile.write(p, PAIR, RATE, "PCM_24", format="WAVEX"),
    "rf64.wav": lambda p: soundfile.write(p, PAIR, RATE, "FLOAT", format="RF64"),
    "stereo.flac": lambda p: soundfile.write(p, PAIR, RATE),
    "attrs.parquet": write_parquet,
    "stamps.parquet": lambda p: write_parquet(p, STAMPS),
    "segments.tdms": write_tdms,
    "sets.uff": write_uff,
}


@pytest.fixture(params=WRITERS)
def saved(request):
    path = Path(request.param)
    WRITERS[request.param](path)
    return path


def test_every_format_gives_its_last_channel_and_rate(saved, monkeypatch):
    monkeypatch.setattr(arrays, "BLOCK_ROWS", 1100)
    info = list_channels(saved)[-1]
    assert (info.n_samples, info.rate_hz) == (N, RATE)
    for channel in (info.name, info.name.upper(), str(info.position)):
        recording = read_recording(saved, channel=channel)
        np.testing.assert_allclose(recording.samples, FE, atol=1e-12)
        assert (recording.rate_hz, recording.flags) == (RATE, ())
        assert recording.tags == {"channel": info.name}
    with pytest.raises(BearingLabError, match="48000 Hz contradicts"):
        read_recording(saved, channel=info.name, rate_hz=48_000)


def test_every_format_opens_under_a_latin_1_name(saved):
    channel = list_channels(saved)[-1].name
    try:
        renamed = saved.rename(os.fsdecode(b"caf\xe9") + saved.name)
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    np.testing.assert_allclose(read_recording(renamed, channel=channel).samples, FE, atol=1e-12)


@pytest.mark.parametrize("share", [0, 0.001, 0.6, 0.99])
def test_a_cut_file_is_refused(saved, share):
    channel = list_channels(saved)[-1].name
    saved.write_bytes(saved.read_bytes()[: int(share * saved.stat().st_size)])
    with pytest.raises(BearingLabError, match=f"{saved}.*(truncated|empty)"):
        read_recording(saved, channel=channel)


def test_content_decides_before_the_name():
    soundfile.write("a.wav", DE, RATE)
    np.testing.assert_array_equal(read_recording(Path("a.wav").rename("a.csv")).samples, DE)


def test_a_cwru_file_means_its_own_record():
    other = {"ans": DE, "X098_DE_time": FE, "X098_FE_time": FE, "X098RPM": 1772}
    savemat("99.mat", other | {"X099_DE_time": DE, "X099_FE_time": FE, "X099RPM": 1750})
    for channel in ("DE", "0"):
        recording = read_recording(Path("99.mat"), channel=channel, rate_hz=48_000)
        assert (recording.tags["channel"], recording.shaft_rpm) == ("X099_DE_time", 1750)
    assert [c.name for c in list_channels(Path("99.mat"))] == ["X099_DE_time", "X099_FE_time"]
    assert read_recording(Path("99.mat"), channel="098_de", rate_hz=48_000).shaft_rpm == 1772
    with pytest.raises(BearingLabError, match="2 channels that match 'DE'"):
        read_recording(Path("99.mat").rename("both.mat"), channel="DE", rate_hz=48_000)


def test_an_mfpt_struct_gives_rate_and_speed():
    savemat("a.mat", {"bearing": {"rate": 25, "load": "0", "gs": DE, "sr": 48_828}, "FTF": 14.8})
    assert list_channels(Path("a.mat")) == [ChannelInfo("bearing.gs", 0, N, 48_828, 1500)]


def test_a_list_of_structs_is_named_by_its_name_fields():
    def structs(**signals):
        return np.array(list(signals.items()), [("Name", object), ("Data", object)])

    savemat("a.mat", {"run": {"X": structs(clock=TIME), "Y": structs(force=FE, vibration_1=DE)}})
    recording = read_recording(Path("a.mat"), channel="vibration")
    np.testing.assert_array_equal(recording.samples, DE)
    assert recording.rate_hz == RATE


def test_no_rate_is_borrowed_or_assumed():
    savemat("a.mat", {"a": {"x": DE, "fs": RATE}, "b": {"x": FE}, "c": {"x": FE, "fs": 24.9}})
    assert [c.rate_hz for c in list_channels(Path("a.mat"))] == [RATE, None, None]
    with pytest.raises(BearingLabError, match=r"does not give its sampling rate.*--rate"):
        read_recording(Path("a.mat"), channel="b.x")


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.array([{"x": 1}]), "pickled"),
        (np.arange(N), "is an index column"),
        (TIME, "is a time column"),
        (1j * DE, "no numeric array"),
        (np.where(np.arange(N) == 7, np.nan, DE), "nan at sample 7"),
        (np.zeros((1100, 1100), "i1"), "1,100 columns"),
    ],
)
def test_an_array_that_is_not_vibration_is_refused(array, message):
    np.save("a.npy", array)
    with pytest.raises(BearingLabError, match=message):
        read_recording(Path("a.npy"), rate_hz=RATE)


@pytest.mark.parametrize("name", ["a.csv", "a", "a.mat", "a.wav", "a.npz", "a.parquet", "a.h5"])
@pytest.mark.parametrize(
    "content",
    [np.random.default_rng(2).bytes(5000), b"Dear Sam,\nhello\n"],
    ids=["binary", "prose"],
)
def test_other_content_is_refused(name, content):
    Path(name).write_bytes(content)
    with pytest.raises(BearingLabError, match=f"^{name} "):
        read_recording(Path(name), rate_hz=RATE)


def test_a_missing_file_a_folder_and_a_silent_wav_are_refused():
    soundfile.write("a.wav", [], RATE)
    for path, message in (("b.wav", "No such file"), (".", "not a file"), ("a.wav", "no samples")):
        with pytest.raises(BearingLabError, match=message):
            read_recording(Path(path))


def test_a_rare_format_names_its_extra(monkeypatch):
    monkeypatch.setattr(formats, "find_spec", lambda name: None)
    Path("a.tdms").write_bytes(b"TDSm")
    with pytest.raises(BearingLabError, match=r"pip install .*'nptdms.*'pyuff"):
        read_recording(Path("a.tdms"))


@pytest.mark.parametrize(("name", "save"), [("a.npy", np.save), ("a.txt", np.savetxt)])
def test_an_oversized_file_is_refused(name, save, monkeypatch):
    monkeypatch.setattr(signals, "MAX_SAMPLES", 1000)
    save(name, DE)
    with pytest.raises(BearingLabError, match=r"samples per channel.*Split"):
        read_recording(Path(name), rate_hz=RATE)


def test_an_npz_file_is_limited_by_its_unpacked_size(monkeypatch):
    monkeypatch.setattr(numpy_files, "MAX_NPZ_BYTES", 10**6)
    np.savez_compressed("a.npz", x=np.zeros(200_000))
    with pytest.raises(BearingLabError, match=r"more than 1 MB.*Split"):
        read_recording(Path("a.npz"), rate_hz=RATE)


def test_a_pickled_array_beside_the_samples_is_left_alone():
    np.savez("a.npz", x=DE, settings={"gain": 2}, fs=RATE)
    np.testing.assert_array_equal(read_recording(Path("a.npz")).samples, DE)


def test_a_long_signal_is_held_once_as_float32(monkeypatch):
    monkeypatch.setattr(signals, "LONG_SAMPLES", 50_000)
    monkeypatch.setattr(arrays, "BLOCK_ROWS", 10_000)
    table = np.tile(PAIR, (300, 1))
    np.save("a.npy", table)
    list_channels(Path("a.npy"))
    tracemalloc.start()
    samples = read_recording(Path("a.npy"), channel="1", rate_hz=RATE).samples
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_array_equal(samples, table[:, 1].astype("f4"), strict=True)
    assert peak < 1.4 * samples.nbytes


def test_which_files_of_a_folder_are_recordings():
    yes = ["a.CSV", "105.mat", "b.Wav", "2004.02.12.10.32.39", "run7", "a.tdms", "notes_pump.csv"]
    no = [".DS_Store", "._a.wav", "~$a.csv", "README", "ReadMe.txt", "LICENSE", "a.png"]
    no += ["manifest_2.csv", "Thumbs.db", "a.tdms_index", "a.zip", "a.py", "notes.txt"]
    assert [name for name in yes + no if is_recording_file(Path(name))] == yes


def test_importing_the_package_loads_no_format_library():
    heavy = "{'scipy', 'pandas', 'pyarrow', 'h5py', 'soundfile', 'nptdms'}"
    code = f"import sys, bearinglab.datasets.readers; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.fixture
def real():
    folder = Path(os.environ.get("BEARINGLAB_TEST_DATA", "unset"))
    if not (folder / "formats").is_dir():
        pytest.skip("needs real recordings: set BEARINGLAB_TEST_DATA")
    return folder


@pytest.mark.parametrize(
    ("name", "delimiter", "skipped", "rates"),
    [
        ("2004.02.12.10.32.39", "\t", 0, dict.fromkeys(range(4))),
        ("femto_Bearing1_4_acc_00001.csv", ";", 0, {4: 25_600, 5: 25_600}),
        ("ragged-first-row.csv", ";", 0, dict.fromkeys((1, 2, 3), 20_000)),
        ("labview-decimal-comma.csv", "\t", 23, {1: None, 2: 12_800}),
    ],
)
def test_real_text_files(real, name, delimiter, skipped, rates):
    path = real / "formats" / name
    rows = [line.split(delimiter) for line in path.read_text().splitlines()[skipped:]]
    assert {c.position: c.rate_hz for c in list_channels(path)} == rates
    for position, rate_hz in rates.items():
        recording = read_recording(path, channel=str(position), rate_hz=rate_hz or 20_000)
        assert recording.samples.tolist() == [float(r[position].replace(",", ".")) for r in rows]
        assert recording.flags == ()


def test_real_array_files(real):
    for path in real.glob("mfpt/*.mat"):
        recording = read_recording(path)
        expected = loadmat(path, simplify_cells=True)["bearing"]["gs"]
        np.testing.assert_array_equal(recording.samples, expected)
        assert (recording.rate_hz, recording.shaft_rpm) == (48_828, 1500)
    for path in real.glob("hit-sm/*.mat"):
        expected = list(loadmat(path).values())[-1].ravel()
        np.testing.assert_array_equal(read_recording(path, rate_hz=51_200).samples, expected)
    for path in real.glob("cwru-healthy-excerpts/*.npz"):
        np.testing.assert_array_equal(
            read_recording(path, rate_hz=48e3).samples, np.load(path)["DE"]
        )


def test_real_tdms_and_uff(real):
    pytest.importorskip("pyuff")
    path = real / "formats/raw1.tdms"
    for channel in pytest.importorskip("nptdms").TdmsFile.read(path).groups()[0].channels():
        recording = read_recording(path, channel=channel.name)
        np.testing.assert_array_equal(recording.samples, channel[:])
        assert recording.rate_hz == 50_000
    path = real / "formats/time-history-not-all-columns-filled.uff"
    recording = read_recording(path)
    assert recording.samples.tolist() == [float(x) for x in path.read_bytes().split()[-14:-1]]
    assert recording.rate_hz == 20_000


def test_real_cwru_files(cwru):
    for path in cwru.glob("*.mat"):
        recording = read_recording(path, channel="DE", rate_hz=12_000)
        (expected,) = (v for key, v in loadmat(path).items() if key.endswith("DE_time"))
        np.testing.assert_array_equal(recording.samples, expected.ravel())
