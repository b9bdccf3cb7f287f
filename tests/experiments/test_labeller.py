import numpy as np
import pandas as pd
import pytest
from helpers import SMALL, bearinglab, error_of, noise, summary, surveyed

from bearinglab.experiments.labeller import Labeller


def test_errors_and_abstentions_come_at_the_set_rates():
    windows = surveyed([noise(name, name, n=20_000) for name in "abc"], samples=20).windows
    labeller = Labeller(error_rate=0.2, abstain_rate=0.1)
    answers = np.array([labeller.answer(windows, row, seed=1) for row in range(len(windows))])
    given = np.not_equal(answers, None)
    truth = windows.column(lambda info: info.label)
    assert given.mean() == pytest.approx(0.9, abs=0.02)
    assert np.mean(answers[given] != truth[given]) == pytest.approx(0.2, abs=0.02)


def test_an_answer_per_recording_is_counted_once_and_abstentions_cost(store):
    labeller = ["protocol.labeller.unit=recording", "protocol.labeller.abstain_rate=0.5"]
    bearinglab("run", *SMALL, *labeller, "protocol.initial_per_class=1", "output_dir=out")
    queries = pd.read_csv("out/queries.csv")
    assert (queries.groupby(["arm", "repeat"])["recording"].nunique() == 8).all()
    assert queries["labels"].max() == 8
    assert 0 < queries["answer"].isna().sum() < len(queries) / 2
    assert 4 <= summary("out")["metrics"]["stop/stable_predictions/labels"] <= 8


def test_the_budget_is_checked_in_recordings(store):
    assert "0 recordings after" in error_of("run", *SMALL, "protocol.labeller.unit=recording")


def test_eleven_classes_take_few_labels(cwru, store):
    short = ["repeats=4", "protocol.queries=22", "output_dir=out"]
    bearinglab("run", "experiment=label_efficiency", *short)
    metrics = summary("out")["metrics"]
    assert 11 <= metrics["labels_to_95"] <= 16
    assert metrics["labels_to_99"] <= 22
    assert pd.read_csv("out/curves.csv")["labels"].min() == 1
