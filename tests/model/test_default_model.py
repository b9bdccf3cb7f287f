"""`features=findings` and `classifier=informed` together: in runs, saved, and on another rig."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import resample_poly

import bearinglab
from bearinglab.datasets.simulated import Simulated
from bearinglab.diagnosis.serving import ServedModel
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.signs import N_SIGNS
from bearinglab.features.combined import Combined
from bearinglab.features.findings import Findings
from bearinglab.features.time_domain import TimeStatistics
from bearinglab.model.folder import load_model

RECORDINGS = list(
    Simulated(bearings_per_class=3, speeds_rpm=[1800], seconds=2, severity=[1, 1.5]).recordings()
)
QUICK = ["repeats=1", "workers=1"]
RIVAL = [
    "+features@protocol.rivals.twin.features=findings",
    "+classifier@protocol.rivals.twin.classifier=informed",
]


def run(*overrides, dataset=RECORDINGS, **more):
    return bearinglab.run(*QUICK, *overrides, dataset=dataset, **more)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("default") / "run"
    return run("protocol.queries=4", output_dir=folder), Path(folder)


def test_diagnose_with_the_saved_model_repeats_the_runs_probabilities(trained):
    result, folder = trained
    expected = result.tables["predictions"].set_index("recording").filter(like="p_")
    tested = [each for each in RECORDINGS if each.name in expected.index]
    for each, found in zip(tested, bearinglab.diagnose(tested, model=folder), strict=True):
        scores = [found.scores[name.removeprefix("p_")] for name in expected]
        np.testing.assert_allclose(scores, expected.loc[each.name].mean(), atol=1e-4)
        assert found.verdict == each.label


def test_it_names_a_fault_on_another_rig_at_another_rate_and_speed(trained):
    other = Simulated(seed=7, bearings_per_class=1, speeds_rpm=[1200], rate_hz=20000, seconds=2)
    faulty = list(replace(other, severity=[1, 1.5]).recordings())[1:3]
    found = bearinglab.diagnose(faulty, model=trained[1])
    assert [each.verdict for each in found] == ["inner", "outer"]


def test_a_machine_is_still_known_when_it_is_recorded_at_a_higher_rate():
    named = [replace(each, label=f"unit {n}") for n, each in enumerate(RECORDINGS[:2])]
    named += [replace(each, name=f"{each.name}!", samples=each.samples[::-1]) for each in named]
    model = run("protocol=holdout", "split=recording", dataset=named).fitted
    faster = [replace(r, samples=resample_poly(r.samples, 4, 1), rate_hz=48000) for r in named[:2]]
    for each, found in zip(faster, bearinglab.diagnose(faster, model=model), strict=True):
        assert found.scores[each.label] > 0.9


def test_served_it_answers_a_fault_and_withholds_a_tone(trained):
    served = ServedModel(load_model(trained[1] / "model"))
    outer = next(each for each in RECORDINGS if each.label == "outer")
    windows = [outer.samples[:12000], np.sin(np.arange(12000))]
    table = served.predict(windows, {"shaft_rpm": 1800.0, "orders": "6205"})
    assert table["outer"][0] > 0.9 and table.iloc[1].isna().all()


@pytest.mark.parametrize("split", [["split=bearing"], ["split=time", "split.gap_s=0"]])
def test_a_rival_is_treated_like_the_main_pipeline(split):
    scores = run("protocol=holdout", *RIVAL, *split).tables["scores"].set_index("pipeline")
    assert scores.loc["twin"].equals(scores.loc["main"])


def test_no_signs_cross_a_split_within_recordings():
    both = Combined({"findings": Findings(), "statistics": TimeStatistics()})
    model = run("protocol=holdout", "split=time", "split.gap_s=0", features=both).fitted
    assert not model.extractor.parts["findings"].whole_recordings
    assert not model.classifier.has_signs


def test_a_bearings_channels_share_their_clearest_signs():
    first, second = np.zeros((2, 2, 100))
    first[:, 0], second[:, 1], second[:, -1] = 0.3, 0.2, 5
    shared = Findings().across_channels([first, second])
    assert all(each[:, :2].tolist() == [[0.3, 0.2]] * 2 for each in shared)
    assert np.array_equal(shared[1][:, N_SIGNS:], second[:, N_SIGNS:])


def test_rows_of_an_array_are_judged_by_their_own_signs():
    X, y = [each.samples[:12000] for each in RECORDINGS], [each.label for each in RECORDINGS]
    stated = {"rate_hz": 12000, "rpm": 1800, "bearing_type": "6205"}
    result = bearinglab.learning_curve(
        X, y, None, **stated, initial_per_class=0, queries=1, repeats=1
    )
    tested = result.tables["predictions"].set_index("label")
    assert tested.p_ball["ball"] > 0.8 and tested.p_outer["outer"] > 0.8


def test_without_a_speed_the_run_names_features_that_need_none():
    bare = [replace(each, shaft_rpm=None, orders=None) for each in RECORDINGS]
    with pytest.raises(BearingLabError, match="features=spectrum"):
        run(dataset=bare)
    assert run("features=spectrum", "protocol=holdout", dataset=bare).fitted.classifier.fallback_


def test_its_features_can_be_tuned():
    space = "+search.space.features={choices:[findings,statistics]}"
    search = ["search.size=null", "search.space.classifier.n_estimators=null", space]
    search += ["classifier=informed", "protocol=holdout", "search.trials=3", "search.folds=1"]
    trials = bearinglab.tune(*QUICK, *search, dataset=RECORDINGS).trials
    assert trials.query("features == 'findings'").score.min() == 1
