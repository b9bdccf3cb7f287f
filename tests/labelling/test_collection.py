import os
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from label_helpers import KNOWN, opened, pumps, settings, simulated, tell, write_wav

from bearinglab import diagnose
from bearinglab.datasets.files import Entry, Files
from bearinglab.domain.errors import BearingLabError
from bearinglab.features.findings import Findings
from bearinglab.features.spectrum import SpectrumBands
from bearinglab.ingest.measuring import at_measured_speed
from bearinglab.labelling.collection import collect
from bearinglab.labelling.export import export
from bearinglab.labelling.inspection import identity, inspect_files
from bearinglab.labelling.log import Event, LabelLog

ALL = KNOWN | {"channel": "all"}


def two_sensors():
    """One file for each class, with two simulated recordings of it as channels."""
    for label in ("healthy", "outer"):
        pair = [each.samples for each in simulated() if each.label == label][:2]
        write_wav(f"pumps/{label}.wav", np.column_stack(pair))


def collected(**signal):
    return collect(Files("pumps", **signal).entries(), settings().recipe)


def test_a_recording_with_several_channels_is_one_item():
    two_sensors()
    with opened(signal=ALL) as session:
        assert session.names == ["healthy.wav", "outer.wav"]
        outer = session.collection.read(1)
        assert outer.samples.shape == (24_000, 2)
        signs = at_measured_speed(outer).signs
        rows = session.collection.features[session.collection.bounds[1] :]
        np.testing.assert_allclose(rows[:, : len(signs)], [signs] * 4)
        for label in ("healthy", "outer"):
            tell(session, f"{label}.wav", label)
        exported = export(session, Path("pumps/.bearinglab"))
    entries = Files(exported.manifest).entries()
    assert [(each.channel, each.label) for each in entries] == [
        ("all", "healthy"),
        ("all", "outer"),
    ]
    assert diagnose(outer, model=exported.model)[0].ranking[0] == "outer"
    assert len(collected(**KNOWN, channel="each").entries) == 4


@pytest.mark.slow
def test_speeds_measured_ahead_give_the_same_features(monkeypatch):
    two_sensors()
    entries, recipe = Files("pumps", **ALL).entries(), settings().recipe
    expected = collect(entries, replace(recipe, cache_folder="one")).features
    monkeypatch.setattr("bearinglab.ingest.parallel.SEARCHES_WORTH_PROCESSES", 2)
    monkeypatch.setattr("bearinglab.ingest.measuring.at_measured_speed", None)  # in this process
    ahead = collect(entries, replace(recipe, cache_folder="two", workers=2)).features
    np.testing.assert_allclose(ahead, expected)


def test_channels_that_were_labelled_one_by_one_keep_their_labels():
    two_sensors()
    channels = Files("pumps", **ALL).entries()[1].read().each_channel()
    with closing(LabelLog(Path("pumps/.bearinglab"))) as log:
        for channel, label in zip(channels, ("outer", "healthy"), strict=True):
            log.append(Event("label", label, identity(channel), channel.name))
    with opened(signal=ALL) as session:
        assert session.labels == {1: "outer", 2: "healthy"} and len(session.names) == 3
        assert not session.absent()


def test_a_missing_speed_is_measured_as_by_diagnose_or_else_the_features_give_way():
    for number, each in enumerate([each for each in simulated() if each.label == "inner"][:2]):
        write_wav(f"pumps/{number}.wav", each.samples)
    collection = collected(bearing_type="6205")
    assert isinstance(collection.extractor, Findings)
    for position, info in enumerate(collection.windows.recordings):
        (found,) = diagnose(collection.read(position))
        assert info.shaft_rpm == pytest.approx(found.rpm, abs=0.01)
    write_wav("pumps/noise.wav", np.random.default_rng(0).standard_normal(24_000))
    collection = collected(bearing_type="6205")
    assert isinstance(collection.extractor, SpectrumBands)
    assert "cannot be measured in noise.wav" in collection.notices[0]


def test_a_second_start_reads_only_the_files_that_changed(monkeypatch):
    pumps(4)
    first, read = collected(**KNOWN), []
    describe = Entry.describe
    monkeypatch.setattr(
        Entry, "describe", lambda entry, found: read.append(entry.name) or describe(entry, found)
    )
    second = collected(**KNOWN)
    assert not read and second.digests == first.digests
    np.testing.assert_array_equal(second.features, first.features)

    before = Path("pumps/p02.wav").stat()
    write_wav("pumps/p02.wav", simulated()[9].samples[::-1])
    os.utime("pumps/p02.wav", ns=(before.st_atime_ns, before.st_mtime_ns))
    third = collected(**KNOWN)
    assert set(read) == {"p02.wav"}
    assert np.equal(third.digests, first.digests).tolist() == [True, True, False, True]
    with pytest.raises(BearingLabError, match="has changed since the start"):
        second.read(2)


def test_the_cache_gives_back_all_that_was_known_of_a_file():
    seconds = np.arange(4000) / 2000
    columns = [seconds, *np.random.default_rng(0).standard_normal((2, 4000)), 1500 + 50 * seconds]
    np.savetxt("a.csv", np.transpose(columns), delimiter=",", header="time,x,y,rpm", comments="")
    Path("manifest.csv").write_text(
        "file,channel,time,bearing_type\na.csv,all,2024-05-01 10:00,6205"
    )
    fresh, cached = (inspect_files(Files("manifest.csv").entries())[0] for _ in range(2))
    assert len(fresh.channels) == 2
    for one, other in zip(fresh.channels, cached.channels, strict=True):
        assert vars(one.entry) == vars(other.entry)
        infos = [each.result.info for each in (one, other)]
        np.testing.assert_equal(*(vars(info.speed_profile) for info in infos))
        np.testing.assert_equal(*(vars(replace(info, speed_profile=None)) for info in infos))
        np.testing.assert_equal(one.result[1:], other.result[1:])
