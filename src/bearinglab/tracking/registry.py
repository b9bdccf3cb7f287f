"""Registered models."""

from pathlib import Path

from bearinglab.domain.errors import BearingLabError
from bearinglab.tracking.search import existing_store, finished_run
from bearinglab.tracking.store import Store, store_errors

MODEL_FILES = "model/data/model"


def register(run_id: str, name: str) -> str:
    """Add the run's model as the next version of `name`. Returns its MLflow URI."""
    store = existing_store()
    source = f"{finished_run(store, run_id).info.artifact_uri}/model"
    with store_errors():
        if not store.client.list_artifacts(run_id, "model"):
            raise BearingLabError(f"Run {run_id} has no model. Choose another run.")
        if name not in [model.name for model in store.client.search_registered_models()]:
            store.client.create_registered_model(name)
        return f"models:/{name}/{store.client.create_model_version(name, source, run_id).version}"


def download_model(store: Store, run_id: str, folder: Path) -> Path:
    """Fetch the run's model folder to somewhere under `folder`."""
    with store_errors():
        if not store.client.list_artifacts(run_id, "model"):
            raise BearingLabError(f"Run {run_id} has no model. Choose another run.")
        return Path(store.client.download_artifacts(run_id, MODEL_FILES, str(folder)))
