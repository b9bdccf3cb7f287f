"""Users' own classes: edits are noticed, and their bugs are shown as theirs."""

import sys
from importlib import import_module, invalidate_caches
from pathlib import Path

import numpy as np
import pytest
from helpers import SMALL, blobs, error_of
from sklearn.naive_bayes import GaussianNB

from bearinglab import run
from bearinglab.classifiers.fitting import class_probabilities
from bearinglab.domain.errors import BearingLabError
from bearinglab.experiments.provenance import Provenance
from bearinglab.features.cache import FeatureCache

FILES = {
    "own_parts.py": """
from sklearn.naive_bayes import GaussianNB
from bearinglab.features.base import Extractor

class Own(Extractor):
    def extract(self, windows, conditions):
        from own_tools import first
        return first.scaled(windows)

class Buggy(GaussianNB):
    def fit(self, X, y):
        return int("a bug")
""",
    "own_tools/first.py": "from .second import scaled",
    "own_tools/second.py": "def scaled(windows): return windows",
    "unrelated.py": "",
}


@pytest.fixture
def own(monkeypatch):
    for name, text in FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    monkeypatch.syspath_prepend(Path.cwd())
    invalidate_caches()
    yield import_module("own_parts")
    del sys.modules["own_parts"]


@pytest.mark.parametrize("edited", FILES)
def test_an_edit_counts_if_the_class_draws_on_that_file(own, edited):
    def keys():
        settings = Provenance({"features._target_": "own_parts.Own"}, "")
        return np.array([FeatureCache(own.Own()).path().name, settings.settings_digest()])

    before = keys()
    Path(edited).write_text(FILES[edited] + "\nEDITED = True")
    assert (keys() != before).tolist() == [edited != "unrelated.py"] * 2


def test_a_bug_in_a_users_class_keeps_its_traceback(own):
    buggy = ("classifier=gaussian_nb", "classifier._target_=own_parts.Buggy")
    with pytest.raises(ValueError, match="a bug") as raised:
        run(*SMALL, *buggy, "workers=1")
    assert raised.traceback[-1].path.name == "own_parts.py"


def test_logarithms_are_not_taken_for_probabilities():
    X, y = blobs()
    model = GaussianNB().fit(X, y)
    model.predict_proba = model.predict_log_proba
    with pytest.raises(BearingLabError, match="must return probabilities"):
        class_probabilities(model, X, 3)


def test_a_second_config_folder_is_not_silently_dropped():
    assert "only one" in error_of("run", "--config-dir", "a", "--config-dir=b")
