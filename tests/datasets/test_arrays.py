"""Arrays as a dataset. All data here is simulated."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import blobs
from hypothesis import given
from hypothesis import strategies as st

from bearinglab import Arrays, BearingLabError, run
from bearinglab.experiments.array_survey import ArraySurvey
from bearinglab.features.windowing import Windowing

X, Y = blobs(n_per_class=12)
GROUPS = np.arange(len(Y)) // 3
QUICK = ("protocol=holdout", "classifier=gaussian_nb", "repeats=2")


def test_files_give_what_the_arrays_give():
    np.savez("all.npz", X=X, y=Y.astype(bytes), bearing=GROUPS)
    for name, array in {"X": X, "y": Y, "groups": GROUPS}.items():
        np.save(name, array)
    expected = run(*QUICK, dataset=Arrays(X, Y, GROUPS))
    for files in ("path=all.npz groups=bearing", "X=X.npy y=y.npy groups=groups.npy"):
        result = run(*QUICK, "dataset=arrays", *(f"dataset.{each}" for each in files.split()))
        assert result.metrics == expected.metrics
        assert result.summary["dataset_digest"] == expected.summary["dataset_digest"]


def test_a_model_of_a_table_is_not_saved_as_one_of_recordings():
    run(*QUICK, dataset=Arrays(X, Y, GROUPS), output_dir="out")
    assert Path("out/scores.csv").exists() and not Path("out/model").exists()


@pytest.mark.parametrize(
    ("arrays", "expected"),
    [
        ({"X": X, "y": Y.astype(object), "groups": GROUPS}, "pickled"),
        ({"X": X, "y": Y, "bearing": GROUPS}, "one of X, y, bearing, or to null"),
        ({"X": X, "y": Y[1:], "groups": GROUPS}, "X has 36 rows"),
        ({"X": X * np.nan, "y": Y, "groups": GROUPS}, "Row 0 has nan"),
        ({"X": X, "y": Y, "groups": GROUPS * np.nan}, "Row 0 has a label but no group"),
    ],
)
def test_a_bad_file_names_its_cause(arrays, expected):
    np.savez("all.npz", **arrays)
    with pytest.raises(BearingLabError, match=expected):
        Arrays("X", "y", "groups", path="all.npz")


def test_labels_in_another_order_than_the_table_are_refused():
    with pytest.raises(BearingLabError, match="another order"):
        Arrays(pd.DataFrame(X), pd.Series(Y)[::-1], None)


def test_a_repeated_window_cannot_reach_both_sides():
    windows = np.random.default_rng(0).standard_normal((3, 64))[[0, 1, 2, 0]]
    survey = ArraySurvey(Arrays(windows, list("aaba"), None, rate_hz=1000), Windowing())
    assert survey.windows.label.tolist() == [0, 0, 1, -1]
    with pytest.raises(BearingLabError, match="Rows 0 and 3"):
        ArraySurvey(Arrays(windows, list("aabb"), None, rate_hz=1000), Windowing())


@given(st.lists(st.tuples(st.sampled_from(["a", "b", None]), st.integers(0, 3)), min_size=1))
def test_each_window_keeps_its_rows_label_and_group(rows):
    labels, groups = zip(*rows, strict=True)
    windows = ArraySurvey(Arrays(np.ones((len(rows), 1)), labels, groups), Windowing()).windows
    assert windows.column(lambda info: info.label).tolist() == list(labels)
    assert windows.column(lambda info: int(info.bearing)).tolist() == list(groups)
