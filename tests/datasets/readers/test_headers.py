"""What the headers of binary formats say: axis units, padding, segments and spectra."""

from datetime import UTC, datetime
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy.io import savemat

from bearinglab.datasets.readers import read_recording
from bearinglab.domain.errors import BearingLabError

X = np.random.default_rng(0).normal(size=2000)
LINES_HZ = np.arange(len(X)) * 0.5
NOON = np.datetime64("2024-03-05T12:00:00")


def tdms(*segments):
    nptdms = pytest.importorskip("nptdms")
    with nptdms.TdmsWriter("a.tdms") as writer:
        writer.write_segment([nptdms.RootObject({"machine": "Fan 2"})])
        for properties in segments:
            writer.write_segment([nptdms.ChannelObject("rig", "acc", X, properties)])
    return Path("a.tdms")


def hdf5(data, fillvalue=None, **attributes):
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("acc", data=data, fillvalue=fillvalue).attrs.update(attributes)
    return Path("a.h5")


def test_a_step_is_in_its_axis_unit():
    assert read_recording(tdms({"wf_increment": 0.05, "wf_xunit_string": "ms"})).rate_hz == 20_000
    assert read_recording(tdms({"wf_increment": 50, "wf_xunit_string": "µs"})).rate_hz == 20_000
    assert read_recording(hdf5(X, dt=0.005, dt_units="ms")).rate_hz == 200_000
    with h5py.File(hdf5(X, units="g"), "a") as file:
        file.create_dataset("time", data=np.arange(len(X)) / 8).attrs["units"] = "ms"
    recording = read_recording(Path("a.h5"))
    assert (recording.rate_hz, recording.units) == (8000, "g")


def test_tdms_segments_are_joined_only_if_they_follow_on():
    first = {"wf_increment": 0.001, "wf_start_time": NOON, "unit_string": "g"}
    whole = read_recording(tdms(first, first | {"wf_start_time": NOON + np.timedelta64(2, "s")}))
    assert (whole.seconds, whole.time) == (4, datetime(2024, 3, 5, 12, tzinfo=UTC))
    assert (whole.units, whole.machine) == ("g", "Fan 2")
    with pytest.raises(BearingLabError, match=r"not one signal.*again at"):
        read_recording(tdms(first, first | {"wf_start_time": NOON + np.timedelta64(600, "s")}))
    with pytest.raises(BearingLabError, match="1000 Hz and then at 4000 Hz"):
        read_recording(tdms(first, {"wf_increment": 0.00025}))


SPECTRA = {
    "a.tdms": lambda: tdms({"wf_increment": 0.5, "wf_xunit_string": "Hz"}),
    "a.h5": lambda: hdf5(abs(X), x_units="Hz"),
    "a.mat": lambda: savemat("a.mat", {"f": LINES_HZ, "amplitude": abs(X), "fs": 2000}),
    "a.npz": lambda: np.savez("a.npz", psd=abs(X)),
    "a.parquet": lambda: pd.DataFrame({"freq": LINES_HZ, "g": abs(X)}).to_parquet("a.parquet"),
}


@pytest.mark.parametrize("name", SPECTRA)
@pytest.mark.parametrize("channel", [None, "all", "0"])
def test_a_spectrum_is_refused(name, channel):
    SPECTRA[name]()
    with pytest.raises(BearingLabError, match="a spectrum, not a waveform"):
        read_recording(Path(name), channel=channel, rate_hz=2000)


@pytest.mark.parametrize(
    ("fill", "key"), [(-999.0, "_FillValue"), (np.nan, "_FillValue"), (1e30, "fillvalue")]
)
def test_padding_is_left_out_and_a_gap_refused(fill, key):
    padded = np.append(X, [fill] * 500)
    np.testing.assert_array_equal(read_recording(hdf5(padded, fs=8000, **{key: fill})).samples, X)
    padded[70] = fill
    with pytest.raises(BearingLabError, match="at sample 70"):
        read_recording(hdf5(padded, fs=8000, **{key: fill}))


def test_unscaled_counts_claim_no_unit():
    assert read_recording(hdf5(X, fs=8000, units="g", scale_factor=0.001)).units is None


def test_a_compound_dataset_is_a_table():
    table = np.rec.fromarrays([np.arange(len(X)) / 8000, X], names="time,acc")
    recording = read_recording(hdf5(table))
    np.testing.assert_array_equal(recording.samples, X)
    assert recording.rate_hz == 8000


def test_a_wav_file_that_is_cut_after_a_long_comment_is_refused():
    with soundfile.SoundFile("a.wav", "w", 8000, 1) as file:
        file.comment = "x" * 2001
        file.write(X / 9)
    assert len(read_recording(Path("a.wav")).samples) == len(X)
    Path("a.wav").write_bytes(Path("a.wav").read_bytes()[:-1000])
    with pytest.raises(BearingLabError, match="truncated: it has 3,000 of 4,000 bytes"):
        read_recording(Path("a.wav"))


@pytest.mark.parametrize("rating", [{"rated_rpm": 3000}, {"nameplate": {"rpm": 3000}}])
def test_a_rated_speed_is_not_the_shafts(rating):
    savemat("a.mat", {"x": X, "fs": 8000, **rating})
    assert read_recording(Path("a.mat")).shaft_rpm is None
    savemat("a.mat", {"x": X, "fs": 8000, "rpm": 1480, **rating})
    assert read_recording(Path("a.mat")).shaft_rpm == 1480
