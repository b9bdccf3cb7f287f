"""The examples in the source's docstrings, and the order of all tests. See also tests/."""

import gc
import os
from importlib.util import find_spec
from pathlib import Path

import pytest

TESTS = Path(__file__).parent / "tests"
# These start first, so that no worker is left alone with one of them at the end.
LONGEST = ("test_dvc.py", "test_cluster.py", "test_docs.py", "test_real_rigs.py", "test_server.py")

# Each worker has one core, on which further BLAS threads would only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
gc.set_threshold(20_000, 20, 20)  # as the command does


def pytest_collection_modifyitems(items):
    places = {name: place for place, name in enumerate(LONGEST)}
    items.sort(key=lambda item: places.get(item.path.name, len(places)))
    gc.freeze()  # all that is imported by now will last


def pytest_ignore_collect(collection_path):
    """The search for examples would import the tests' helper scripts too."""
    is_script = collection_path.suffix == ".py" and not collection_path.name.startswith("test_")
    return True if is_script and collection_path.is_relative_to(TESTS) else None


@pytest.fixture(autouse=True)
def isolated_example(request):
    """An example runs in an empty folder, away from the user's cache and runs."""
    if not isinstance(request.node, pytest.DoctestItem):
        return
    if "scikit_activeml" in request.node.name and not find_spec("skactiveml"):
        pytest.skip("needs scikit-activeml")
    patch, folder = request.getfixturevalue("monkeypatch"), request.getfixturevalue("tmp_path")
    base = request.getfixturevalue("tmp_path_factory").getbasetemp()
    patch.chdir(folder)
    patch.setenv("BEARINGLAB_CACHE", str(base / "examples-cache"))
    patch.setenv("BEARINGLAB_CWRU", str(folder))
    patch.delenv("MLFLOW_TRACKING_URI", raising=False)
    patch.delenv("MLFLOW_EXPERIMENT_NAME", raising=False)
