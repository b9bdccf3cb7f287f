"""A run's model as MLflow lists, loads and installs it."""

import json
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
from helpers import SMALL, bearinglab, summary
from packaging.requirements import Requirement

from bearinglab.model.folder import PIPELINE
from bearinglab.tracking import requirements
from bearinglab.tracking.registry import download_model, register
from bearinglab.tracking.store import open_store


@pytest.mark.slow
def test_a_logged_model_describes_itself_and_follows_its_folder(store, monkeypatch, tmp_path):
    import mlflow.pyfunc

    for name in ("uv.lock", "pyproject.toml"):  # of the user's project, and not of the model
        Path(name).touch()
    bearinglab("run", *SMALL, "repeats=1", "protocol.queries=1", "output_dir=out")
    run_id = summary("out")["run_id"]
    Path("moved").mkdir()
    for name in ("mlflow.db", "mlruns"):
        shutil.move(name, "moved")
    monkeypatch.chdir("moved")
    store = open_store()
    monkeypatch.setenv("MLFLOW_TRACKING_URI", store.uri)

    (logged,) = store.client.search_logged_models([store.experiment_id])
    (output,) = store.client.get_run(run_id).outputs.model_outputs
    assert (logged.status, logged.model_id) == ("READY", output.model_id)
    assert logged.params["window.samples"] == "4096"
    assert register(run_id, "pumps") == "models:/pumps/1"
    assert "pumps" in store.client.get_logged_model(logged.model_id).tags["mlflow.modelVersions"]
    assert (download_model(store, run_id, tmp_path / "copy") / PIPELINE).is_file()

    served = mlflow.pyfunc.load_model(f"runs:/{run_id}/model")
    signature = served.metadata.signature
    assert signature.inputs.inputs[0].shape == (-1, 4096)

    folder = Path("mlruns/models", logged.model_id, "artifacts")
    *libraries, own = (folder / "requirements.txt").read_text().splitlines()
    pins = {each.name: str(each.specifier) for each in map(Requirement, libraries)}
    assert "bearinglab" not in pins and pins["numba"] == f"=={version('numba')}"
    assert zipfile.is_zipfile(folder / own) and not (folder / "uv.lock").exists()
    params = served.metadata.load_input_example_params(folder)
    assert list(served.predict(served.input_example, params)) == signature.outputs.input_names()
    example = json.loads((folder / "serving_input_example.json").read_text())
    assert np.shape(example["inputs"]) == (1, 4096) and example["params"]["shaft_rpm"] == 1800


def test_the_wheel_is_a_whole_package():
    Path("own.whl").write_bytes(requirements.wheel())
    with zipfile.ZipFile("own.whl") as wheel:
        wheel.extractall("site")
        names = set(wheel.namelist())
    assert {"bearinglab/conf/config.yaml", "bearinglab/diagnosis/serving.py"} < names
    assert not any(name.endswith((".pyc", ".nbc")) for name in names)
    script = (
        "import sys; sys.path.insert(0, 'site'); import bearinglab, importlib.metadata as m;"
        "print(bearinglab.__file__, len(m.files('bearinglab')), m.version('bearinglab'))"
    )
    shown = subprocess.check_output([sys.executable, "-I", "-S", "-c", script], text=True).split()
    assert Path(shown[0]).resolve() == Path("site/bearinglab/__init__.py").resolve()
    assert shown[1:] == [str(len(names)), version("bearinglab")]


def test_a_part_from_another_library_is_required_only_if_it_came_from_an_index(monkeypatch):
    import skops.io

    for name, origin in {"from_index": None, "from_folder": '{"url": "file:///own"}'}.items():
        (info := Path(f"{name}-2.0+cpu.dist-info")).mkdir()
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 2.0+cpu\n")
        (info / "INSTALLER").write_text("pip")
        (info / "top_level.txt").write_text(name)
        if origin:
            (info / "direct_url.json").write_text(origin)
    monkeypatch.syspath_prepend(Path.cwd())
    parts = ["from_index.Net", "from_folder.Net", "own_module.Net"]
    monkeypatch.setattr(skops.io, "get_untrusted_types", lambda file: parts)
    needed = requirements.requirements(Path())
    assert [each for each in needed if each.startswith(("from_", "own"))] == ["from_index==2.0"]
