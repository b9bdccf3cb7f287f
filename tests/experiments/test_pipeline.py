import json
from pathlib import Path

import pytest
import yaml
from helpers import bearinglab, error_of
from hypothesis import given
from hypothesis import strategies as st

from bearinglab.experiments.pipeline import differences

VALUES = st.sampled_from([None, 1, 1.0, True, "a", [1]])
SECTIONS = st.dictionaries(st.sampled_from("ab"), VALUES)
CONFIGS = st.dictionaries(st.sampled_from("ab"), VALUES | SECTIONS)


@given(CONFIGS, CONFIGS)
def test_configs_have_differences_exactly_if_they_differ(old, new):
    assert not differences(old, old)
    are_same = json.dumps(old, sort_keys=True) == json.dumps(new, sort_keys=True)
    assert bool(differences(old, new)) != are_same


def resolve(leaf, trials=20):
    Path("results").mkdir(exist_ok=True)
    forest = {"window": {"samples": 4096}, "classifier": {"depth": 3, "leaf": leaf}}
    configs = {"al_forest": forest, "naive_bayes": {"seed": 0}}
    for name, config in (configs | {"tune": forest | {"search": {"trials": trials}}}).items():
        Path(f"results/{name}.yaml").write_text(yaml.safe_dump(config))


@pytest.mark.parametrize(("leaf", "shown"), [(2, 2), (1.0, 1.0), (None, "null")])
def test_only_a_changed_setting_is_listed_and_only_once(leaf, shown):
    resolve(leaf=1)
    bearinglab("pipeline", "base")
    resolve(leaf, trials=5)
    bearinglab("pipeline", "changed")
    assert yaml.safe_load(Path("results/changed.yaml").read_text()) == {
        "al_forest": {"window": {}, "classifier": {"leaf": shown}},
        "naive_bayes": {},
        "tune": {"search": {"trials": 5}},
    }


def test_scores_survive_the_removal_of_a_rival():
    Path("results/naive_bayes").mkdir(parents=True)
    Path("results/naive_bayes/metrics.json").write_text('{"accuracy": 0.9, "macro_f1": 0.8}')
    bearinglab("pipeline", "scores", "naive_bayes")
    assert json.loads(Path("results/scores/naive_bayes.json").read_text()) == {"bayes": 0.9}


def test_a_missing_base_is_named():
    assert "results/base.yaml is missing" in error_of("pipeline", "changed")
