import json
from pathlib import Path

import pytest
from helpers import bearinglab, error_of
from label_helpers import pumps

from bearinglab.model.folder import load_model

OPTIONS = Path("pumps/.bearinglab/options.json")


@pytest.fixture(autouse=True)
def labelled_folder():
    for name, label in pumps(12).items():
        Path("pumps", label).mkdir(exist_ok=True)
        Path("pumps", name).rename(Path("pumps", label, name))


def exported(*options):
    bearinglab("label", "pumps", "--export", "workers=1", *options)
    model = load_model(OPTIONS.parent / "model")
    return f"{model.extractor!r} {model.classifier!r}"


def test_an_export_reuses_the_settings_of_the_last_command(capsys):
    chosen = exported("features=emd", "features.n_imfs=3", "classifier=svm", "--rpm", "1800")
    assert exported() == chosen
    said = "As last time: features=emd features.n_imfs=3 classifier=svm --rpm 1800."
    assert said in capsys.readouterr().err

    changed = exported("features=statistics")
    assert "Svm" in changed and "n_imfs=3" in chosen and "n_imfs" not in changed
    assert exported() == changed
    OPTIONS.unlink()
    assert "Svm" not in exported()


@pytest.mark.parametrize(
    "override",
    [
        "classifier._target_=pathlib.Path",
        "+classifier.inner={name:x}",
        "classifier=../../pumps/own",
        "seed=${oc.env:HOME}",
    ],
)
def test_an_override_that_could_name_code_must_be_given_again(override):
    OPTIONS.parent.mkdir()
    OPTIONS.write_text(json.dumps({"format_version": 1, "options": {"overrides": [override]}}))
    assert "Give it again" in error_of("label", "pumps", "--export")
    assert "Svm" in exported("classifier=svm", "seed=1")


def test_an_own_option_without_its_config_folder_is_traced_to_the_last_command():
    Path("mine/classifier").mkdir(parents=True)
    Path("mine/classifier/soft.yaml").write_text("defaults: [svm, _self_]\nC: 0.5\n")
    chosen = exported("classifier=soft", "--config-dir", "mine")
    message = error_of("label", "pumps", "--export")
    assert "add --config-dir" in message and "As last time: classifier=soft" in message
    assert exported("--config-dir", "mine") == chosen and "C=0.5" in chosen
