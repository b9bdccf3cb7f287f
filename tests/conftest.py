import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from bearinglab.tracking.store import open_store

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

REAL_CWRU = os.environ.get("BEARINGLAB_CWRU", "")


def pytest_configure(config):
    config.addinivalue_line("markers", "draws: runs in this process really draw their figures")


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """No test touches the user's cache, the user's runs or the network."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BEARINGLAB_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("BEARINGLAB_CWRU", str(tmp_path_factory.mktemp("no-cwru")))
        patch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
        patch.setenv("DVC_NO_ANALYTICS", "1")
        patch.setenv("PYTHONPATH", str(Path(__file__).with_name("startup")), prepend=os.pathsep)
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        patch.delenv("MLFLOW_EXPERIMENT_NAME", raising=False)
        yield


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory, isolated):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("store"))
        open_store()
        return Path("mlflow.db").absolute()


@pytest.fixture
def store(empty_database, in_empty_folder):
    """Spares a test the second that MLflow takes to create its database."""
    shutil.copy(empty_database, ".")
    Path("mlruns").mkdir()
    return open_store()


@pytest.fixture(autouse=True)
def undrawn_figures(request, monkeypatch):
    """A run's figures would take half of its time, so they are left empty unless a test asks."""
    if not request.node.get_closest_marker("draws"):
        monkeypatch.setattr("bearinglab.reports.figures.try_to_save", lambda _, path: path.touch())


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session, since Playwright keeps an event loop running in this thread."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium,
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )


@pytest.fixture
def page(browser):
    """A page in Chromium that can reach nothing but this machine."""
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        yield context.new_page()


@pytest.fixture
def cwru(monkeypatch):
    if not REAL_CWRU or not (Path(REAL_CWRU) / "97.mat").is_file():
        pytest.skip("needs real recordings: set BEARINGLAB_CWRU to a folder of CWRU files")
    monkeypatch.setenv("BEARINGLAB_CWRU", REAL_CWRU)
    return Path(REAL_CWRU)
