import shutil
import sys
from pathlib import Path

import pytest
from helpers import ROOT, shell

WHERE = """
from bearinglab.classifiers.forest import growing, voting
from bearinglab.dsp import sifting
for module in (growing, voting, sifting):
    stats = [each.stats for each in vars(module).values() if hasattr(each, "py_func")]
    print(*{each.cache_path for each in stats if each.cache_path} or ["uncached"], sep="\\n")
"""


pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="sets Linux's cache folder")


@pytest.fixture(autouse=True)
def read_only_install(in_empty_folder, monkeypatch):
    package = Path("site/bearinglab").absolute()
    shutil.copytree(ROOT / "src/bearinglab", package, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(ROOT / "conf", package / "conf")
    # A file in the folder's place stops even root, whom permissions do not.
    for module in list(package.rglob("__init__.py")):
        module.with_name("__pycache__").touch()
    monkeypatch.setenv("PYTHONPATH", str(package.parent))
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("home").absolute()))
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)


@pytest.mark.slow
def test_kernels_are_cached_in_the_users_folder():
    folders = shell(sys.executable, "-c", WHERE).stdout.splitlines()
    assert len(folders) >= 3 and all(Path(f).is_relative_to(Path.cwd() / "home") for f in folders)


@pytest.mark.slow
def test_with_no_writable_folder_the_error_gives_the_remedy():
    Path("home").touch()
    done = shell("bearinglab", "run", "classifier=forest", check=False)
    assert "set NUMBA_CACHE_DIR" in done.stderr and "Traceback" not in done.stderr
