import dataclasses
import functools
import hashlib
import http.server
import re
import threading
from pathlib import Path

import numpy as np
import pytest
from helpers import bearinglab, error_of, free_port
from scipy.io import savemat

from bearinglab.datasets import cwru_files, cwru_pinned
from bearinglab.datasets.cwru import Cwru
from bearinglab.datasets.cwru_catalogue import catalogue
from bearinglab.datasets.cwru_files import locate
from bearinglab.domain.errors import BearingLabError
from bearinglab.features.windowing import Windowing
from bearinglab.ingest.reading import flagged
from bearinglab.ingest.survey import Survey

CONTENT = b"stands in for a record" * 100
RECORD = dataclasses.replace(catalogue()[4], sha256=hashlib.sha256(CONTENT).hexdigest())


def numbers(**selection):
    return [record.number for record in Cwru(**selection).records()]


class Unreliable(http.server.SimpleHTTPRequestHandler):
    """Serves a folder, but first goes through the mishaps that are listed for a file."""

    def __init__(self, *arguments, mishaps, **options):
        self.mishaps = mishaps
        super().__init__(*arguments, **options)

    def do_GET(self):
        waiting = self.mishaps.get(self.path[1:])
        match waiting.pop(0) if waiting else None:
            case None:
                super().do_GET()
            case "cut":
                with self.send_head() as file:
                    self.wfile.write(file.read(100))
            case "hang up":
                pass
            case status:
                self.send_error(status)


@pytest.fixture
def mishaps():
    return {}


@pytest.fixture
def pinned(mirror, monkeypatch):
    """Six stand-ins for the pinned records, 105.mat and on, all on the mirror."""
    records = [dataclasses.replace(RECORD, number=number) for number in range(105, 111)]
    monkeypatch.setattr(cwru_pinned, "catalogue", lambda: records)
    for record in records:
        (mirror / record.file_name).write_bytes(CONTENT)
    return [record.file_name for record in records]


