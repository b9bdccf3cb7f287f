"""Running the examples in the source's docstrings. The tests' own fixtures are in tests/."""

from importlib.util import find_spec
from pathlib import Path

import pytest

TESTS = Path(__file__).parent / "tests"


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
