import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

REAL_CWRU = os.environ.get("BEARINGLAB_CWRU", "")


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """No test touches the user's cache, the user's runs or the network."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BEARINGLAB_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("BEARINGLAB_CWRU", str(tmp_path_factory.mktemp("no-cwru")))
        patch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        patch.delenv("MLFLOW_EXPERIMENT_NAME", raising=False)
        yield


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cwru(monkeypatch):
    if not REAL_CWRU or not (Path(REAL_CWRU) / "97.mat").is_file():
        pytest.skip("needs real recordings: set BEARINGLAB_CWRU to a folder of CWRU files")
    monkeypatch.setenv("BEARINGLAB_CWRU", REAL_CWRU)
    return Path(REAL_CWRU)
