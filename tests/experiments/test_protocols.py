"""What the protocols save, tag and say. All data here is simulated."""

from pathlib import Path

import numpy as np
import pytest
from helpers import all_runs, bearinglab, blobs, error_of, summary
from scipy.io import wavfile

from bearinglab import run
from bearinglab.classifiers.gaussian_nb import GaussianNaiveBayes
from bearinglab.classifiers.yes_no import YesNoClassifier
from bearinglab.model.folder import load_model
from bearinglab.reports import figures

QUICK = ("features=statistics", "classifier=gaussian_nb", "window.samples=256", "repeats=2")


@pytest.fixture
def pumps(store):
    """Overrides for a dataset whose healthy class, `fine`, has no usual name."""
    rng, rows = np.random.default_rng(0), ["file,label,bearing_id,load"]
    for loudness, label in enumerate(["fine", "inner", "outer"], start=1):
        for n in range(4):
            samples = loudness * rng.standard_normal(2048).astype(np.float32)
            wavfile.write(f"{label}{n}.wav", 1000, samples)
            rows.append(f"{label}{n}.wav,{label},{label}{n},{n % 2}")
    Path("pumps.csv").write_text("\n".join(rows))
    return ("run", "dataset=files", "dataset.path=pumps.csv", "output_dir=out", *QUICK)


@pytest.mark.parametrize("protocol", ["protocol=holdout", "protocol.queries=2"])
def test_the_healthy_class_is_named_or_its_absence_is_said(pumps, protocol):
    unnamed, named = run(*pumps[1:], protocol), run(*pumps[1:], protocol, "healthy=fine")
    assert "No class is known as healthy" in unnamed.report
    assert "false_alarm_rate" not in unnamed.metrics
    assert "No class is known" not in named.report and "false_alarm_rate" in named.metrics
    assert load_model(Path("out/model")).healthy == ["fine"]
    assert "Choose from: fine, inner, outer" in error_of(*pumps, protocol, "healthy=good")


def test_yes_no_saves_the_kind_of_model_that_it_scored(pumps):
    bearinglab(*pumps, "protocol=yes_no", "~protocol.rivals.published", "healthy=fine")
    metrics, model = summary("out")["metrics"], load_model(Path("out/model"))
    assert "auroc_inner" in metrics and "auroc_fine" not in metrics
    assert isinstance(model.classifier, YesNoClassifier) and len(model.classifier.estimators_) == 2
    windows = np.random.default_rng(1).standard_normal((2, 256)) * [[1], [3]]
    assert model.predict_proba(windows).argmax(axis=1).tolist() == [0, 2]


def test_a_window_is_healthy_unless_some_answer_is_yes():
    X, y = blobs(spread=2)
    model = YesNoClassifier(GaussianNaiveBayes(), healthy=[1]).fit(X, y)
    yes = np.column_stack([GaussianNaiveBayes().fit(X, y == c).predict_proba(X) for c in (0, 2)])
    assert model.answers(X)[:, [0, 2]] == pytest.approx(yes[:, [1, 3]])
    assert np.array_equal(model.predict(X) == 1, yes[:, [1, 3]].max(axis=1) < 0.5)


def test_a_leakage_run_is_tagged_by_its_loosest_split(pumps):
    printed = bearinglab(*pumps, "protocol=leakage", "~protocol.rivals")
    (stored,) = all_runs()
    assert (
        stored.data.tags["leakage"] == "recording" and stored.data.tags["shares_bearing"] == "True"
    )
    assert "load: Means and 95% intervals are over 2 distinct folds" in printed


def test_the_confusion_figure_stops_growing():
    def drawn(n):
        return figures.confusion(np.ones((n, n)), [f"class {c}" * 30 for c in range(n)], "", "")

    large, larger = drawn(200), drawn(2000)
    assert max(large.get_size_inches()) == max(larger.get_size_inches()) < 15
    assert not large.axes[0].texts and len(larger.axes[0].get_xticks()) <= 60


@pytest.mark.draws
def test_a_figure_that_fails_costs_neither_results_nor_model(pumps, monkeypatch):
    def fail(*arguments):
        raise MemoryError

    monkeypatch.setattr(figures, "confusion", fail)
    assert "confusion_matrix.png" in bearinglab(*pumps, "protocol=holdout")
    assert load_model(Path("out/model")).classes == ["fine", "inner", "outer"]
    assert Path("out/scores.png").exists() and all_runs()[0].info.status == "FINISHED"
