import numpy as np
import pytest
from helpers import noise, surveyed

from bearinglab.domain.errors import BearingLabError
from bearinglab.features.base import Extractor
from bearinglab.features.cache import IN_MEMORY, FeatureCache
from bearinglab.features.table import feature_table
from bearinglab.features.time_domain import TimeStatistics
from bearinglab.ingest import survey as survey_module

CALLS = []


class Mean(Extractor):
    def __init__(self, factor=1.0):
        self.factor = factor

    def extract(self, windows, conditions):
        CALLS.append(len(windows))
        return windows.mean(axis=1, keepdims=True) * self.factor


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BEARINGLAB_CACHE", str(tmp_path))
    return tmp_path / "features"


def windows_computed(recordings, extractor, samples=100):
    CALLS.clear()
    feature_table(surveyed(recordings, samples=samples), extractor)
    return sum(CALLS)


def test_content_and_settings_decide_what_is_reused():
    assert windows_computed([noise("a")], Mean()) == 20
    assert windows_computed([noise("renamed", seed=list(b"a"))], Mean()) == 0
    assert windows_computed([noise("a"), noise("b", seed=1)], Mean()) == 20
    assert windows_computed([noise("a")], Mean(factor=2)) == 20
    assert windows_computed([noise("a")], Mean(), samples=200) == 10
    assert windows_computed([noise("a", rate_hz=500)], Mean()) == 20


@pytest.mark.parametrize(
    "damage",
    [
        lambda stored: b"",
        lambda stored: stored[:-9],
        lambda stored: stored[:160] + bytes(8) + stored[168:],
        lambda stored: stored.replace(b"(20, 1)", b"(10, 2)"),
    ],
    ids=["empty", "cut", "one value", "shape"],
)
def test_a_damaged_entry_is_computed_again(damage, cache):
    windows_computed([noise("a")], Mean())
    (entry,) = cache.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert windows_computed([noise("a")], Mean()) == 20
    assert windows_computed([noise("a")], Mean()) == 0


def test_an_entry_does_not_pass_for_another(cache):
    windows_computed([noise("a"), noise("b")], Mean())
    first, second = cache.iterdir()
    first.write_bytes(second.read_bytes())
    assert windows_computed([noise("a"), noise("b")], Mean()) == 20


def test_bad_features_are_refused_and_not_cached(cache):
    with pytest.raises(BearingLabError, match="Feature 0 of a is nan"):
        windows_computed([noise("a")], Mean(factor=np.nan))
    assert not list(cache.glob("*"))


def test_rows_keep_their_order_when_streamed_to_two_workers(monkeypatch):
    monkeypatch.setattr(survey_module, "KEPT_BYTES", 0)
    recordings = [noise(f"{seed}", n=300_000, seed=seed) for seed in range(3)]
    table = feature_table(surveyed(recordings, samples=1000), Mean(), workers=2)
    expected = np.concatenate([each.samples for each in recordings]).reshape(-1, 1000).mean(axis=1)
    np.testing.assert_allclose(table[:, 0], expected)


def test_short_recordings_share_tasks_and_keep_their_own_rows():
    recordings = [noise(f"{n}", n=100 * n, rate_hz=1000) for n in range(1, 60)]
    CALLS.clear()
    table = feature_table(surveyed(recordings, samples=100), Mean(), workers=2)
    expected = np.concatenate([each.samples for each in recordings]).reshape(-1, 100).mean(axis=1)
    np.testing.assert_allclose(table[:, 0], expected)
    assert len(CALLS) < 5
    assert windows_computed(recordings[7:8], Mean()) == 0


def test_rows_in_memory_touch_no_file_and_the_oldest_give_way(monkeypatch, tmp_path):
    monkeypatch.setattr("bearinglab.features.cache.MAX_MEMORY_BYTES", 100)
    cache = FeatureCache(TimeStatistics(), IN_MEMORY)
    for number in (1, 2):
        cache.save(cache.path(number), np.full((1, 8), float(number)))
    assert cache.load(cache.path(1)) is None
    assert cache.load(cache.path(2)).tolist() == [[2] * 8]
    assert not any(tmp_path.iterdir())
