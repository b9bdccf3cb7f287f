"""bearinglab is not on PyPI, so no hint may ask an index for it."""

import importlib.util
import re
import shlex
import sys
import tomllib

import pytest
from helpers import ROOT
from packaging.requirements import Requirement

from bearinglab.domain.errors import install_command

EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
BY_NAME = re.compile(r"bearinglab\[|pipx? install (-\S+ )*['\"]?bearinglab")


@pytest.mark.parametrize("extra", EXTRAS)
@pytest.mark.parametrize("has_pip", [True, False])
def test_the_command_installs_the_extras_packages_into_this_python(extra, has_pip, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: has_pip)
    words = shlex.split(install_command(extra))
    python = sys.executable
    start = (
        [python, "-m", "pip", "install"]
        if has_pip
        else ["uv", "pip", "install", "--python", python]
    )
    assert words[: len(start)] == start
    assert set(map(Requirement, words[len(start) :])) == set(map(Requirement, EXTRAS[extra]))


def test_nothing_tells_users_to_install_bearinglab_by_name():
    patterns = ["README.md", "CONTRIBUTING.md", "Makefile", "docs/**/*.md", "conf/**/*.yaml"]
    patterns += ["src/**/*.py", "src/**/*.html", "benchmarks/**/*.py"]
    paths = [path for pattern in patterns for path in ROOT.glob(pattern)]
    assert len(paths) > 100
    assert [path for path in paths if BY_NAME.search(path.read_text())] == []
