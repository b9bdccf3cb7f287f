"""Every extractor keeps scikit-learn's contract."""

import importlib
import inspect
import pkgutil

import numpy as np
import pytest
import skops.io
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline

import bearinglab.features
from bearinglab.domain.bearing import SKF_6203, SKF_6205
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Conditions
from bearinglab.features import emd, time_domain
from bearinglab.features.base import Extractor
from bearinglab.features.combined import Combined
from bearinglab.features.envelope import EnvelopeLines
from bearinglab.features.findings import Findings
from bearinglab.features.published import PublishedFeatures
from bearinglab.features.spectrum import SpectrumBands
from bearinglab.features.wavelet_packet import WaveletPacketEnergies
from bearinglab.model.trust import load_checked

STATED = {"rate_hz": 2000, "shaft_rpm": 1800, "bearing": "6205"}
CONDITIONS = Conditions(2000, 1800, SKF_6205)
LABELS = np.arange(12) % 2
WINDOWS = np.random.default_rng(0).standard_normal((12, 1024))
WINDOWS[LABELS == 1] += 8 * (np.arange(1024) * 30 * SKF_6205.bpfo / 2000 % 1 < 0.06)

# Each extractor, one of its settings, and another value for that.
CASES = [
    (time_domain.RawSamples(), "unit_rms", True),
    (time_domain.TimeStatistics(), "amplitude", False),
    (time_domain.FractalDimension(), "max_step", np.int64(4)),
    (SpectrumBands(), "bands", 8),
    (WaveletPacketEnergies(), "level", 2),
    (emd.EmdEnergies(), "n_imfs", 2),
    (emd.EemdEnergies(trials=1), "noise", 0.1),
    (emd.CeemdanEnergies(n_imfs=2, trials=1), "noise", 0.1),
    (EnvelopeLines(**STATED), "bearing", SKF_6203),
    (Findings(**STATED), "bearing", SKF_6203),
    (PublishedFeatures(**STATED), "shaft_rpm", 1500),
    (Combined({"lines": EnvelopeLines(**STATED), "bands": SpectrumBands()}), "bands__bands", 8),
]


def test_every_extractor_has_a_case():
    modules = pkgutil.iter_modules(bearinglab.features.__path__, "bearinglab.features.")
    implemented = {
        kind
        for module in modules
        for _, kind in inspect.getmembers(importlib.import_module(module.name), inspect.isclass)
        if issubclass(kind, Extractor) and not inspect.isabstract(kind)
    }
    assert implemented == {type(extractor) for extractor, _, _ in CASES}


@pytest.mark.parametrize(("extractor", "setting", "value"), CASES)
def test_it_works_in_a_pipeline(extractor, setting, value):
    rows = extractor.transform(WINDOWS)
    assert np.array_equal(clone(extractor).fit_transform(WINDOWS, LABELS), rows)
    changed = clone(extractor).set_params(**{setting: value})
    assert changed.get_params()[setting] == value
    assert not np.array_equal(changed.transform(WINDOWS), rows)

    pipeline = Pipeline([("features", extractor), ("classifier", GaussianNB())])
    scores = cross_val_score(pipeline, WINDOWS, LABELS, cv=2, error_score="raise")
    grid = {f"features__{setting}": [extractor.get_params()[setting], value]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(WINDOWS, LABELS)
    assert search.cv_results_["mean_test_score"][0] == scores.mean() > 0.5
    assert np.array_equal(extractor.transform(WINDOWS), rows)


@pytest.mark.parametrize("kind", [EnvelopeLines, Findings, PublishedFeatures])
def test_parameters_stand_in_for_a_recordings_conditions_only(kind):
    rows = kind().transform(WINDOWS, CONDITIONS)
    assert np.array_equal(kind(**STATED).transform(WINDOWS), rows)
    other = kind(rate_hz=3000, shaft_rpm=1500, bearing=SKF_6203)
    assert np.array_equal(load_checked(skops.io.dumps(other)).transform(WINDOWS, CONDITIONS), rows)
    with pytest.raises(BearingLabError, match="need the shaft speed"):
        other.transform(WINDOWS, Conditions(2000))
    with pytest.raises(BearingLabError, match="shaft_rpm=1800"):
        kind(rate_hz=2000).transform(WINDOWS)


def test_an_extractor_stored_without_the_parameters_works():
    stored = EnvelopeLines.__new__(EnvelopeLines)
    rows = EnvelopeLines().transform(WINDOWS, CONDITIONS)
    assert np.array_equal(stored.transform(WINDOWS, CONDITIONS), rows)
    assert np.array_equal(clone(stored).transform(WINDOWS, CONDITIONS), rows)