@pytest.fixture
def mirror(tmp_path, monkeypatch, mishaps):
    monkeypatch.setattr(cwru_files, "PAUSES_S", (0, 0))
    folder = tmp_path / "mirror"
    folder.mkdir()
    handler = functools.partial(Unreliable, directory=folder, mishaps=mishaps)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("BEARINGLAB_CWRU", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("BEARINGLAB_CACHE", str(tmp_path / "cache"))
        yield folder
        server.shutdown()


def test_every_record_of_the_catalogue_can_be_selected():
    everything = numbers(
        ends=["drive", "fan"],
        diameters_mil=[7, 14, 21, 28],
        loads_hp=[0, 1, 2, 3],
        rates_hz=[12000, 48000],
        every_clock=True,
    )
    assert len(set(everything)) == len(catalogue()) == 161


def test_selection():
    assert numbers(diameters_mil=[7]) == [97, 105, 118, 130]
    assert numbers(diameters_mil=7, loads_hp=2) == [99, 107, 120, 132]
    fan_outer = numbers(ends="fan", faults="outer", diameters_mil=14, loads_hp=[0, 1, 2, 3])
    assert fan_outer == [309, 311, 312, 313]


def test_one_bearing_spans_loads_rates_and_clock_positions():
    bearing = {record.number: record.bearing for record in catalogue()}
    assert bearing[130] == bearing[133] == bearing[135] == bearing[156] != bearing[294]
    assert bearing[97] == bearing[100]


def test_a_selection_without_a_requested_class_is_refused():
    with pytest.raises(BearingLabError, match="outer"):
        numbers(diameters_mil=[28])


def test_variables_of_a_neighbouring_record_are_ignored(monkeypatch):
    own, other = np.random.default_rng(0).standard_normal((2, 100, 1))
    savemat("99.mat", {"X098_DE_time": other, "X099_DE_time": own})
    monkeypatch.setattr("bearinglab.datasets.cwru.locate", lambda r: {r[0]: Path("99.mat")})
    (recording,) = Cwru(faults=["healthy"], loads_hp=[2]).recordings()
    np.testing.assert_array_equal(recording.samples, own.ravel())


def test_a_download_is_cached(mirror):
    (mirror / "105.mat").write_bytes(CONTENT)
    path = locate([RECORD])[RECORD]
    (mirror / "105.mat").unlink()
    assert locate([RECORD])[RECORD].read_bytes() == CONTENT
    assert list(path.parent.iterdir()) == [path]


def test_a_truncated_download_leaves_nothing_in_the_cache(mirror, tmp_path):
    (mirror / "105.mat").write_bytes(CONTENT[:-1])
    with pytest.raises(BearingLabError, match=r"105\.mat.*truncated or altered"):
        locate([RECORD])
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_an_unavailable_file_is_named_with_its_source_and_a_remedy(mirror, monkeypatch):
    with pytest.raises(BearingLabError, match=r"105\.mat from http://127.*404.*BEARINGLAB_CWRU"):
        locate([RECORD])
    monkeypatch.setenv("BEARINGLAB_CWRU", f"http://127.0.0.1:{free_port()}")
    with pytest.raises(BearingLabError, match="connection failed"):
        locate([RECORD])


def test_a_fetch_survives_dropped_transfers(pinned, mishaps):
    mishaps |= {"105.mat": ["cut", "hang up"], "107.mat": [503, 429]}
    bearinglab("fetch")
    assert [Path("data", name).read_bytes() for name in pinned] == [CONTENT] * 6
    assert not any(mishaps.values())


def test_a_fetch_goes_on_past_failures_and_the_next_gets_only_the_rest(pinned, mishaps):
    mishaps |= {"105.mat": ["cut"] * 3, "107.mat": [404]}
    message = error_of("fetch")
    assert re.search(r"105\.mat .* broke off.*107\.mat .*404.*kept \(4\)", message)
    mishaps |= {name: [404] for name in pinned if name not in mishaps}
    bearinglab("fetch")
    assert sorted(path.name for path in Path("data").iterdir()) == pinned


def test_a_fetch_gives_up_on_a_source_that_is_down(pinned, mishaps):
    mishaps |= {name: ["hang up"] * 3 for name in pinned}
    assert re.search(r"108\.mat, 109\.mat, 110\.mat .*not tried", error_of("fetch"))
    assert [len(left) for left in mishaps.values()] == [0, 0, 0, 3, 3, 3]


def test_an_altered_local_file_is_refused(tmp_path, monkeypatch):
    (tmp_path / "105.mat").write_bytes(CONTENT + b"!")
    monkeypatch.setenv("BEARINGLAB_CWRU", str(tmp_path))
    with pytest.raises(BearingLabError, match="truncated or altered"):
        locate([RECORD])


def test_misnumbered_variables_and_missing_speeds(cwru):
    (record_174,) = Cwru(faults="inner", diameters_mil=14, rates_hz=48000).recordings()
    assert (len(record_174.samples), record_174.shaft_rpm) == (63788, 1796)
    (record_3001,) = Cwru(faults="inner", diameters_mil=28).recordings()
    assert (len(record_3001.samples), record_3001.shaft_rpm) == (120801, 1797)
    with pytest.raises(BearingLabError, match=r"3001\.mat has no FE"):
        list(Cwru(faults="inner", diameters_mil=28, channels="FE").recordings())


def test_the_fan_end_has_its_own_sensor_and_orders(cwru):
    (record_278,) = Cwru(ends="fan", faults="inner", diameters_mil=7).recordings()
    assert (record_278.name, record_278.orders.bpfi) == ("278.mat:FE", 4.9469)


def test_clipped_records_are_flagged(cwru):
    recordings = Cwru(faults="outer", diameters_mil=21, loads_hp=[1, 2]).recordings()
    assert [bool(flagged(recording).flags) for recording in recordings] == [False, True]


def test_the_healthy_record_is_brought_down_to_12_khz(cwru):
    windows = Survey(Cwru(diameters_mil=7), Windowing(samples=4096)).windows
    assert windows.recordings[0].rate_hz == 48000
    assert set(windows.rates_hz) == {12000}
    assert np.bincount(windows.recording).tolist() == [14, 29, 29, 29]
